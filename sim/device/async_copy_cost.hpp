#pragma once

#include "sim/device/access_cost.hpp"

// A `cp.async` costs more than a load and a store would, wherever its two sides do not line up. These rules were
// measured on an H100. Both sides have the same lanes and width.

namespace warpscope {

/// `cp.async.ca` passes through L1, whose banks are those of shared memory. A group of lanes is first split so that no
/// two write to one bank, and then each part so that no two read from one, even at the same address.
uint32_t wavefrontsThroughL1(const LaneAddresses& source, const LaneAddresses& destination);

struct CostPastL1 {
  uint32_t sectors = 0, wavefronts = 0;
};

/// With `cp.async.cg`, a sector goes from L2 straight into one sector of shared memory. Two lanes share a fetch only if
/// they copy its two halves into the same one. A wavefront takes fetches from one line to one row of banks.
CostPastL1 costPastL1(const LaneAddresses& source, const LaneAddresses& destination);

}  // namespace warpscope
