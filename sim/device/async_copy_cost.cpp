#include "sim/device/async_copy_cost.hpp"

#include <algorithm>
#include <array>
#include <span>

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

struct Fetch {
  uint64_t from = 0, to = 0;
  bool isWhole = false;
  uint32_t wavefront = 0;
};

/// Takes the first of `lanes`, and the one that shares its fetch.
Fetch takeFetch(const LaneAddresses& source, const LaneAddresses& destination, LaneMask& lanes) {
  const unsigned lane = firstLane(lanes);
  lanes &= ~laneBit(lane);
  Fetch fetch{source.address(lane), destination.address(lane)};
  for (const unsigned other : LanesOf(lanes)) {
    fetch.isWhole =
        (fetch.from ^ source.bytes) == source.address(other) && (fetch.to ^ destination.address(other)) < kSectorBytes;
    if (!fetch.isWhole) continue;
    lanes &= ~laneBit(other);
    break;
  }
  return fetch;
}

/// Both must move the same halves in the same way, and not cross as two paths of a butterfly network do.
bool travelTogether(const Fetch& a, const Fetch& b) {
  constexpr uint64_t kHalf = kSectorBytes / 2;
  const uint64_t from = a.from ^ b.from, to = a.to ^ b.to;
  if ((from | to) >= kWavefrontBytes || a.isWhole != b.isWhole) return false;
  if (((a.isWhole ? from ^ to : from | to) & kHalf) != 0) return false;
  const uint64_t crossing = (from / kSectorBytes) * (to / kSectorBytes);
  return crossing != 0 && crossing != 2;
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

CostPastL1 costPastL1(const LaneAddresses& source, const LaneAddresses& destination) {
  std::array<Fetch, kWarpSize> fetches;
  CostPastL1 cost;
  for (LaneMask rest = source.lanes; rest != 0; ++cost.sectors) {
    Fetch& fetch = fetches[cost.sectors] = takeFetch(source, destination, rest);
    LaneMask closed = 0;
    for (const Fetch& earlier : std::span(fetches).first(cost.sectors)) {
      if (!travelTogether(earlier, fetch)) closed |= laneBit(earlier.wavefront);
    }
    fetch.wavefront = firstLane(~closed);
    cost.wavefronts = std::max(cost.wavefronts, fetch.wavefront + 1);
  }
  return cost;
}

}  // namespace warpscope
