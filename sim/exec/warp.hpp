#pragma once

#include <vector>

#include "sim/exec/events.hpp"
#include "sim/exec/reconvergence.hpp"
#include "sim/exec/spin_detector.hpp"
#include "sim/exec/warp_log.hpp"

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

/// The warp model. It walks its threads' logs together, forms warp instructions with their active lanes, and resumes
/// the threads whose next steps it needs. It executes whatever they stop at, so they are in lockstep wherever a
/// program can tell.
class Warp {
 public:
  Warp(Block& block, uint32_t index, std::span<jit::Thread> threads);

  void start(BlockId block);

  /// Runs until every lane has exited or waits. False if it was cut short: by the end of the launch, or because the
  /// block needs its turn. The next call goes on from there.
  bool run(Activity& activity);

  const WarpId& id() const { return id_; }
  LaneMask live() const { return live_; }
  jit::Thread& thread(unsigned lane) const { return threads_[lane]; }

  /// Whether all its live lanes wait at a barrier.
  bool isAtBarrier() const { return live_ != 0 && lanesAtBarrier_ == live_; }
  const std::vector<Path>& pathsAtBarrier() const { return atBarrier_; }
  void leaveBarrier();

  /// Runs each lane that could go on to its next stop, so that every thread says where it is.
  void comeToRest();

 private:
  /// How a path's run ended.
  enum class Step { GoesOn, SetAside, CutShort };

  // warp.cpp

  bool unblock(Activity& activity);
  Step follow(Path path, Activity& activity);
  Step end(Path& path, const ptx::Segment& segment, const uint64_t* choices, Activity& activity);
  Step branch(Path& path, const ptx::Segment& segment, const uint64_t* choices);
  Step chooseTarget(Path& path, const ptx::Segment& segment, const uint64_t* choices);
  void runLanes(LaneMask lanes);
  bool refill(Path& path);
  bool dropLanes(Path& path, LaneMask lanes);
  void exit(const Path& path);
  void reportAccesses(const ptx::Segment& segment, LaneMask lanes, const uint64_t* rows) const;
  void announce(const Access& access) const;
  void reportAccess(const ptx::Site& site, LaneMask lanes, const uint64_t* bases, const uint64_t* values,
                    LaneMask wrote) const;

  // warp_stops.cpp
  Step serveStop(Path& path, Activity& activity);
  Step accessInOrder(Path& path, const ptx::Segment& segment, Activity& activity);
  bool mustPause(const Path& path, const ptx::Site& site, bool changedMemory, Activity& activity);
  Step callSystem(Path& path, const ptx::Segment& segment);
  Step readClock(Path& path, const ptx::Segment& segment);
  bool completeCollectives(bool byForce);
  const ptx::Segment& stopOf(unsigned lane) const { return segments_[threads_[lane].stop]; }

  Block* block_;
  Worker* worker_;
  const ptx::Segment* segments_;
  jit::Logging logging_;
  jit::Thread* threads_;
  WarpId id_;

  LaneMask live_ = 0;      ///< The model has not seen them exit.
  LaneMask runnable_ = 0;  ///< Their threads wait for nothing.
  LaneMask finished_ = 0;  ///< Their threads have ended, though the model may still have their logs to read.
  LaneMask lanesAtBarrier_ = 0;

  WarpLog log_;
  Reconvergence paths_;
  std::vector<Path> atBarrier_, atCollective_, polling_;
  std::optional<Path> awaitingTurn_;
  std::vector<SpinDetector> spinDetectors_;  ///< By a path's first lane.
  PollCounter globalPolls_;
  uint32_t polls_ = 0;
  bool changedSinceRelease_ = false;
};

}  // namespace warpscope
