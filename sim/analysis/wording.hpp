#pragma once

#include <fmt/core.h>

#include <string>

#include "sim/exec/launch.hpp"

namespace warpscope {

/// With as many coordinates as `extent` has: "5", "(5, 2)".
inline std::string positionText(Dim3 extent, uint64_t index) {
  const Dim3 at = extent.positionOf(index);
  if (extent.z > 1) return fmt::format("({}, {}, {})", at.x, at.y, at.z);
  return extent.y > 1 ? fmt::format("({}, {})", at.x, at.y) : std::to_string(at.x);
}

/// "thread (5, 2) of block 7"
inline std::string threadText(const Launch& launch, uint64_t block, uint32_t thread) {
  return launch.say("{{thread}} {} of {{block}} {}", positionText(launch.block, thread),
                    positionText(launch.grid, block));
}

}  // namespace warpscope
