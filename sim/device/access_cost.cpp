#include "sim/device/access_cost.hpp"

#include <algorithm>
#include <array>

namespace warpscope {
namespace {

/// Counts how often each of a warp's values occurs.
class Occurrences {
 public:
  /// Gives the value's count so far, this one included.
  unsigned add(uint64_t value) {
    size_t slot = value * kGoldenRatio >> (64 - kSlotBits);
    while (counts_[slot] != 0 && values_[slot] != value) slot = (slot + 1) % counts_.size();
    values_[slot] = value;
    return ++counts_[slot];
  }

 private:
  static constexpr unsigned kSlotBits = 7;
  static constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  std::array<uint8_t, 1U << kSlotBits> counts_{};
  std::array<uint64_t, 1U << kSlotBits> values_;
};

uint32_t distinctUnits(const LaneAddresses& request, unsigned unitBytes) {
  Occurrences units;
  uint32_t distinct = 0;
  for (const unsigned lane : LanesOf(request.lanes)) distinct += units.add(request.address(lane) / unitBytes) == 1;
  return distinct;
}

/// Ideally the lanes' bytes lie side by side, and fill each unit.
Cost besideIdeal(uint32_t cost, const LaneAddresses& request, unsigned unitBytes) {
  return {cost, std::min(cost, (laneCount(request.lanes) * request.bytes + unitBytes - 1) / unitBytes)};
}

/// The largest number of distinct words that `group` wants from one bank.
/// A wide access is aligned, so its later words collide exactly where its first does.
uint32_t busiestBank(const LaneAddresses& request, LaneMask group) {
  Occurrences words;
  std::array<uint8_t, kBanks> wordsInBank{};
  uint8_t busiest = 0;
  for (const unsigned lane : LanesOf(request.lanes & group)) {
    const uint64_t word = request.address(lane) / kBankBytes;
    if (words.add(word) == 1) busiest = std::max(busiest, ++wordsInBank[word % kBanks]);
  }
  return busiest;
}

/// Lanes are served in groups, and the groups' costs add up.
Cost wavefrontsInGroupsOf(unsigned groupSize, const LaneAddresses& request) {
  uint32_t wavefronts = 0;
  for (unsigned first = 0; first < kWarpSize; first += groupSize) {
    wavefronts += busiestBank(request, firstLanes(groupSize) << first);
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
  return besideIdeal(distinctUnits(request, kSectorBytes), request, kSectorBytes);
}

Cost loadWavefrontsOf(const LaneAddresses& request) { return wavefrontsInGroupsOf(loadGroupSizeOf(request), request); }

Cost storeWavefrontsOf(const LaneAddresses& request) { return wavefrontsInGroupsOf(groupSizeOf(request), request); }

BankQueue longestBankQueue(const LaneAddresses& request, bool isLoad) {
  const unsigned groupSize = isLoad ? loadGroupSizeOf(request) : groupSizeOf(request);
  BankQueue longest;
  for (unsigned first = 0; first < kWarpSize; first += groupSize) {
    Occurrences words;
    std::array<LaneMask, kBanks> queues{};
    for (const unsigned lane : LanesOf(request.lanes & firstLanes(groupSize) << first)) {
      const uint64_t word = request.address(lane) / kBankBytes;
      if (words.add(word) == 1) queues[word % kBanks] |= laneBit(lane);
    }
    for (unsigned bank = 0; bank < kBanks; ++bank) {
      if (laneCount(queues[bank]) > laneCount(longest.lanes)) longest = {bank, queues[bank]};
    }
  }
  return longest;
}

Cost constantTurnsOf(const LaneAddresses& request) { return {distinctUnits(request, 1), 1}; }

Cost atomicTurnsOf(const LaneAddresses& request) {
  Occurrences addresses;
  Cost cost{.ideal = 1};
  for (const unsigned lane : LanesOf(request.lanes)) {
    const unsigned place = addresses.add(request.address(lane));
    cost.actual = std::max(cost.actual, place);
    cost.queued += place > 1;
  }
  return cost;
}

}  // namespace warpscope
