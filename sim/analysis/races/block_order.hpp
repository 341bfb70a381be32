#pragma once

#include <array>
#include <span>
#include <vector>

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
    lastBarrier_ = lastBarrier;
  }

  void passBarrier(const BarrierRelease& release);
  void syncWarp(const WarpId& warp, LaneMask lanes);
  void fence(const WarpId& warp, LaneMask lanes, bool deviceWide);
  void release(uint32_t thread, Flag flag, Releases& releases);
  void acquire(uint32_t thread, Flag flag, const Releases& releases);

  /// Whether barriers or program order put what `other` of this block did at `time` before what `thread` does now.
  bool follows(uint32_t thread, uint32_t other, Time time) const {
    if (time < lastBarrier_ || other == thread) return true;
    const uint32_t warp = thread / kWarpSize, otherWarp = other / kWarpSize;
    return time < warpClocks_.until(warp, otherWarp) ||
           (warp == otherWarp && time < laneClocks_[warp].until(thread % kWarpSize, other % kWarpSize));
  }

  bool usesFlags() const { return usesFlags_; }
  bool hasAcquired(uint32_t thread, const PastAccess& access, const Releases& releases);

 private:
  /// When each thread, some thread of each warp, and some thread of the block last fenced.
  struct Fences {
    std::vector<Time> threads;
    std::array<Time, kWarpSize> warps{};
    Time block = 0;
  };

  void prepareForFlags();
  Horizon horizonOf(uint32_t thread, const Fences& fences) const;

  uint64_t block_ = 0;
  uint32_t threads_ = 0;
  Time now_ = 1, lastBarrier_ = 1;
  MeetingClocks warpClocks_;
  std::vector<MeetingClocks> laneClocks_;  ///< By warp.

  bool usesFlags_ = false;  ///< Until then, the members below mean nothing.
  Fences anyFences_, deviceFences_;
  std::vector<Knowledge> threadKnowledge_;
  std::array<LaneMask, kWarpSize> knowingLanes_{};  ///< By warp, those whose own knowledge is not empty.
  Knowledge blockKnowledge_;
  struct {
    uint64_t block = 0;
    Time until = 0;
  } lastAnswer_;  ///< What `blockKnowledge_` was last found to hold, since neighbouring threads ask the same.
};

}  // namespace warpscope::races
