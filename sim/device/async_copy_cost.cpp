#include "sim/device/async_copy_cost.hpp"

#include <algorithm>
#include <array>

namespace warpscope {
namespace {

unsigned bankOfLane(const LaneAddresses& request, unsigned lane) { return request.address(lane) / kBankBytes % kBanks; }

/// Takes the first of `lanes` that wants each bank.
LaneMask takeOneForEachBank(const LaneAddresses& request, LaneMask& lanes) {
  LaneMask taken = 0, banks = 0;
  for (const unsigned lane : LanesOf(lanes)) {
    if (!hasLane(banks, bankOfLane(request, lane))) taken |= laneBit(lane);
    banks |= laneBit(bankOfLane(request, lane));
  }
  lanes &= ~taken;
  return taken;
}

}  // namespace

uint32_t wavefrontsThroughL1(const LaneAddresses& source, const LaneAddresses& destination) {
  const unsigned groupSize = std::min(kWarpSize, kWavefrontBytes / source.bytes);
  uint32_t wavefronts = 0;
  for (unsigned first = 0; first < kWarpSize; first += groupSize) {
    for (LaneMask group = source.lanes & firstLanes(groupSize) << first; group != 0;) {
      for (LaneMask part = takeOneForEachBank(destination, group); part != 0; ++wavefronts)
        takeOneForEachBank(source, part);
    }
  }
  return wavefronts;
}

uint32_t sectorsPastL1(const LaneAddresses& source, const LaneAddresses& destination) {
  uint32_t sectors = 0;
  for (LaneMask rest = source.lanes; rest != 0; ++sectors) {
    const unsigned lane = firstLane(rest);
    rest &= ~laneBit(lane);
    for (const unsigned other : LanesOf(rest)) {
      if ((source.address(lane) ^ source.bytes) != source.address(other) ||
          destination.address(lane) / kSectorBytes != destination.address(other) / kSectorBytes)
        continue;
      rest &= ~laneBit(other);
      break;
    }
  }
  return sectors;
}

}  // namespace warpscope
