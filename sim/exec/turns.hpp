#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <optional>

#include "sim/exec/atomic_log.hpp"
#include "sim/exec/launch_hooks.hpp"

namespace warpscope {

/// Orders what blocks can see of each other, so that results and counters do not depend on the host's threads.
///
/// Blocks run in parallel up to their first atomic, volatile access to global memory, or system call. For that a block
/// needs the turn, and keeps it until it waits or can reach no such access any more. The turn goes to each block in
/// sequence. Once the SMs are full of waiting blocks, or none is left to start, it goes round the waiting ones.
///
/// A host thread claims a stretch of consecutive blocks, and hands the turn from each to the next by itself.
class Turns {
 public:
  using Clock = std::chrono::steady_clock;

  /// The blocks from `first` up to `end`, by their place in the sequence.
  struct Stretch {
    uint64_t first = 0, end = 0;
  };

  Turns(uint64_t blocks, uint64_t mostResident) : blocks_(blocks), mostResident_(mostResident) {}

  // The host threads that claim blocks.
  void addThread() { ++threads_; }
  /// False, and does nothing, for the last of them.
  bool removeThread();
  unsigned threads() const { return threads_.load(std::memory_order_relaxed); }

  /// The next `count` blocks that no host thread has, or as many as are left.
  Stretch claim(uint64_t count);
  uint64_t unclaimed() const { return blocks_ - std::min(blocks_, claimed_.load(std::memory_order_relaxed)); }
  /// So much is kept for blocks that have finished ahead of their turn that no more should start without it.
  bool isCrowded() const { return isCrowded_.load(std::memory_order_relaxed); }

  uint64_t holder() const { return holder_.load(std::memory_order_acquire); }
  /// These blocks will not need the turn again. If it has yet to come to them, it applies `log` as it passes.
  void leave(Stretch blocks, AtomicLog log = {});

  /// The holder waits. `idleness` is 0 if it got anywhere in this turn, and otherwise up to `kIdle`.
  /// If all blocks have waited for so long that the launch has stalled, the turn stays where it is until `goOn`.
  std::optional<Stall> yield(uint64_t idleness, bool keptPolling);
  void goOn();
  static constexpr uint64_t kIdle = 10'000;

  /// A number that changes whenever the turn moves.
  uint32_t news() const { return news_.load(std::memory_order_acquire); }
  /// Waits until `news` is no longer `seen`. If the thread had to sleep, gives how late it was woken; otherwise 0.
  Clock::duration await(uint32_t seen) const;
  void wakeAll();

 private:
  static constexpr uint64_t kNobody = UINT64_MAX;

  struct Finished {
    uint64_t end;
    AtomicLog log;
  };

  void passOn(std::unique_lock<std::mutex>& lock);
  void noteCrowding();

  const uint64_t blocks_, mostResident_;
  std::atomic<unsigned> threads_ = 0;
  std::atomic<bool> isCrowded_ = false;
  // Host threads read these two after every block, so they share their cache line with nothing that changes oftener.
  std::atomic<uint64_t> holder_ = 0;
  std::atomic<uint32_t> news_ = 0;
  std::atomic<Clock::time_point> newsTime_;

  alignas(64) std::atomic<uint64_t> claimed_ = 0;
  std::mutex mutex_;
  uint64_t nextInSequence_ = 1;                 ///< The first block that has not had the turn.
  std::map<uint64_t, Finished> finishedAhead_;  ///< By a stretch's first block.
  size_t loggedUpdates_ = 0;
  std::deque<uint64_t> waiting_;
  uint64_t idleness_ = 0, turnsKeptPolling_ = 0;
  bool movedSinceStall_ = true;
};

}  // namespace warpscope
