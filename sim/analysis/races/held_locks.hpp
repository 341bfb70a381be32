#pragma once

#include <vector>

#include "sim/analysis/races/releases.hpp"
#include "sim/exec/events.hpp"

// A thread that takes a lock without a fence does no harm while it is the first to take it. But the threads of a card
// take a lock in any order, so its accesses are remembered, and judged when a later holder meets one of them.

namespace warpscope::races {

/// The lock that each thread of a block took last, and still holds.
class HeldLocks {
 public:
  struct Lock {
    Flag flag = 0;
    uint32_t site = ptx::kNone;
    uint32_t fencedLevels = 0;  ///< How many scopes the fences since then have covered.
  };

  void clear() { locks_.clear(); }
  bool empty() const { return locks_.empty(); }
  /// Null if it holds none.
  const Lock* of(uint32_t thread) const {
    return thread < locks_.size() && locks_[thread].site != ptx::kNone ? &locks_[thread] : nullptr;
  }

  void take(uint32_t thread, Flag flag, uint32_t site) {
    if (thread >= locks_.size()) locks_.resize(thread + 1);
    locks_[thread] = {flag, site};
  }
  void giveUp(uint32_t thread, Flag flag) {
    if (thread < locks_.size() && locks_[thread].flag == flag) locks_[thread] = {};
  }
  void fence(const WarpId& warp, LaneMask lanes, ptx::Scope scope) {
    for (const unsigned lane : LanesOf(lanes)) {
      if (warp.thread(lane) >= locks_.size()) return;
      uint32_t& levels = locks_[warp.thread(lane)].fencedLevels;
      levels = std::max<uint32_t>(levels, levelOf(scope) + 1);
    }
  }

 private:
  std::vector<Lock> locks_;
};

/// The worst that the accesses at one site have been fenced from the lock that their thread held.
class UnfencedAccesses {
 public:
  void note(const HeldLocks::Lock& lock) {
    if (lock.fencedLevels < worst_.load(std::memory_order_relaxed).fencedLevels)
      worst_.store({lock.site, lock.fencedLevels}, std::memory_order_relaxed);
  }
  /// Where that lock was taken, if no fence of `scope` followed; otherwise none.
  uint32_t lockWithoutFence(ptx::Scope scope) const {
    const Worst worst = worst_.load(std::memory_order_relaxed);
    return worst.fencedLevels <= levelOf(scope) ? worst.site : ptx::kNone;
  }

 private:
  struct alignas(uint64_t) Worst {
    uint32_t site, fencedLevels;
  };
  std::atomic<Worst> worst_ = Worst{ptx::kNone, levelOf(ptx::Scope::Gpu) + 1};
};

}  // namespace warpscope::races
