#include "sim/exec/warp.hpp"

#include <algorithm>
#include <utility>

#include "sim/exec/lanes_where.hpp"
#include "sim/exec/thread_failures.hpp"
#include "sim/exec/worker.hpp"

namespace warpscope {
namespace {

using Ending = ptx::Segment::Ending;

void announceCall(const Worker& worker, const WarpId& warp, LaneMask lanes, uint32_t function) {
  for (Listener* listener : worker.listeners().synchronization) listener->called(warp, lanes, function);
}

}  // namespace

Warp::Warp(Block& block, uint32_t index)
    : block_(&block),
      worker_(&block.worker()),
      segments_(worker_->launch().plan.segments.data()),
      id_{.index = index,
          .lanes = firstLanes(worker_->launch().threadsPerBlock() - index * kWarpSize),
          .paths = &paths_},
      paths_(segments_) {
  if (worker_->launch().plan.mayWait) spinDetectors_.resize(kWarpSize);
}

void Warp::start(BlockId block) {
  id_.block = block;
  id_.operands = operands_;
  live_ = id_.lanes;
  isTogether_ = mayKeepTogether_;
  together_ = {.lanes = live_};
  if (!isTogether_) {
    paths_.clear();
    paths_.put(together_);
  }
  if (!spinDetectors_.empty()) {
    std::ranges::fill(spinDetectors_, SpinDetector());
    globalPolls_ = {};
    polls_ = 0;
  }
}

bool Warp::run(Activity& activity) {
  if (!awaitingTurn_) polls_ = 0;
  return ((!awaitingTurn_ && polling_.empty()) || resumeWaitingPaths(activity)) && runPaths(activity);
}

bool Warp::runPaths(Activity& activity) {
  const LaneMask liveBefore = live_;
  do {
    while (paths_.hasReady()) {
      if (follow(paths_.take(), activity) == Step::CutShort) return false;
    }
  } while (live_ != lanesAtBarrier_ && unblock(activity));
  activity.progressed |= live_ != liveBefore;
  return true;
}

/// False if the warp still needs the block's turn.
bool Warp::resumeWaitingPaths(Activity& activity) {
  if (!awaitingTurn_) {
    wakePollers();
    return true;
  }
  Path path = *std::exchange(awaitingTurn_, std::nullopt);
  const Step step = serveStop(path, activity);
  if (step == Step::GoesOn) paths_.put(path);
  return step != Step::CutShort;
}

void Warp::wakePollers() {
  for (Path path : polling_) {
    path.segment = segments_[path.segment].next;
    paths_.put(path);
  }
  polling_.clear();
}

/// No path is ready, but some lanes are not at a barrier. Tries what may get them going, the gentlest first.
bool Warp::unblock(Activity& activity) {
  if (completeCollectives(false)) return true;
  if (std::exchange(changedSinceRelease_, false) && !polling_.empty() && polls_ < Worker::kPollsPerSlice) {
    wakePollers();
    return true;
  }
  // The lanes at a join may hold a lock that the others want, or be the ones that a barrier lacks.
  if (paths_.releaseJoin()) return true;
  activity.polled |= !polling_.empty();
  return polling_.empty() && completeCollectives(true);
}

void Warp::releasePaths() {
  polls_ = 0;
  for (const Path& path : atBarrier_) {
    const ptx::Segment& segment = segments_[path.segment];
    takeResults(segment, path.lanes);
    together_ = {segment.next, path.lanes, path.join, path.partedAt};
    isTogether_ = mayKeepTogether_ && path.lanes == live_ && path.join == ptx::kNone;
    if (!isTogether_) paths_.put(together_);
  }
  atBarrier_.clear();
}

std::vector<Path> Warp::haltedPaths() const {
  std::vector<Path> halted(atBarrier_.begin(), atBarrier_.end());
  if (isTogether_ && isAtBarrier()) halted.push_back(together_);
  for (const std::vector<Path>* paths : {&atCollective_, &polling_})
    halted.insert(halted.end(), paths->begin(), paths->end());
  for (const std::optional<Path>& path : {awaitingTurn_, interrupted_}) {
    if (path) halted.push_back(*path);
  }
  // Lanes that have yet to run the last instructions before a barrier are as good as there.
  const auto addIfBeforeBarrier = [&](uint32_t segment, LaneMask lanes) {
    if (lanes != 0 && segments_[segment].ending == Ending::Barrier) halted.push_back({segment, lanes});
  };
  if (isTogether_ && !isAtBarrier()) addIfBeforeBarrier(together_.segment, live_);
  for (const Path& path : paths_.ready()) addIfBeforeBarrier(path.segment, path.lanes);
  for (const Reconvergence::Join& join : paths_.joins()) addIfBeforeBarrier(join.segment, join.arrived);
  return halted;
}

void Warp::announceExecution(const Path& path) const {
  for (Listener* listener : worker_->listeners().controlFlow) {
    listener->executed({id_, segments_[path.segment], path.lanes, path.partedAt});
  }
}

bool Warp::isInterrupted(const Path& path) {
  if (!segments_[path.segment].jumpsBack || !worker_->cancelled()) return false;
  interrupted_ = path;
  return true;
}

Warp::Step Warp::chooseWay(Path& path, const ptx::Segment& segment, LaneMask taken) {
  switch (segment.ending) {
    case Ending::Branch: return branch(path, segment, taken);
    case Ending::Switch:
    case Ending::IndirectCall: return chooseTarget(path, segment);
    case Ending::Call:
      paths_.call(path, segment.next);
      path.segment = segment.targets.front();
      enterFunction(segments_[path.segment].function, path.lanes);
      announceCall(*worker_, id_, path.lanes, segments_[path.segment].function);
      return Step::GoesOn;
    case Ending::Return:
      leaveFunction(path);
      for (Listener* listener : worker_->listeners().synchronization)
        listener->returned(id_, path.lanes, segment.function);
      paths_.returnFromCall(path);
      return Step::SetAside;
    case Ending::Fence:
      for (Listener* listener : worker_->listeners().synchronization) listener->fenced(id_, path.lanes, segment.last());
      [[fallthrough]];
    default: path.segment = segment.next; return Step::GoesOn;
  }
}

inline Warp::Step Warp::branch(Path& path, const ptx::Segment& segment, LaneMask taken) {
  if (taken == 0 || taken == path.lanes) {
    path.segment = taken == 0 ? segment.next : segment.targets.front();
    return Step::GoesOn;
  }
  for (Listener* listener : worker_->listeners().divergence) {
    listener->diverged({id_, segment, path.lanes, path.partedAt}, taken);
  }
  paths_.part(path, segment.join);
  Path first{segment.next, path.lanes & ~taken, path.join, path.partedAt};
  Path second{segment.targets.front(), taken, path.join, path.partedAt};
  // Lanes that leave a loop go first: the card does not make them wait for those that leave in later rounds.
  if (segment.leavesLoop ? segment.leavesLoopIfTaken : block_->shuffler.flip()) std::swap(first, second);
  // A side that is at its join already only has to wait. A listener that follows each step sees it go there first.
  if (mayKeepTogether_ && paths_.isAtJoin(first) != paths_.isAtJoin(second)) {
    const bool firstWaits = paths_.isAtJoin(first);
    paths_.waitAtJoin(firstWaits ? first : second);
    path = firstWaits ? second : first;
    return Step::GoesOn;
  }
  paths_.put(second);
  paths_.put(first);
  return Step::SetAside;
}

Warp::Step Warp::chooseTarget(Path& path, const ptx::Segment& segment) {
  const jit::Row<> choices = operands_->predicates;
  const LaneMask astray =
      lanesWhere(path.lanes, [&](unsigned lane) { return choices[lane] >= segment.targets.size(); });
  for (const unsigned lane : LanesOf(astray)) reportFailure(threadAt(lane), jit::Failure::InvalidCall, segment.last());
  endLanes(astray);
  if (!dropLanes(path, astray)) return Step::SetAside;

  const auto targetOf = [&](unsigned lane) { return segment.targets[choices[lane]]; };
  const auto goingLike = [&](unsigned model) {
    return lanesWhere(path.lanes, [&](unsigned lane) { return targetOf(lane) == targetOf(model); });
  };
  const bool calls = segment.ending == Ending::IndirectCall;
  if (calls) paths_.call(path, segment.next);
  if (const LaneMask first = goingLike(firstLane(path.lanes)); first != path.lanes) {
    for (Listener* listener : worker_->listeners().divergence) {
      listener->diverged({id_, segment, path.lanes, path.partedAt}, first);
    }
    paths_.part(path, segment.join);
  }
  for (LaneMask rest = path.lanes; rest != 0;) {
    const Path side{targetOf(firstLane(rest)), goingLike(firstLane(rest)), path.join, path.partedAt};
    if (calls) enterFunction(segments_[side.segment].function, side.lanes);
    if (calls) announceCall(*worker_, id_, side.lanes, segments_[side.segment].function);
    paths_.put(side);
    rest &= ~side.lanes;
  }
  return Step::SetAside;
}

}  // namespace warpscope
