#pragma once

#include <cstring>

#include "sim/exec/aligned_bytes.hpp"
#include "sim/exec/block.hpp"
#include "sim/exec/warps/access_unit.hpp"

namespace warpscope {

/// A warp whose lanes run together, in the host's vector registers. Its code takes a path from segment to segment, and
/// comes back here whenever the lanes part, meet others, call, return or stop.
class VectorWarp final : public Warp {
 public:
  VectorWarp(Block& block, uint32_t index);

  void start(BlockId block) override {
    toPrologue_ = code_.entries.prologueOf(0);
    port_.block = block.index;
    port_.watchers = block_->accessWatchers();
    // A warp that stayed together to its end has left everything else as it found it.
    hasStayedTogether_ ? startTogetherAgain(block) : startAfresh(block);
  }
  bool run(Activity& activity) override;
  jit::Thread threadAt(unsigned lane) const override;

 private:
  friend class Formation;

  void startAfresh(BlockId block);
  Step follow(Path path, Activity& activity) override;
  void takeResults(const ptx::Segment& segment, LaneMask lanes) override;
  void endLanes(LaneMask /*lanes*/) override {}
  void enterFunction(uint32_t function, LaneMask lanes) override;
  void leaveFunction(const Path& path) override;

  /// Runs the code for `path`, which has to pause at `pauseAt`. Gives what it returned, but never a continuation.
  uint32_t runPath(const Path& path, uint32_t pauseAt);
  void setRunning(const Path& path, uint32_t pauseAt);
  /// The entry at which the warp's path goes on with `segment`.
  uint32_t entryOf(uint32_t segment) { return jit::WarpEntries::startOf(segment) + std::exchange(toPrologue_, 0); }
  /// Whether the warp, which is together, has come to a plain barrier or has exited, and so has had its run.
  bool rests(uint32_t segment, Activity& activity);
  /// The fast path goes on from that outcome.
  bool runOn(uint32_t outcome, Activity& activity);
  /// Takes the path on from what its code returned.
  Step goOn(Path& path, uint32_t outcome, Activity& activity);
  /// The lanes have parted at the branch of an `if` with no `else`. Gives the side that has something to do.
  Path sideOf(const ptx::Segment& branch) const;
  /// Runs that side up to the branch's join. Gives the join's entry, or else the outcome that stopped the side short.
  uint32_t runSide(const ptx::Segment& branch, const Path& side);
  /// Leaves the fast path with that outcome.
  bool runApart(uint32_t outcome, Activity& activity);
  /// The same, for the outcome of a side.
  bool runSideApart(const ptx::Segment& branch, Path side, uint32_t outcome, Activity& activity);
  bool goOnApart(Path path, uint32_t outcome, Activity& activity);
  uint32_t runFrom(uint32_t entry) { return code_.functionAt(entry)(state_, workspace_, entry); }
  /// Runs an entry that only moves values between the operands and the registers of `lanes`.
  void runFor(LaneMask lanes, uint32_t entry);
  /// Tells the listeners of the segment that the path has just executed, and drops the lanes that faulted in it.
  Step attend(Path& path);
  void reportTraps(const Path& path) const;

  const WarpProgram& program_;
  jit::WarpCode& code_;
  jit::Workspace* workspace_;
  SegmentLog& log_;
  AlignedBytes memory_;  ///< Its state and registers, and then its lanes' local memory.
  jit::WarpState* state_;
  WarpPort port_;
  const WarpProgram::Sequel* sequels_;
  bool hasStayedTogether_ = false;  ///< Since it started. Its lanes may also come together again at a barrier.
  uint32_t toPrologue_ = 0;         ///< From the entry of the first segment, until the warp has started.
  jit::Row<> localBytesInUse_;
};

WARPSCOPE_INLINE void VectorWarp::setRunning(const Path& path, uint32_t pauseAt) {
  // The code loads each of these pairs at once, which is quick only if they were stored at once.
  const auto store = [](void* place, uint32_t first, uint32_t second) {
    const uint64_t pair = first | uint64_t{second} << 32;
    std::memcpy(place, &pair, sizeof pair);
  };
  store(&state_->running, path.lanes, localBytesInUse_[firstLane(path.lanes)]);
  store(&state_->partedAt, path.partedAt, id_.index);
  state_->pauseAt = pauseAt;
}

WARPSCOPE_INLINE bool VectorWarp::rests(uint32_t segment, Activity& activity) {
  together_.segment = segment;
  if (sequels_[segment] == WarpProgram::Sequel::WaitsAtBarrier) {
    lanesAtBarrier_ = live_;
  } else if (sequels_[segment] == WarpProgram::Sequel::Exits) {
    live_ = 0;
    activity.progressed = true;
  } else {
    return false;
  }
  return true;
}

/// The functions that compiled warps call.
jit::WarpServices warpServices(bool counts);

}  // namespace warpscope
