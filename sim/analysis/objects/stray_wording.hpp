#pragma once

#include <string_view>

#include "sim/exec/events.hpp"
#include "sim/exec/launch.hpp"

namespace warpscope {

inline std::string_view nameOfAccess(const ptx::Site& site) {
  return site.role == ptx::Role::Load ? "read" : site.role == ptx::Role::Store ? "write" : "atomic update";
}

/// A finding at one lane's access, which has yet to get its words.
inline Finding findingAtAccess(const Launch& launch, FindingKind kind, Severity severity, const Access& access,
                               unsigned lane) {
  return launch.findingAt(kind, severity, *access.site.instruction,
                          fmt::format("{} of {} bytes", nameOfAccess(access.site), access.site.bytes),
                          access.warp.block.index, access.warp.thread(lane));
}

}  // namespace warpscope
