#include "sim/exec/events.hpp"

#include "sim/exec/follower.hpp"
#include "sim/exec/lanes_where.hpp"
#include "sim/exec/launch.hpp"

namespace warpscope {

Listeners::Listeners(std::span<Listener* const> all) {
  for (Listener* listener : all) {
    const auto enrol = [&, interests = listener->interests()](std::vector<Listener*>& list, unsigned wanted) {
      if ((interests & wanted) != 0) list.push_back(listener);
    };
    enrol(controlFlow, Listener::kControlFlow);
    enrol(controlFlowTotals, Listener::kControlFlowTotals);
    enrol(divergence, Listener::kControlFlow | Listener::kControlFlowTotals);
    enrol(accesses, Listener::kAccesses);
    enrol(accessTotals, Listener::kAccessTotals);
    enrol(synchronization, Listener::kSynchronization);
    if ((listener->interests() & Follower::kFollowing) != 0) static_cast<Follower*>(listener)->attach(*this);
  }
}

void Listeners::announce(const Access& access) const {
  if (access.lanes == 0) return;
  if (clustered != nullptr && access.space == ptx::Space::Shared) return announceInCluster(access);
  if (access.space != ptx::Space::Generic) {
    for (Listener* listener : accessTotals) listener->tallied(access, {});
    for (Listener* listener : accesses) listener->accessed(access);
    return;
  }
  for (LaneMask rest = access.lanes; rest != 0;) {
    Access part = access;
    part.space = spaceOf(access.address(firstLane(rest)));
    part.lanes = lanesWhere(rest, [&](unsigned lane) { return spaceOf(access.address(lane)) == part.space; });
    part.wrote &= part.lanes;
    announce(part);
    rest &= ~part.lanes;
  }
}

void Listeners::announceInCluster(const Access& access) const {
  const BlockId block = access.warp.block;
  const uint32_t blocks = clustered->blocksPerCluster(), ownRank = block.slot % blocks;
  for (LaneMask rest = access.lanes; rest != 0;) {
    const uint32_t rank = remoteRankOf(access.address(firstLane(rest)));
    Access part = access;
    part.lanes = lanesWhere(rest, [&](unsigned lane) { return remoteRankOf(access.address(lane)) == rank; });
    part.wrote &= part.lanes;
    rest &= ~part.lanes;
    if (rank < blocks) part.origin -= distanceToRank(rank);
    for (Listener* listener : accessTotals) listener->tallied(part, {});
    if (rank >= blocks || rank == ownRank) {
      for (Listener* listener : accesses) listener->accessed(part);
      continue;
    }
    const BlockId owner{clustered->blockOf(clustered->clusterOf(block.index), rank), block.slot - ownRank + rank};
    for (Listener* listener : accesses) listener->accessedRemotely(part, owner);
  }
}

}  // namespace warpscope
