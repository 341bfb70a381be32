#include "sim/device/memory_rules.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace warpscope {
namespace {

using enum MemoryRules;

constexpr unsigned kHalfWarp = kWarpSize / 2, kLineBytes = 128;

/// The costs of the groups of `size` lanes that have an active one, added up.
Cost inGroupsOf(unsigned size, const LaneAddresses& request, const auto& costOfGroup) {
  Cost total;
  for (unsigned first = 0; first < kWarpSize; first += size) {
    const LaneMask lanes = request.lanes & firstLanes(size) << first;
    if (lanes == 0) continue;
    const Cost own = costOfGroup(lanes);
    total.actual += own.actual;
    total.ideal += std::min(own.actual, own.ideal);
  }
  return total;
}

LaneMask lanesInUnitOf(unsigned lane, const LaneAddresses& request, LaneMask lanes, unsigned unitBytes) {
  LaneMask found = 0;
  for (const unsigned other : LanesOf(lanes)) {
    if (request.address(other) / unitBytes == request.address(lane) / unitBytes) found |= laneBit(other);
  }
  return found;
}

unsigned unitsFor(unsigned bytes, unsigned unitBytes) { return (bytes + unitBytes - 1) / unitBytes; }

/// Compute capabilities 2.x and 3.x split a request into parts of 128 bytes, and each part moves whole units.
template <unsigned UnitBytes>
Cost sectorsInUnits(const LaneAddresses& request) {
  constexpr unsigned kSectors = UnitBytes / kSectorBytes;
  return inGroupsOf(std::min(kWarpSize, kLineBytes / request.bytes), request, [&](LaneMask lanes) {
    Cost cost{.ideal = kSectors * unitsFor(laneCount(lanes) * request.bytes, UnitBytes)};
    for (; lanes != 0; cost.actual += kSectors) lanes &= ~lanesInUnitOf(firstLane(lanes), request, lanes, UnitBytes);
    return cost;
  });
}

/// A half-warp moves each segment that it touches, halved while only one half is used, down to a sector.
Cost sectorsInSegments(const LaneAddresses& request) {
  const unsigned segmentBytes = std::min(kLineBytes, kWarpSize * request.bytes);
  return inGroupsOf(kHalfWarp, request, [&](LaneMask lanes) {
    Cost cost{.ideal = std::bit_ceil(unitsFor(laneCount(lanes) * request.bytes, kSectorBytes))};
    while (lanes != 0) {
      const unsigned first = firstLane(lanes);
      const LaneMask served = lanesInUnitOf(first, request, lanes, segmentBytes);
      unsigned bytes = segmentBytes;
      while (bytes > kSectorBytes && lanesInUnitOf(first, request, served, bytes / 2) == served) bytes /= 2;
      cost.actual += bytes / kSectorBytes;
      lanes &= ~served;
    }
    return cost;
  });
}

unsigned bankGroupSizeOf(MemoryRules rules, unsigned bytes) {
  return rules == Tesla ? kHalfWarp : std::min(kWarpSize, bankLayoutOf(rules).rowBytes / bytes);
}

/// The lanes that go together with the one that most others want to.
LaneMask largestBroadcast(const LaneAddresses& request, LaneMask lanes) {
  LaneMask largest = 0;
  for (const unsigned lane : LanesOf(lanes)) {
    const LaneMask alike = lanesInUnitOf(lane, request, lanes, kBankBytes);
    if (laneCount(alike) > laneCount(largest)) largest = alike;
  }
  return largest;
}

/// For each bank, one lane for each wavefront in which it serves the group.
std::array<LaneMask, kBanks> queuesOf(const LaneAddresses& request, LaneMask lanes, bool isLoad, MemoryRules rules) {
  const BankLayout layout = bankLayoutOf(rules);
  std::array<LaneMask, kBanks> waiting{}, queues{};
  for (const unsigned lane : LanesOf(lanes)) waiting[layout.bankOf(request.address(lane))] |= laneBit(lane);
  while (lanes != 0) {
    // Compute capability 1.x broadcasts only one word at a time. Which is not documented, so the best is taken.
    const LaneMask broadcast = rules == Tesla && isLoad ? largestBroadcast(request, lanes) : 0;
    for (unsigned bank = 0; bank < layout.banks; ++bank) {
      const LaneMask wanting = waiting[bank] & lanes;
      if (wanting == 0) continue;
      LaneMask served = wanting & broadcast;
      if (served == 0 && broadcast != 0) served = laneBit(firstLane(wanting));
      if (served == 0)
        served = lanesInUnitOf(firstLane(wanting), request, wanting, rules == Tesla ? 1 : layout.rowBytes);
      queues[bank] |= laneBit(firstLane(served));
      lanes &= ~served;
    }
  }
  return queues;
}

template <MemoryRules Rules, bool IsLoad>
Cost wavefrontsOf(const LaneAddresses& request) {
  // Compute capability 1.x makes a request for each word, and 2.x has one more wavefront for 16 bytes in any case.
  const unsigned requests = Rules == Tesla ? unitsFor(request.bytes, kBankBytes) : 1;
  const unsigned extra = Rules == Fermi && request.bytes == 16 ? 1 : 0;
  return inGroupsOf(bankGroupSizeOf(Rules, request.bytes), request, [&](LaneMask lanes) {
    unsigned longest = 0;
    for (const LaneMask queue : queuesOf(request, lanes, IsLoad, Rules)) longest = std::max(longest, laneCount(queue));
    return Cost{requests * longest + extra, requests + extra};
  });
}

}  // namespace

