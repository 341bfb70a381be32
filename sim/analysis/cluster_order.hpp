#pragma once

#include <array>
#include <map>
#include <vector>

#include "sim/exec/events.hpp"
#include "sim/exec/launch.hpp"

namespace warpscope {

/// A moment in the life of a warp or of an mbarrier. The default is before everything.
struct Stamp {
  uint32_t party = 0, time = 0;

  bool operator==(const Stamp&) const = default;
};

/// A listener that keeps a vector clock for each warp of a cluster, and so knows what happens before what.
///
/// It follows barriers and mbarriers exactly. Any atomic or volatile read is taken to see all earlier such writes, so
/// that no flag can raise a false alarm. A class that overrides one of these events must pass it on.
class ClusterOrder : public Listener {
 public:
  explicit ClusterOrder(const Launch& launch) : launch_(launch) {}

  unsigned interests() const override { return kAccesses | kSynchronization; }
  void blockStarted(BlockId block) override;
  Attention accessed(const Access& access) override;
  void accessedRemotely(const Access& access, BlockId owner) override;
  void barrierReleased(const BarrierRelease& barrier) override;
  void usedMbarrier(const MbarrierUse& use) override;
  void arrivedInCluster(const WarpId& warp, LaneMask lanes, const ptx::Instruction& arrive, uint32_t round) override;
  void waitedInCluster(const WarpId& warp, LaneMask lanes, const ptx::Instruction& wait, uint32_t round) override;

  Stamp now(const WarpId& warp) const { return {partyOf(warp), clockOf(warp)[partyOf(warp)]}; }
  /// The end of the phase that `use` found its mbarrier in.
  Stamp endOfPhase(const MbarrierUse& use) { return {mbarrierOf(use).party, use.phase + 1}; }

  /// Whether what `warp` does next is ordered after a moment in its cluster.
  bool knows(const WarpId& warp, Stamp stamp) const {
    const Clock& clock = clockOf(warp);
    return stamp.time <= (stamp.party < clock.size() ? clock[stamp.party] : 0);
  }
  bool anyWarpKnows(BlockId block, Stamp stamp) const;
  /// Whether what `warp` does next is ordered after the start of another block of its cluster.
  bool knowsOfStart(const WarpId& warp, BlockId other) const;

 protected:
  const Launch& launch_;

 private:
  /// By party: first the cluster's warps, and then its mbarriers.
  using Clock = std::vector<uint32_t>;

  struct MbarrierClocks {
    uint32_t party = 0, phase = 0;
    Clock arrived, ended;  ///< What the arrivals knew: all so far, and those of the phases that have ended.
  };
  struct ClusterClocks {
    std::vector<Clock> warps;
    std::map<std::pair<uint32_t, uint32_t>, MbarrierClocks> mbarriers;  ///< By slot and offset.
    Clock flags;
    std::array<Clock, 2> barrier;  ///< For even and odd rounds.
  };

  uint32_t partyOf(const WarpId& warp) const { return warp.block.slot % blocks_ * warps_ + warp.index; }
  ClusterClocks& clusterOf(BlockId block) { return clusters_[block.slot / blocks_]; }
  const Clock& clockOf(const WarpId& warp) const { return clusters_[warp.block.slot / blocks_].warps[partyOf(warp)]; }
  MbarrierClocks& mbarrierOf(const MbarrierUse& use);
  void release(const WarpId& warp, Clock& into);
  void acquire(const WarpId& warp, const Clock& from);

  const uint32_t blocks_ = launch_.blocksPerCluster(), warps_ = launch_.warpsPerBlock();
  std::vector<ClusterClocks> clusters_;
  Clock meeting_;
};

}  // namespace warpscope
