#include "sim/device/access_cost.hpp"

#include <algorithm>
#include <array>

#include "sim/device/lane_repeats.hpp"

namespace warpscope {
namespace {

/// Ideally the lanes' bytes lie side by side, and fill each unit.
Cost besideIdeal(uint32_t cost, const LaneAddresses& request, unsigned unitBytes) {
  return {cost, std::min(cost, (laneCount(request.lanes) * request.bytes + unitBytes - 1) / unitBytes)};
}

/// The most words that one bank has to serve, where each of `lanes` wants another word.
/// A wide access is aligned, so its later words collide exactly where its first does.
uint32_t busiestBank(const LaneAddresses& request, LaneMask lanes) {
  std::array<uint8_t, kBanks> wordsInBank{};
  for (const unsigned lane : LanesOf(lanes)) ++wordsInBank[request.address(lane) / kBankBytes % kBanks];
  return std::ranges::max(wordsInBank);
}

/// Lanes are served in groups, and the groups' costs add up. Lanes of a group that want the same word get it together.
Cost wavefrontsInGroupsOf(unsigned groupSize, const LaneAddresses& request) {
  const LaneMask onePerWord = findRepeats(request, kBankBytes, groupSize).firstComers;
  uint32_t wavefronts = 0;
  for (unsigned first = 0; first < kWarpSize; first += groupSize) {
    wavefronts += busiestBank(request, onePerWord & firstLanes(groupSize) << first);
  }
  return besideIdeal(wavefronts, request, kWavefrontBytes);
}

/// As many lanes as one wavefront has bytes for.
unsigned groupSizeOf(const LaneAddresses& request) { return std::min(kWarpSize, kWavefrontBytes / request.bytes); }

/// Whether each lane `i` has the address of lane `i ^ distance`, wherever both are active.
bool lanesPairUp(const LaneAddresses& request, unsigned distance) {
  for (const unsigned lane : LanesOf(request.lanes)) {
    const unsigned partner = lane ^ distance;
    if (hasLane(request.lanes, partner) && request.address(partner) != request.address(lane)) return false;
  }
  return true;
}

unsigned loadGroupSizeOf(const LaneAddresses& request) {
  const unsigned groupSize = groupSizeOf(request);
  const bool doubles = groupSize < kWarpSize && (lanesPairUp(request, 1) || lanesPairUp(request, 2));
  return doubles ? 2 * groupSize : groupSize;
}

}  // namespace

Cost sectorsOf(const LaneAddresses& request) {
  return besideIdeal(countUnits(request, kSectorBytes), request, kSectorBytes);
}

Cost loadWavefrontsOf(const LaneAddresses& request) { return wavefrontsInGroupsOf(loadGroupSizeOf(request), request); }

Cost storeWavefrontsOf(const LaneAddresses& request) { return wavefrontsInGroupsOf(groupSizeOf(request), request); }

BankQueue longestBankQueue(const LaneAddresses& request, bool isLoad) {
  const unsigned groupSize = isLoad ? loadGroupSizeOf(request) : groupSizeOf(request);
  const LaneMask onePerWord = findRepeats(request, kBankBytes, groupSize).firstComers;
  BankQueue longest;
  for (unsigned first = 0; first < kWarpSize; first += groupSize) {
    std::array<LaneMask, kBanks> queues{};
    for (const unsigned lane : LanesOf(onePerWord & firstLanes(groupSize) << first)) {
      queues[request.address(lane) / kBankBytes % kBanks] |= laneBit(lane);
    }
    for (unsigned bank = 0; bank < kBanks; ++bank) {
      if (laneCount(queues[bank]) > laneCount(longest.lanes)) longest = {bank, queues[bank]};
    }
  }
  return longest;
}

Cost constantTurnsOf(const LaneAddresses& request) { return {countUnits(request, 1), 1}; }

Cost atomicTurnsOf(const LaneAddresses& request) {
  const LaneRepeats repeats = findRepeats(request, 1);
  return {repeats.longestQueue, 1, laneCount(request.lanes & ~repeats.firstComers)};
}

}  // namespace warpscope
