#include "sim/analysis/cluster_order.hpp"

#include <algorithm>

#include "sim/ptx/mbarrier.hpp"

namespace warpscope {
namespace {

void joinClock(std::vector<uint32_t>& into, const std::vector<uint32_t>& from) {
  if (into.size() < from.size()) into.resize(from.size());
  std::transform(from.begin(), from.end(), into.begin(), into.begin(),
                 [](uint32_t a, uint32_t b) { return std::max(a, b); });
}

}  // namespace

void ClusterOrder::blockStarted(BlockId block) {
  if (block.slot % blocks_ != 0) return;
  clusters_.resize(std::max<size_t>(clusters_.size(), block.slot / blocks_ + 1));
  ClusterClocks& cluster = clusterOf(block);
  const uint32_t parties = blocks_ * warps_;
  cluster.warps.resize(parties);
  for (uint32_t party = 0; party < parties; ++party) {
    cluster.warps[party].assign(parties, 0);
    cluster.warps[party][party] = 1;
  }
  cluster.mbarriers.clear();
  cluster.flags.clear();
  cluster.barrier = {};
}

void ClusterOrder::release(const WarpId& warp, Clock& into) {
  Clock& clock = clusterOf(warp.block).warps[partyOf(warp)];
  joinClock(into, clock);
  ++clock[partyOf(warp)];
}

void ClusterOrder::acquire(const WarpId& warp, const Clock& from) {
  joinClock(clusterOf(warp.block).warps[partyOf(warp)], from);
}

Listener::Attention ClusterOrder::accessed(const Access& access) {
  const ptx::Site& site = access.site;
  if (!site.ordered) return Attention::Never;
  if (ptx::usesMbarrier(*site.instruction)) return Attention::Always;
  Clock& flags = clusterOf(access.warp.block).flags;
  if (site.usedElements != 0 || site.acquires) acquire(access.warp, flags);
  if (site.role != ptx::Role::Load) release(access.warp, flags);
  return Attention::Always;
}

void ClusterOrder::accessedRemotely(const Access& access, BlockId /*owner*/) { ClusterOrder::accessed(access); }

void ClusterOrder::barrierReleased(const BarrierRelease& barrier) {
  meeting_.clear();
  if (barrier.wholeBlock) {
    for (uint32_t warp = 0; warp < warps_; ++warp) release({barrier.block, warp}, meeting_);
    for (uint32_t warp = 0; warp < warps_; ++warp) acquire({barrier.block, warp}, meeting_);
    return;
  }
  for (const Arrival& arrival : barrier.arrivals) release({barrier.block, arrival.warp}, meeting_);
  for (const Arrival& arrival : barrier.arrivals) {
    if (!arrival.instruction->has("arrive")) acquire({barrier.block, arrival.warp}, meeting_);
  }
}

ClusterOrder::MbarrierClocks& ClusterOrder::mbarrierOf(const MbarrierUse& use) {
  auto& mbarriers = clusterOf(use.owner).mbarriers;
  const auto party = static_cast<uint32_t>(size_t{blocks_} * warps_ + mbarriers.size());
  return mbarriers.try_emplace({use.owner.slot, use.offset}, MbarrierClocks{.party = party}).first->second;
}

void ClusterOrder::usedMbarrier(const MbarrierUse& use) {
  MbarrierClocks& barrier = mbarrierOf(use);
  if (std::exchange(barrier.phase, use.phase) != use.phase) {
    barrier.ended = barrier.arrived;
    barrier.ended.resize(std::max<size_t>(barrier.ended.size(), barrier.party + 1));
    barrier.ended[barrier.party] = use.phase;
  }
  ptx::waitsAtMbarrier(*use.site.instruction) ? acquire(use.warp, barrier.ended) : release(use.warp, barrier.arrived);
}

void ClusterOrder::arrivedInCluster(const WarpId& warp, LaneMask /*lanes*/, const ptx::Instruction& /*arrive*/,
                                    uint32_t round) {
  release(warp, clusterOf(warp.block).barrier[round % 2]);
}

void ClusterOrder::waitedInCluster(const WarpId& warp, LaneMask /*lanes*/, const ptx::Instruction& /*wait*/,
                                   uint32_t round) {
  acquire(warp, clusterOf(warp.block).barrier[round % 2]);
}

bool ClusterOrder::anyWarpKnows(BlockId block, Stamp stamp) const {
  for (uint32_t warp = 0; warp < warps_; ++warp) {
    if (knows({block, warp}, stamp)) return true;
  }
  return false;
}

bool ClusterOrder::knowsOfStart(const WarpId& warp, BlockId other) const {
  const std::span times = std::span(clockOf(warp)).subspan(partyOf({other, 0}), warps_);
  return std::ranges::any_of(times, [](uint32_t time) { return time != 0; });
}

}  // namespace warpscope
