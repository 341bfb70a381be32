#include "sim/analysis/hint_follower.hpp"

namespace warpscope {

HintFollower::HintFollower(const Launch& launch, bool (*matters)(const ptx::Instruction&))
    : ClusterOrder(launch), hintsBySegment_(launch.plan.segments.size()) {
  for (const ptx::Segment& segment : launch.plan.segments) {
    for (const ptx::Instruction& instruction : segment.instructions) {
      if (matters(instruction)) hintsBySegment_[segment.index].push_back(&instruction);
    }
  }
}

void HintFollower::executed(const Execution& execution) {
  catchUp();
  warp_ = execution.warp;
  lanes_ = execution.lanes;
  hints_ = hintsBySegment_[execution.segment.index];
}

void HintFollower::blockStarted(BlockId block) {
  catchUp();
  ClusterOrder::blockStarted(block);
}

void HintFollower::blockFinished(BlockId /*block*/) { catchUp(); }

void HintFollower::barrierReleased(const BarrierRelease& barrier) {
  catchUp();
  ClusterOrder::barrierReleased(barrier);
}

void HintFollower::usedMbarrier(const MbarrierUse& use) {
  catchUp();
  ClusterOrder::usedMbarrier(use);
}

void HintFollower::arrivedInCluster(const WarpId& warp, LaneMask lanes, const ptx::Instruction& arrive,
                                    uint32_t round) {
  catchUp();
  ClusterOrder::arrivedInCluster(warp, lanes, arrive, round);
}

void HintFollower::waitedInCluster(const WarpId& warp, LaneMask lanes, const ptx::Instruction& wait, uint32_t round) {
  catchUp();
  ClusterOrder::waitedInCluster(warp, lanes, wait, round);
}

}  // namespace warpscope
