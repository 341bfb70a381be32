#pragma once

#include <array>
#include <cstdint>

#include "sim/device/access_cost.hpp"

namespace warpscope {

/// Which lanes of a request want a unit of memory that an earlier lane wants too.
struct LaneRepeats {
  LaneMask firstComers;   ///< One lane for each distinct unit.
  uint32_t longestQueue;  ///< The most lanes that want one unit.
};

/// Units have `unitBytes` bytes, a power of two. Lanes are compared within groups of `groupSize` consecutive ones.
LaneRepeats findRepeats(const LaneAddresses& request, unsigned unitBytes, unsigned groupSize = kWarpSize);

/// How many first comers there are, which is often quicker to find than who they are.
uint32_t countUnits(const LaneAddresses& request, unsigned unitBytes);

}  // namespace warpscope
