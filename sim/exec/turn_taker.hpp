#pragma once

#include <chrono>
#include <deque>
#include <map>

#include "sim/exec/worker.hpp"

namespace warpscope {

/// One host thread's part in a launch whose blocks take turns.
///
/// It runs the blocks of its claim as far as they get without the turn. When the turn comes, it lets them make their
/// ordered accesses, passes the turn on, and only then runs them to their ends. None of that shows in the results:
/// a block does the same things in the same order whenever it gets the turn.
class TurnTaker {
 public:
  explicit TurnTaker(Worker& worker);

  /// Returns when no block is left for this thread, or the launch is cancelled.
  void run();

 private:
  using Clock = Turns::Clock;

  bool owns(uint64_t sequence) const;
  void useTurn(uint64_t holder);
  /// The block that comes at `sequence`, unless it is another thread's. Moves `sequence` past those that are finished.
  Block* nextInLine(uint64_t& sequence);
  void yield(Block& block, const Activity& activity);
  void runAhead();
  void finishLeaver();
  void retire(Block& block);

  void claim();
  /// Tells the other threads of the blocks that have finished without the turn.
  void publish();
  void await(uint32_t seen);
  void stepAside();
  size_t blocksThatFit() const;
  size_t mostUnderWay() const;

  Worker& worker_;
  Turns& turns_;

  // The blocks of the latest claim from `unpublished_` up to `unstarted_` have finished, and left their atomics.
  uint64_t unpublished_ = 0, unstarted_ = 0, claimEnd_ = 0;
  AtomicLog log_;
  uint64_t finished_ = 0;  ///< Not yet in the launch's count.

  std::deque<Block*> ahead_;            ///< They wait for their first turn, in this order.
  std::map<uint64_t, Block*> waiting_;  ///< They have had it, and wait for other blocks. By their sequence.
  std::deque<Block*> leavers_;          ///< They need it no more, and have work left.
  bool hasSeenLeaver_ = false, needsTurnItself_ = false;  ///< Of any block so far.

  uint64_t claimSize_ = 1;
  Clock::duration claimTime_;   ///< How long a claim should keep the thread busy.
  Clock::duration lateness_{};  ///< The most by which it was woken late since its last claim.
  Clock::time_point busySince_ = Clock::now();
};

}  // namespace warpscope