CostRule globalRuleOf(MemoryRules rules, bool isLoad) {
  if (rules == H100) return sectorsOf;
  if (rules == Tesla) return sectorsInSegments;
  return rules == Fermi && isLoad ? sectorsInUnits<kLineBytes> : sectorsInUnits<kSectorBytes>;
}

CostRule sharedRuleOf(MemoryRules rules, bool isLoad) {
  switch (rules) {
    case Kepler: return wavefrontsOf<Kepler, true>;
    case KeplerWide: return wavefrontsOf<KeplerWide, true>;
    case Fermi: return wavefrontsOf<Fermi, true>;
    case Tesla: return isLoad ? wavefrontsOf<Tesla, true> : wavefrontsOf<Tesla, false>;
    default: return isLoad ? loadWavefrontsOf : storeWavefrontsOf;
  }
}

unsigned segmentBytesOf(MemoryRules rules, bool isLoad, unsigned bytes) {
  if (rules == Tesla) return std::clamp(kHalfWarp * bytes, kSectorBytes, kLineBytes);
  return rules == Fermi && isLoad ? kLineBytes : kSectorBytes;
}

BankLayout bankLayoutOf(MemoryRules rules) {
  switch (rules) {
    case Kepler: return {.rowBytes = 2 * kWavefrontBytes};
    case KeplerWide: return {.wordBytes = 2 * kBankBytes, .rowBytes = 2 * kWavefrontBytes};
    case Tesla: return {.banks = kBanks / 2, .rowBytes = kWavefrontBytes / 2};
    default: return {};
  }
}

BankQueue longestBankQueue(const LaneAddresses& request, bool isLoad, MemoryRules rules) {
  if (rules == H100) return longestBankQueue(request, isLoad);
  const unsigned size = bankGroupSizeOf(rules, request.bytes);
  BankQueue longest;
  for (unsigned first = 0; first < kWarpSize; first += size) {
    const auto queues = queuesOf(request, request.lanes & firstLanes(size) << first, isLoad, rules);
    for (unsigned bank = 0; bank < kBanks; ++bank) {
      if (laneCount(queues[bank]) > laneCount(longest.lanes)) longest = {bank, queues[bank]};
    }
  }
  return longest;
}

}  // namespace warpscope
