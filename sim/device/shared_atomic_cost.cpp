#include "sim/device/shared_atomic_cost.hpp"

#include <algorithm>
#include <array>

namespace warpscope {
namespace {

constexpr uint32_t kWavefrontsOfSwap = 2;

/// Calls `visit` with the lanes that want each bank, for each group of lanes that is served together.
void forEachGroup(const LaneAddresses& request, const auto& visit) {
  const unsigned size = std::min(kWarpSize, kWavefrontBytes / request.bytes);
  for (unsigned first = 0; first < kWarpSize; first += size) {
    const LaneMask lanes = request.lanes & firstLanes(size) << first;
    std::array<LaneMask, kBanks> queues{};
    for (const unsigned lane : LanesOf(lanes)) queues[request.address(lane) / kBankBytes % kBanks] |= laneBit(lane);
    if (lanes != 0) visit(queues);
  }
}

/// In each round, each bank lets one lane of a group swap. It fails if a lane of an earlier group has its address.
SharedAtomicCost costOfRetries(LaneAddresses request) {
  SharedAtomicCost cost;
  while (request.lanes != 0) {
    cost.loadWavefronts += loadWavefrontsOf(request).actual;
    LaneMask done = 0;
    forEachGroup(request, [&](const auto& queues) {
      const LaneMask earlier = done;
      cost.wavefronts += kWavefrontsOfSwap;
      for (const LaneMask queue : queues) {
        if (queue == 0) continue;
        bool isStale = false;
        for (const unsigned other : LanesOf(earlier))
          isStale |= request.address(other) == request.address(firstLane(queue));
        if (!isStale) done |= laneBit(firstLane(queue));
      }
    });
    request.lanes &= ~done;
  }
  cost.wavefronts += cost.loadWavefronts;
  return cost;
}

}  // namespace

SharedAtomicCost sharedAtomicCostOf(const LaneAddresses& request, SharedAtomic kind) {
  if (kind == SharedAtomic::Retried) return costOfRetries(request);
  if (kind == SharedAtomic::Increment) return {storeWavefrontsOf(request).actual};
  uint32_t turns = 0;
  forEachGroup(request, [&](const auto& queues) {
    turns += laneCount(std::ranges::max(queues, {}, [](LaneMask queue) { return laneCount(queue); }));
  });
  return {kind == SharedAtomic::CompareAndSwap ? kWavefrontsOfSwap * turns : turns};
}

}  // namespace warpscope
