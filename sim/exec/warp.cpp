#include "sim/exec/warp.hpp"

#include <algorithm>
#include <utility>

#include "sim/exec/lanes_where.hpp"
#include "sim/exec/worker.hpp"

namespace warpscope {
namespace {

using jit::kLogRowLength;
using Ending = ptx::Segment::Ending;

}  // namespace

Warp::Warp(Block& block, uint32_t index, std::span<jit::Thread> threads)
    : block_(&block),
      worker_(&block.worker()),
      segments_(worker_->launch().plan.segments.data()),
      logging_(worker_->run().logging),
      threads_(threads.data()),
      id_{.index = index, .lanes = firstLanes(threads.size())},
      log_(worker_->logs()),
      paths_(segments_) {}

void Warp::start(BlockId block) {
  id_.block = block;
  id_.paths = &paths_;
  live_ = runnable_ = id_.lanes;
  finished_ = 0;
  paths_.start(live_);
  if (worker_->launch().plan.mayWait) spinDetectors_.assign(kWarpSize, {});
  globalPolls_ = {};
}

bool Warp::run(Activity& activity) {
  if (awaitingTurn_) {
    Path path = *std::exchange(awaitingTurn_, std::nullopt);
    const Step step = serveStop(path, activity);
    if (step == Step::CutShort) return false;
    if (step == Step::GoesOn) paths_.put(path);
  } else {
    polls_ = 0;
    for (const Path& path : std::exchange(polling_, {})) paths_.put(path);
  }

  const LaneMask liveBefore = live_;
  do {
    while (const std::optional<Path> path = paths_.take()) {
      const Step step = follow(*path, activity);
      log_.deselect();
      if (step == Step::CutShort) return false;
    }
  } while (live_ != lanesAtBarrier_ && unblock(activity));
  activity.progressed |= live_ != liveBefore;
  log_.shrink();
  return true;
}

/// No path is ready, but some lanes are not at a barrier. Tries what may get them going, the gentlest first.
bool Warp::unblock(Activity& activity) {
  if (completeCollectives(false)) return true;
  if (std::exchange(changedSinceRelease_, false) && !polling_.empty() && polls_ < Worker::kPollsPerSlice) {
    for (const Path& path : std::exchange(polling_, {})) paths_.put(path);
    return true;
  }
  // The lanes at a join may hold a lock that the others want, or be the ones that a barrier lacks.
  if (paths_.releaseJoin()) return true;
  activity.polled |= !polling_.empty();
  return polling_.empty() && completeCollectives(true);
}

void Warp::leaveBarrier() {
  runnable_ |= std::exchange(lanesAtBarrier_, 0);
  for (Path path : atBarrier_) {
    path.segment = segments_[path.segment].next;
    paths_.put(path);
  }
  atBarrier_.clear();
}

void Warp::comeToRest() {
  // A thread may also give way because its log is full.
  while (runnable_ != 0) runLanes(runnable_);
}

Warp::Step Warp::follow(Path path, Activity& activity) {
  const std::span<Listener* const> listeners = worker_->listeners().controlFlow;
  while (!paths_.isAtJoin(path)) {
    const ptx::Segment& segment = segments_[path.segment];
    if (segment.jumpsBack && worker_->cancelled()) return Step::CutShort;

    const uint32_t entries = logEntriesOf(segment, logging_);
    if (entries > log_.available() && !refill(path)) return worker_->cancelled() ? Step::CutShort : Step::SetAside;
    const uint64_t* rows = entries == 0 ? nullptr : log_.read(entries);

    for (Listener* listener : listeners) listener->executed({id_, segment, path.lanes, path.partedAt});
    if (segment.siteCount != 0 && logging_ >= jit::Logging::Addresses) reportAccesses(segment, path.lanes, rows);

    const uint64_t* choices = segment.chooses() ? rows + (entries - 1) * kLogRowLength : nullptr;
    if (const Step step = end(path, segment, choices, activity); step != Step::GoesOn) return step;
    if (paths_.mayBeJoined(path) && !paths_.isAtJoin(path)) {
      paths_.put(path);
      return Step::SetAside;
    }
  }
  paths_.waitAtJoin(path);
  return Step::SetAside;
}

inline Warp::Step Warp::end(Path& path, const ptx::Segment& segment, const uint64_t* choices, Activity& activity) {
  switch (segment.ending) {
    case Ending::Branch: return branch(path, segment, choices);
    case Ending::Switch:
    case Ending::IndirectCall: return chooseTarget(path, segment, choices);
    case Ending::Call:
      paths_.call(path, segment.next);
      path.segment = segment.targets.front();
      return Step::GoesOn;
    case Ending::Return: paths_.returnFromCall(path); return Step::SetAside;
    case Ending::Fence:
      for (Listener* listener : worker_->listeners().synchronization) listener->fenced(id_, path.lanes, segment.last());
      [[fallthrough]];
    case Ending::Continue: path.segment = segment.next; return Step::GoesOn;
    default: break;
  }

  // The threads themselves have to get here.
  log_.deselect();
  runLanes(path.lanes & runnable_);
  if (worker_->cancelled()) return Step::CutShort;
  if (segment.ending == Ending::Exit) {
    exit(path);
    return Step::SetAside;
  }
  return dropLanes(path, path.lanes & finished_) ? serveStop(path, activity) : Step::SetAside;
}

inline Warp::Step Warp::branch(Path& path, const ptx::Segment& segment, const uint64_t* choices) {
  const LaneMask taken = lanesThatBranched(choices) & path.lanes;
  if (taken == 0 || taken == path.lanes) {
    path.segment = taken == 0 ? segment.next : segment.targets.front();
    return Step::GoesOn;
  }
  for (Listener* listener : worker_->listeners().controlFlow) {
    listener->diverged({id_, segment, path.lanes, path.partedAt}, taken);
  }
  paths_.part(path, segment.join);
  Path first{segment.next, path.lanes & ~taken, path.join, path.partedAt};
  Path second{segment.targets.front(), taken, path.join, path.partedAt};
  // Lanes that leave a loop go first: the card does not make them wait for those that leave in later rounds.
  if (segment.leavesLoop ? segment.leavesLoopIfTaken : block_->shuffler.flip()) std::swap(first, second);
  paths_.put(second);
  paths_.put(first);
  return Step::SetAside;
}

Warp::Step Warp::chooseTarget(Path& path, const ptx::Segment& segment, const uint64_t* choices) {
  const auto targetOf = [&](unsigned lane) { return segment.targets[choices[lane]]; };
  const auto goingLike = [&](unsigned model) {
    return lanesWhere(path.lanes, [&](unsigned lane) { return targetOf(lane) == targetOf(model); });
  };
  if (segment.ending == Ending::IndirectCall) paths_.call(path, segment.next);
  if (const LaneMask first = goingLike(firstLane(path.lanes)); first != path.lanes) {
    for (Listener* listener : worker_->listeners().controlFlow) {
      listener->diverged({id_, segment, path.lanes, path.partedAt}, first);
    }
    paths_.part(path, segment.join);
  }
  for (LaneMask rest = path.lanes; rest != 0;) {
    const LaneMask side = goingLike(firstLane(rest));
    paths_.put({targetOf(firstLane(rest)), side, path.join, path.partedAt});
    rest &= ~side;
  }
  return Step::SetAside;
}

void Warp::runLanes(LaneMask lanes) {
  if (lanes == 0) return;
  std::array<jit::Thread*, kWarpSize + 1> queue;
  size_t count = 0;
  jit::Thread* const threads = threads_;
  forEachLane(lanes, [&](unsigned lane) { queue[count++] = threads + lane; });
  block_->shuffler.shuffle(std::span(queue.data(), count));

  jit::Queue& outcome = *block_->queue;
  log_.open(outcome);
  worker_->relay().run({queue.data(), count + 1});
  log_.close(outcome, lanes);

  runnable_ &= ~lanes;
  const uint32_t stop = outcome.stops[firstLane(lanes)];
  const bool allAlike = lanesAgree(outcome.stops, lanes);
  const auto lanesAt = [&](uint32_t where) {
    if (allAlike) return stop == where ? lanes : 0;
    return lanesWhere(lanes, [&](unsigned lane) { return outcome.stops[lane] == where; });
  };
  runnable_ |= lanesAt(jit::Thread::kRunnable);
  finished_ |= lanesAt(jit::Thread::kFinished);
}

/// Gets more entries for the lanes of `path`. False if none of them is left.
bool Warp::refill(Path& path) {
  log_.deselect();
  runLanes(path.lanes & runnable_ & ~log_.unread());
  // A lane that still has none was ended by a fault.
  if (worker_->cancelled() || !dropLanes(path, path.lanes & ~log_.unread())) return false;
  log_.select(path.lanes);
  return true;
}

/// False if no lane of `path` is left.
bool Warp::dropLanes(Path& path, LaneMask lanes) {
  if (lanes != 0) exit({path.segment, lanes, path.join});
  path.lanes &= ~lanes;
  return path.lanes != 0;
}

void Warp::exit(const Path& path) {
  live_ &= ~path.lanes;
  paths_.exit(path);
}

inline void Warp::announce(const Access& access) const {
  for (Listener* listener : worker_->listeners().accesses) listener->accessed(access);
}

inline void Warp::reportAccesses(const ptx::Segment& segment, LaneMask lanes, const uint64_t* rows) const {
  for (const ptx::Site& site : worker_->launch().plan.sitesOf(segment)) {
    const uint64_t* bases = rows + site.logEntry * kLogRowLength;
    const bool hasValues = logging_ == jit::Logging::Values && site.valueEntry != ptx::kNone;
    const uint64_t* values = hasValues ? rows + (segment.addressEntries + site.valueEntry) * kLogRowLength : nullptr;
    // An invalid access is struck from the log.
    const LaneMask valid =
        block_->hasSkippedAccesses ? lanesWhere(lanes, [&](unsigned lane) { return bases[lane] != 0; }) : lanes;
    const LaneMask wrote = site.role == ptx::Role::Store ? valid : 0;
    if (valid == 0) continue;
    if (site.space == ptx::Space::Generic) {
      reportAccess(site, valid, bases, values, wrote);
      continue;
    }
    announce({id_, site, site.space, valid, bases, values, wrote});
  }
}

void Warp::reportAccess(const ptx::Site& site, LaneMask lanes, const uint64_t* bases, const uint64_t* values,
                        LaneMask wrote) const {
  const auto report = [&](ptx::Space space, LaneMask part) {
    announce({id_, site, space, part, bases, values, wrote & part});
  };
  if (site.space != ptx::Space::Generic) return report(site.space, lanes);
  const auto spaceAt = [&](unsigned lane) { return spaceOf(bases[lane] + site.offset); };
  for (LaneMask rest = lanes; rest != 0;) {
    const ptx::Space space = spaceAt(firstLane(rest));
    const LaneMask part = lanesWhere(rest, [&](unsigned lane) { return spaceAt(lane) == space; });
    report(space, part);
    rest &= ~part;
  }
}

}  // namespace warpscope
