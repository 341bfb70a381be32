// The instructions that a warp executes for its threads.

#include "sim/exec/access_faults.hpp"
#include "sim/exec/atomics.hpp"
#include "sim/exec/collectives.hpp"
#include "sim/exec/tensors/tensor_copy.hpp"
#include "sim/exec/thread_call.hpp"
#include "sim/exec/wait_findings.hpp"
#include "sim/exec/warp.hpp"
#include "sim/exec/whole_warps.hpp"
#include "sim/exec/worker.hpp"
#include "sim/ptx/mbarrier.hpp"
#include "sim/ptx/note_calls.hpp"

namespace warpscope {
namespace {

using Ending = ptx::Segment::Ending;

uint64_t mix(uint64_t hash, uint64_t value) { return (std::rotl(hash, 29) ^ value) * 0x9E3779B97F4A7C15; }

}  // namespace

Warp::Step Warp::serveStop(Path& path, Activity& activity) {
  const ptx::Segment& segment = segments_[path.segment];
  switch (segment.ending) {
    case Ending::OrderedAccess: return accessInOrder(path, segment, activity);
    case Ending::SystemCall: return callSystem(path, segment);
    case Ending::Clock: return readClock(path, segment);
    default:
      return segment.last().opcode == ptx::Opcode::MoveBox ? copyBoxes(path, segment) : joinCollective(path, segment);
  }
}

Warp::Step Warp::goOnFromStop(Path& path, const ptx::Segment& segment) {
  takeResults(segment, path.lanes);
  path.segment = segment.next;
  return Step::GoesOn;
}

bool Warp::mayNeedTurn() const {
  if (live_ == 0) return false;
  const TurnPlan& plan = worker_->run().code.turnPlan;
  // A path that waits is at the segment which it has just executed, and that can only say too much.
  const auto leadsThere = [&](const Path& path) { return plan.mayNeedTurnFrom(path.segment); };
  if (isTogether_) return leadsThere(together_);
  const auto isAwaitedThere = [&](const Reconvergence::Join& join) {
    return join.expected != 0 && join.segment != ptx::kNone && plan.mayNeedTurnFrom(join.segment);
  };
  return awaitingTurn_ || std::ranges::any_of(paths_.ready(), leadsThere) ||
         std::ranges::any_of(paths_.joins(), isAwaitedThere) || std::ranges::any_of(atBarrier_, leadsThere) ||
         std::ranges::any_of(atCollective_, leadsThere) || std::ranges::any_of(polling_, leadsThere);
}

Warp::Step Warp::awaitTurn(const Path& path) {
  awaitingTurn_ = path;
  return Step::CutShort;
}

/// After its last use of the turn, a warp lets the others have theirs, so that the block can soon pass it on.
Warp::Step Warp::goOnAfterTurn(Path& path, const ptx::Segment& segment) {
  goOnFromStop(path, segment);
  if (!block_->mayLeaveTurn() || worker_->run().code.turnPlan.mayNeedTurnFrom(path.segment) || mayNeedTurn())
    return Step::GoesOn;
  paths_.put(path);
  block_->setAside(*this);
  return Step::CutShort;
}

Warp::Step Warp::accessInOrder(Path& path, const ptx::Segment& segment, Activity& activity) {
  const ptx::Site& site = worker_->launch().plan.sites[segment.orderedSite()];
  // One whose result is used needs the turn wherever it goes, so it is not worth locating before it has that.
  if (site.space == ptx::Space::Global && site.usedElements != 0 && !block_->admits(*this)) return awaitTurn(path);
  OrderedAccess access(site, *operands_, !worker_->run().takesTurns);
  AccessShape shape;
  const LaneMask valid = access.lanes = locateLanes(*this, path.lanes, access, shape);
  const bool mayBeLogged =
      !access.contended && access.inGlobal != 0 && worker_->run().deferrals.allow(site, shape.allocation);
  const bool isLogged = mayBeLogged && !block_->hasTurn();
  if (isLogged && block_->atomicLog().size() >= AtomicLog::kMostUpdates) return awaitTurn(path);
  if (access.inGlobal != 0 && !mayBeLogged && !block_->admits(*this)) return awaitTurn(path);
  if (valid != path.lanes) {
    const LaneMask faulted = lanesWhere(path.lanes & ~valid, [&](unsigned lane) {
      operands_->copyIn(0, lane, std::array<std::byte, jit::kWidestAccess>());
      return reportInvalidAccess(threadAt(lane), site, operands_->bases[lane] + site.offset);
    });
    endLanes(faulted);
    if (!dropLanes(path, faulted)) return Step::SetAside;
  }

  LaneOrder order(valid);
  block_->shuffler.shuffle(order.lanes());
  AccessEffect effect{.wrote = valid};
  if (isLogged) {
    block_->atomicLog().add(access, order.lanes());
  } else if (ptx::usesMbarrier(*site.instruction)) {
    effect = useMbarriers(*block_, id_, access, valid);
  } else {
    effect = performOrderedAccess(access, order.lanes());
  }
  // Nothing may depend on whether the block had the turn.
  effect.changedMemory |= mayBeLogged;
  worker_->listeners().announce(
      {id_, site, site.space, valid & ~effect.unheard, operands_->bases.data(), 0, nullptr, effect.wrote, shape});
  worker_->segmentLog().attended(id_.block);  // A `Follower` may have begun.

  activity.progressed |= effect.changedMemory;
  changedSinceRelease_ |= effect.changedMemory;
  if (!(effect.isHopeless && site.mayWait) && !mustPause(path, site, effect.changedMemory, activity))
    return access.inGlobal != 0 ? goOnAfterTurn(path, segment) : goOnFromStop(path, segment);
  takeResults(segment, path.lanes);
  activity.polledGlobal |= access.inGlobal != 0;
  changedSinceRelease_ = false;
  polling_.push_back(path);
  return Step::SetAside;
}

/// A path pauses when it comes back to a state that it has been in, or after so many polls that it had better.
bool Warp::mustPause(const Path& path, const ptx::Site& site, bool changedMemory, Activity& activity) {
  if (spinDetectors_.empty()) return false;
  SpinDetector& detector = spinDetectors_[firstLane(path.lanes)];
  if (changedMemory) detector = {};
  if (!site.mayWait) return false;

  if (!changedMemory) {
    uint64_t seen = mix(site.index + 1, path.lanes), state = 0;
    for (const unsigned lane : LanesOf(path.lanes)) {
      const uint64_t value = site.bytes > sizeof(uint32_t) ? operands_->pair(0, lane) : operands_->word(0)[lane];
      seen = mix(mix(seen, operands_->bases[lane]), value);
      state = mix(state, operands_->loopStates[lane]);
    }
    const SpinDetector::Verdict verdict = detector.observe(mix(seen, state));
    if (verdict == SpinDetector::Verdict::Spinning) return true;
    activity.progressed |= verdict == SpinDetector::Verdict::Advanced;
    // A wait that watches the clock, as `cuda::barrier`'s does, never repeats its state.
    if (site.space == ptx::Space::Shared && detector.isKeptWaiting(seen)) polls_ = Worker::kPollsPerSlice;
    if (site.space != ptx::Space::Shared && globalPolls_.hasRepeatedOften(seen)) {
      polls_ = Worker::kPollsPerSlice;
      activity.keptPolling = true;
    }
  }
  if (++polls_ < Worker::kPollsPerSlice) return false;
  activity.progressed = true;
  return true;
}

Warp::Step Warp::callSystem(Path& path, const ptx::Segment& segment) {
  if (ptx::noteOf(worker_->launch().plan, segment) != ptx::Note::None) {
    for (Listener* listener : worker_->listeners().synchronization)
      listener->noted(id_, path.lanes, segment.last(), *operands_);
    return goOnFromStop(path, segment);
  }
  if (!block_->admits(*this)) return awaitTurn(path);
  block_->keepTurnToEnd();
  worker_->run().calledSystem.store(true, std::memory_order_relaxed);
  const LaneMask ended = lanesWhere(
      path.lanes, [&](unsigned lane) { return !makeSystemCall(threadAt(lane), *operands_, segment.last()); });
  endLanes(ended);
  return dropLanes(path, ended) ? goOnFromStop(path, segment) : Step::SetAside;
}

Warp::Step Warp::copyBoxes(Path& path, const ptx::Segment& segment) {
  if (segment.last().partOf == ptx::Opcode::TensorReduce && !block_->admits(*this)) return awaitTurn(path);
  const LaneMask ended = lanesWhere(path.lanes, [&](unsigned lane) { return !copyBox(*this, lane, segment); });
  endLanes(ended);
  return dropLanes(path, ended) ? goOnFromStop(path, segment) : Step::SetAside;
}

Warp::Step Warp::readClock(Path& path, const ptx::Segment& segment) {
  const GridRun& run = worker_->run();
  auto cycles = static_cast<uint64_t>(run.startSeconds * run.clockHz);
  for (Listener* listener : worker_->listeners().controlFlow) cycles += listener->cyclesOf(id_);
  for (const unsigned lane : LanesOf(path.lanes)) {
    operands_->setPair(jit::Operands::kCycles, lane, cycles);
    operands_->setPair(jit::Operands::kNanoseconds, lane, static_cast<uint64_t>(cycles * 1e9 / run.clockHz));
  }
  return goOnFromStop(path, segment);
}

Warp::Step Warp::joinCollective(Path& path, const ptx::Segment& segment) {
  jit::Row<LaneMask>& members = operands_->members;
  // Every shuffle comes here, and `has` would call a comparison of strings that this one inlines.
  const bool hasMask = std::ranges::any_of(segment.last().modifiers, [](std::string_view m) { return m == "sync"; });
  if (!hasMask) forEachLane(path.lanes, [&](unsigned lane) { members[lane] = path.lanes; });

  // Usually the whole warp is here, with one mask.
  const LaneMask mask = members[firstLane(path.lanes)];
  LaneMask differences = 0;
  forEachLane(path.lanes, [&](unsigned lane) { differences |= members[lane] ^ mask; });
  if (path.lanes == live_ && differences == 0 && (path.lanes & ~mask) == 0) {
    executeCollective(segment, path.lanes);
    return goOnFromStop(path, segment);
  }
  atCollective_.push_back(path);
  completeCollectives(false);
  return Step::SetAside;
}

void Warp::executeCollective(const ptx::Segment& segment, LaneMask lanes) {
  if (lanes != kAllLanes) checkWholeWarp(*block_, id_, segment.last(), lanes);
  performCollective(segment, *operands_, lanes);
  for (Listener* listener : worker_->listeners().synchronization) listener->lanesMet(id_, lanes, segment.last());
}

/// A collective waits for the live lanes of its mask, who may come to the same kind of instruction on other paths.
/// `byForce` is for when they never will. False if none could be completed.
bool Warp::completeCollectives(bool byForce) {
  LaneMask waiting = 0, done = 0;
  for (const Path& path : atCollective_) waiting |= path.lanes;

  while (waiting != 0 && !(byForce && done != 0)) {
    const unsigned first = firstLane(waiting);
    const auto holdsFirst = [&](const Path& path) { return hasLane(path.lanes, first); };
    const ptx::Segment& segment = segments_[std::ranges::find_if(atCollective_, holdsFirst)->segment];
    const LaneMask members = operands_->members[first];
    LaneMask group = 0;
    for (const Path& path : atCollective_) {
      if (path.segment != segment.index && segments_[path.segment].last().spelling != segment.last().spelling) continue;
      group |= lanesWhere(path.lanes & waiting, [&](unsigned lane) { return operands_->members[lane] == members; });
    }
    waiting &= ~group;
    const LaneMask missing = members & live_ & ~group;
    if (missing != 0 && !byForce) continue;

    if ((missing != 0 || (group & ~members) != 0) && !needsWholeWarp(segment.last()))
      reportWrongMask(*block_, id_, segment.last(), members, group, missing);
    executeCollective(segment, group);
    done |= group;
  }

  for (Path& path : atCollective_) {
    if ((path.lanes & done) == 0) continue;
    takeResults(segments_[path.segment], path.lanes & done);
    paths_.put({segments_[path.segment].next, path.lanes & done, path.join, path.partedAt});
    path.lanes &= ~done;
  }
  std::erase_if(atCollective_, [](const Path& path) { return path.lanes == 0; });
  return done != 0;
}

}  // namespace warpscope
