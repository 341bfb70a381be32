#pragma once

#include <vector>

#include "sim/exec/events.hpp"
#include "sim/exec/reconvergence.hpp"
#include "sim/exec/spin_detector.hpp"

namespace warpscope {

class Block;
class Worker;

/// What happened while warps ran, which tells a wait from a deadlock.
struct Activity {
  bool progressed = false;    ///< Memory changed, a lane exited, or a polling loop moved on.
  bool polled = false;        ///< A path was set aside in a polling loop,
  bool polledGlobal = false;  ///< and what it waits for may come from another block.
  bool keptPolling = false;   ///< A path has read the same value from global memory for a long time.
  bool passedBarrier = false;

  void operator|=(const Activity& other) {
    progressed |= other.progressed;
    polled |= other.polled;
    polledGlobal |= other.polledGlobal;
    keptPolling |= other.keptPolling;
    passedBarrier |= other.passedBarrier;
  }
};

/// The warp model: which lanes run together, in which order, and what they wait for. It also executes the instructions
/// at which lanes stop, for all of them at once.
///
/// How a path gets through a segment is up to an executor: threads/thread_warp.hpp or warps/vector_warp.hpp.
class Warp {
 public:
  Warp(Block& block, uint32_t index);
  virtual ~Warp() = default;

  virtual void start(BlockId block);

  /// Runs until every lane has exited or waits. False if it was cut short: by the end of the launch, or because of
  /// the turn. The next call goes on from there.
  virtual bool run(Activity& activity);

  const WarpId& id() const { return id_; }
  LaneMask live() const { return live_; }
  jit::Operands& operands() const { return *operands_; }
  virtual jit::Thread threadAt(unsigned lane) const = 0;

  /// Whether all its live lanes wait at a barrier.
  bool isAtBarrier() const { return live_ != 0 && lanesAtBarrier_ == live_; }
  std::span<const Path> pathsAtBarrier() const {
    return isTogether_ ? std::span(&together_, 1) : std::span(atBarrier_.data(), atBarrier_.size());
  }
  void leaveBarrier() {
    lanesAtBarrier_ = 0;
    if (!isTogether_) return releasePaths();
    together_.segment = segments_[together_.segment].next;
  }

  /// Whether any lane may yet need the turn. A path that is running counts only by where it will meet others.
  bool mayNeedTurn() const;

  /// The paths that wait at a stop, poll, or were interrupted in a loop, each at the segment where it does so.
  std::vector<Path> haltedPaths() const;

 protected:
  /// How a path's run ended.
  enum class Step { GoesOn, SetAside, CutShort };

  /// `start`, for a warp that stayed together in its last block.
  void startTogetherAgain(BlockId block) {
    id_.block = block;
    live_ = id_.lanes;
    together_.segment = 0;
  }

  /// Runs the paths that are ready, and whatever they set going. False if that was cut short.
  bool runPaths(Activity& activity);
  /// Runs the path until it waits or ends.
  virtual Step follow(Path path, Activity& activity) = 0;
  /// The results of the segment's stop are in the operands, and these lanes may go on.
  virtual void takeResults(const ptx::Segment& segment, LaneMask lanes) = 0;
  /// These lanes have stopped, and will never go on.
  virtual void endLanes(LaneMask lanes) = 0;
  virtual void enterFunction(uint32_t /*function*/, LaneMask /*lanes*/) {}
  virtual void leaveFunction(const Path& /*path*/) {}

  // For `follow`, in this order, once the path has executed its segment.
  void announceExecution(const Path& path) const;
  /// Whether the launch has been cancelled, and the path is at the foot of a loop.
  bool isInterrupted(const Path& path);
  /// Sees to the segment's ending. The lanes' choices among several targets are in `Operands::predicates`.
  Step end(Path& path, const ptx::Segment& segment, LaneMask taken, Activity& activity) {
    if (segment.ending == ptx::Segment::Ending::Barrier) {
      atBarrier_.push_back(path);
      lanesAtBarrier_ |= path.lanes;
    } else if (segment.ending == ptx::Segment::Ending::Exit) {
      exit(path);
    } else {
      return segment.stops() ? serveStop(path, activity) : chooseWay(path, segment, taken);
    }
    return Step::SetAside;
  }
  /// Sets the path aside if other lanes may yet come to where it now is.
  bool waitsForOthers(const Path& path) {
    const bool waits = paths_.mayBeJoined(path) && !paths_.isAtJoin(path);
    if (waits) paths_.put(path);
    return waits;
  }

  /// False if no lane of `path` is left.
  bool dropLanes(Path& path, LaneMask lanes) {
    if (lanes != 0) exit({path.segment, lanes, path.join});
    path.lanes &= ~lanes;
    return path.lanes != 0;
  }

  Block* block_;
  Worker* worker_;
  const ptx::Segment* segments_;
  jit::Operands* operands_ = nullptr;
  WarpId id_;
  Reconvergence paths_;
  LaneMask live_ = 0;  ///< The model has not seen them exit.
  LaneMask lanesAtBarrier_ = 0;

  // The fast path beside the model. Most warps never part and stop only at plain barriers, so while that holds, an
  // executor may keep the one path here and leave `paths_` alone.
  bool mayKeepTogether_ = false, isTogether_ = false;
  Path together_;

 private:
  // warp.cpp
  void releasePaths();
  bool resumeWaitingPaths(Activity& activity);
  void wakePollers();
  bool unblock(Activity& activity);
  Step chooseWay(Path& path, const ptx::Segment& segment, LaneMask taken);
  Step branch(Path& path, const ptx::Segment& segment, LaneMask taken);
  Step chooseTarget(Path& path, const ptx::Segment& segment);
  void exit(const Path& path) {
    live_ &= ~path.lanes;
    paths_.exit(path);
  }

  // warp_stops.cpp
  Step serveStop(Path& path, Activity& activity);
  Step goOnFromStop(Path& path, const ptx::Segment& segment);
  Step awaitTurn(const Path& path);
  Step goOnAfterTurn(Path& path, const ptx::Segment& segment);
  Step accessInOrder(Path& path, const ptx::Segment& segment, Activity& activity);
  bool mustPause(const Path& path, const ptx::Site& site, bool changedMemory, Activity& activity);
  Step callSystem(Path& path, const ptx::Segment& segment);
  Step copyBoxes(Path& path, const ptx::Segment& segment);
  Step readClock(Path& path, const ptx::Segment& segment);
  Step joinCollective(Path& path, const ptx::Segment& segment);
  void executeCollective(const ptx::Segment& segment, LaneMask lanes);
  bool completeCollectives(bool byForce);

  // Each of these is at the segment that it has just executed.
  std::optional<Path> awaitingTurn_, interrupted_;
  Paths atBarrier_;
  std::vector<Path> atCollective_, polling_;

  std::vector<SpinDetector> spinDetectors_;  ///< By a path's first lane.
  PollCounter globalPolls_;
  uint32_t polls_ = 0;
  bool changedSinceRelease_ = false;
};

}  // namespace warpscope
