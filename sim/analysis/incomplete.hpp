#pragma once

#include <fmt/core.h>

#include "sim/base/text.hpp"
#include "sim/exec/launch.hpp"

namespace warpscope {

/// Says that a check ran out of room, so that "no errors" means less than usual. `bugs` is what the check looks for,
/// such as "races", and `limit` is a sentence about what it could not keep.
inline Finding incompleteCheck(const Launch& launch, std::string_view bugs, std::string limit) {
  return {.kind = FindingKind::IncompleteCheck,
          .severity = Severity::Note,
          .message = fmt::format("the check for {} in `{}` was incomplete", bugs, shortKernelName(launch.kernelName)),
          .notes = {std::move(limit)},
          .fix = "run this kernel with a smaller input as well",
          .kernel = launch.kernelName};
}

}  // namespace warpscope
