#pragma once

#include <optional>
#include <vector>

#include "sim/exec/block.hpp"

namespace warpscope {

/// Blocks that run at the same time, see each other's shared memory and have a barrier in common.
///
/// One host thread runs them all, one after another until each waits, so they need no locks. To the rest of the
/// executor a cluster is its first block. A launch without clusters has none of these, unless it uses their barrier.
class Cluster {
 public:
  /// Takes blocks with consecutive slots, in the order of their ranks.
  explicit Cluster(std::vector<Block*> blocks);
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;

  static bool isNeededBy(const Launch& launch);

  void start(uint64_t sequence, uint64_t index);
  Block::Status run(Activity& activity);

  std::span<Block* const> blocks() const { return blocks_; }

  // The cluster's barrier counts whole warps, and those that have exited as arrived. Each tells whether any may go on.
  /// All live lanes of `warp` are at one of the barrier's two halves.
  bool arrive(Warp& warp, const ptx::Instruction& instruction);
  bool exit(const Warp& warp);

 private:
  struct Member {
    uint32_t arrivals = 0, waits = 0;
    const ptx::Instruction* waitingAt = nullptr;
  };

  Member& memberOf(const Warp& warp);
  Block& blockOf(const Warp& warp) const { return *blocks_[warp.id().block.slot % blocks_.size()]; }
  bool releaseIfComplete();
  void letGo(Warp& warp, const ptx::Instruction& wait);
  void reportSecondArrival(const Warp& warp, const ptx::Instruction& arrive) const;

  std::vector<Block*> blocks_;
  Worker& worker_;

  std::vector<Block*> running_;
  size_t next_ = 0;  ///< Among those. A round goes on there after it was cut short.
  Activity round_;
  unsigned pollingRounds_ = 0;

  std::vector<Member> members_;  ///< By rank, and then by warp.
  uint32_t liveWarps_ = 0, arrivedWarps_ = 0, passedRounds_ = 0;
};

}  // namespace warpscope
