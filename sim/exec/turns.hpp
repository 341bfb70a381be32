#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <set>

#include "sim/exec/launch_hooks.hpp"

namespace warpscope {

/// Orders what blocks can see of each other, so that results and counters do not depend on the host's threads.
///
/// Blocks run in parallel up to their first atomic, volatile access to global memory, or system call. For that a block
/// needs the turn, and keeps it until it finishes or waits. The turn goes to each block in sequence. Once the SMs are
/// full of waiting blocks, or none is left to start, it goes round the waiting ones.
class Turns {
 public:
  struct Task {
    uint64_t sequence;
    bool isNew;
  };

  Turns(uint64_t blocks, uint64_t mostResident) : blocks_(blocks), mostResident_(mostResident) {}

  /// Waits for something that a host thread can do: resume the block of its own that has the turn, or start one.
  /// Empty when there will be nothing more.
  std::optional<Task> next(const std::function<bool(uint64_t)>& owns, bool ownsAny, bool mayStart);

  bool isHeldBy(uint64_t sequence) const { return holder_.load(std::memory_order_acquire) == sequence; }
  void finish(uint64_t sequence);

  /// The holder waits. `idleness` is 0 if it got anywhere in this turn, and otherwise up to `kIdle`.
  /// If all blocks have waited for so long that the launch has stalled, the turn stays where it is until `goOn`.
  std::optional<Stall> yield(uint64_t idleness, bool keptPolling);
  void goOn();
  static constexpr uint64_t kIdle = 10'000;

  void cancel();

 private:
  static constexpr uint64_t kNobody = UINT64_MAX;

  void passOn();
  void announce();

  const uint64_t blocks_, mostResident_;
  std::mutex mutex_;
  std::atomic<uint64_t> holder_ = 0;
  std::atomic<uint32_t> news_ = 0;
  uint64_t started_ = 0;
  uint64_t nextInSequence_ = 1;  ///< The first block that has not had the turn.
  std::set<uint64_t> finishedAhead_;
  std::deque<uint64_t> waiting_;
  uint64_t idleness_ = 0, turnsKeptPolling_ = 0;
  bool cancelled_ = false, movedSinceStall_ = true;
};

}  // namespace warpscope
