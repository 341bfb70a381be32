#pragma once

#include <array>
#include <numeric>
#include <span>

#include "sim/base/lanes.hpp"

namespace warpscope {

template <typename Predicate>
LaneMask lanesWhere(LaneMask lanes, Predicate holds) {
  LaneMask found = 0;
  forEachLane(lanes, [&](unsigned lane) { found |= LaneMask{holds(lane)} << lane; });
  return found;
}

/// Some lanes, in an order that may be changed.
class LaneOrder {
 public:
  explicit LaneOrder(LaneMask mask) : count_(laneCount(mask)) {
    if (mask == kAllLanes) {
      std::iota(lanes_.begin(), lanes_.end(), 0);
      return;
    }
    for (size_t next = 0; const unsigned lane : LanesOf(mask)) lanes_[next++] = lane;
  }

  std::span<uint8_t> lanes() { return {lanes_.data(), count_}; }

 private:
  std::array<uint8_t, kWarpSize> lanes_;
  size_t count_;
};

}  // namespace warpscope
