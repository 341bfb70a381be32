#pragma once

#include "sim/analysis/cluster_order.hpp"

namespace warpscope {

/// A `ClusterOrder` that also hears of some instructions which have no event, because they change no value, each in
/// its place among the other events. The plan must turn their guards into branches.
class HintFollower : public ClusterOrder {
 public:
  HintFollower(const Launch& launch, bool (*matters)(const ptx::Instruction&));

  unsigned interests() const override { return ClusterOrder::interests() | kControlFlow; }
  void executed(const Execution& execution) override;
  void blockStarted(BlockId block) override;
  void blockFinished(BlockId block) override;
  void barrierReleased(const BarrierRelease& barrier) override;
  void usedMbarrier(const MbarrierUse& use) override;
  void arrivedInCluster(const WarpId& warp, LaneMask lanes, const ptx::Instruction& arrive, uint32_t round) override;
  void waitedInCluster(const WarpId& warp, LaneMask lanes, const ptx::Instruction& wait, uint32_t round) override;

 protected:
  virtual void hinted(const WarpId& warp, LaneMask lanes, const ptx::Instruction& hint) = 0;
  /// Tells of the running segment's hints as far as they precede `next`, or of all. Call it first for each access.
  void catchUp(const ptx::Instruction* next = nullptr) {
    for (; !hints_.empty() && (next == nullptr || hints_.front() < next); hints_ = hints_.subspan(1))
      hinted(warp_, lanes_, *hints_.front());
  }

 private:
  std::vector<std::vector<const ptx::Instruction*>> hintsBySegment_;
  WarpId warp_;
  LaneMask lanes_ = 0;
  std::span<const ptx::Instruction* const> hints_;
};

}  // namespace warpscope
