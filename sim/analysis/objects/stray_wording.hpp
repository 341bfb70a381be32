#pragma once

#include <string_view>

#include "sim/base/text.hpp"
#include "sim/exec/events.hpp"
#include "sim/exec/launch.hpp"

namespace warpscope {

inline std::string_view nameOfAccess(const ptx::Site& site) {
  return site.role == ptx::Role::Load ? "read" : site.role == ptx::Role::Store ? "write" : "atomic update";
}

inline std::string labelOfAccess(const ptx::Site& site) {
  return fmt::format("{} of {}", nameOfAccess(site), counted(site.bytes, "byte"));
}

/// A finding at one lane's access, which has yet to get its words.
inline Finding findingAtAccess(const Launch& launch, FindingKind kind, Severity severity, const Access& access,
                               unsigned lane) {
  return launch.findingAt(kind, severity, *access.site.instruction, labelOfAccess(access.site), access.warp.block.index,
                          access.warp.thread(lane));
}

}  // namespace warpscope
