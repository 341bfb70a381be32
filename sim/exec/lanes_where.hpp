#pragma once

#include <array>

#include "sim/base/lanes.hpp"

namespace warpscope {

template <typename Predicate>
LaneMask lanesWhere(LaneMask lanes, Predicate holds) {
  LaneMask found = 0;
  forEachLane(lanes, [&](unsigned lane) { found |= LaneMask{holds(lane)} << lane; });
  return found;
}

inline bool lanesAgree(const std::array<uint32_t, kWarpSize>& values, LaneMask lanes) {
  const uint32_t first = values[firstLane(lanes)];
  uint32_t differences = 0;
  forEachLane(lanes, [&](unsigned lane) { differences |= values[lane] ^ first; });
  return differences == 0;
}

}  // namespace warpscope
