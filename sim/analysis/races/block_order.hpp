#pragma once

#include <array>
#include <span>
#include <vector>

#include "sim/analysis/races/held_locks.hpp"
#include "sim/analysis/races/releases.hpp"
#include "sim/exec/events.hpp"

namespace warpscope::races {

/// Vector clocks for 32 parties that meet in groups: the lanes of a warp, or the warps of a block.
class MeetingClocks {
 public:
  void reset();
  void meetAll(Time now);
  /// Those that `wait` learn all that those that `arrive` know.
  void meet(LaneMask arrive, LaneMask wait, Time now);

  /// `party` is ordered after what `other` did before this time.
  Time until(unsigned party, unsigned other) const {
    return clocks_.empty() ? all_ : std::max(all_, clocks_[party][other]);
  }
  /// The latest such time for any other.
  Time latest(unsigned party) const { return until(party, party); }

 private:
  using Clock = std::array<Time, kWarpSize>;
  Time all_ = 0;
  std::vector<Clock> clocks_;  ///< Empty unless some have met without the rest.
};

/// How far flags put another thread's access before what a thread does now.
struct Acquisition {
  enum State : uint8_t {
    None,
    NarrowRelease,  ///< It has read the flag, but the fence before that flag's write did not reach it.
    Seen,           ///< It has read the flag, but no fence that reaches the writer has followed.
    Assumed,        ///< It has read too many flags to tell.
    Acquired,
  };
  State state = None;
  uint32_t site = ptx::kNone;  ///< Where the flag was read, for `Seen`.
};

/// What each thread of a running block is ordered after.
class BlockOrder {
 public:
  void start(uint64_t block, uint32_t threads);

  Time now() const { return now_; }
  /// All threads are ordered after all that the block did before this time.
  Time lastBarrier() const { return lastBarrier_; }

  /// Goes back to a time of which only these two are known. All that a thread then follows for certain is itself.
  void rewind(Time now, Time lastBarrier) {
    now_ = now;
    lastBarrier_ = fencedGlobal_ = fencedShared_ = lastBarrier;
  }

  void passBarrier(const BarrierRelease& release);
  void syncWarp(const WarpId& warp, LaneMask lanes);
  /// The two halves of a fence. Later writes of flags release what came before it, and it acquires earlier reads.
  void releaseFence(const WarpId& warp, LaneMask lanes, ptx::Scope scope);
  void acquireFence(const WarpId& warp, LaneMask lanes, ptx::Scope scope);
  void writeFlag(uint32_t thread, Flag flag, Releases& releases);
  void readFlag(uint32_t thread, const FlagRead& read, const Releases& releases);

  /// Whether barriers or program order put what `other` of this block did at `time` before what `thread` does now.
  bool follows(uint32_t thread, uint32_t other, Time time) const {
    if (time < lastBarrier_ || other == thread) return true;
    const uint32_t warp = thread / kWarpSize, otherWarp = other / kWarpSize;
    return time < warpClocks_.until(warp, otherWarp) ||
           (warp == otherWarp && time < laneClocks_[warp].until(thread % kWarpSize, other % kWarpSize));
  }

  /// The last barrier, if only barriers whose flags leave out `space` have followed what `thread` did at `time`.
  const ptx::Instruction* barrierWithoutFence(uint32_t thread, Time time, ptx::Space space) const;

  bool usesFlags() const { return usesFlags_; }
  /// Unless `isExact`, any state that is no race is as good as another.
  Acquisition acquisitionOf(uint32_t thread, const PastAccess& access, const Releases& releases, bool isExact);

  HeldLocks& locks() { return locks_; }
  /// Whether the release of the lock that `thread` holds came after `access`.
  bool followsByItsLock(uint32_t thread, const PastAccess& access, const Releases& releases) const;

 private:
  /// When each thread, some thread of each warp, and some thread of the block last fenced.
  struct Fences {
    std::vector<Time> threads;
    std::array<Time, kWarpSize> warps{};
    Time block = 0;
  };

  void prepareForFlags();
  bool hasAcquired(uint32_t thread, const PastAccess& access, const Releases& releases);
  Horizon horizonOf(uint32_t thread, const Fences& fences) const;

  uint64_t block_ = 0;
  uint32_t threads_ = 0;
  Time now_ = 1, lastBarrier_ = 1;
  Time fencedGlobal_ = 1, fencedShared_ = 1;  ///< The last barrier whose flags name each space.
  const ptx::Instruction* barrier_ = nullptr;
  HeldLocks locks_;
  MeetingClocks warpClocks_;
  std::vector<MeetingClocks> laneClocks_;  ///< By warp.

  bool usesFlags_ = false;  ///< Until then, the members below mean nothing.
  ByScope<Fences> fences_;  ///< Those that reach at least so far.
  bool hasAssumed_ = false;
  std::vector<Knowledge> threadKnowledge_;
  std::array<LaneMask, kWarpSize> knowingLanes_{};  ///< By warp, those whose own knowledge is not empty.
  Knowledge blockKnowledge_;
  struct {
    uint64_t block = 0;
    Time until = 0;
  } lastAnswer_;  ///< What `blockKnowledge_` was last found to hold, since neighbouring threads ask the same.
};

}  // namespace warpscope::races
