// The instructions that a warp executes for its threads.

#include <cstring>

#include "sim/exec/atomics.hpp"
#include "sim/exec/collectives.hpp"
#include "sim/exec/thread_call.hpp"
#include "sim/exec/wait_findings.hpp"
#include "sim/exec/warp.hpp"
#include "sim/exec/worker.hpp"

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
    case Ending::Barrier:
      atBarrier_.push_back(path);
      lanesAtBarrier_ |= path.lanes;
      return Step::SetAside;
    default:
      if (!segment.last().has("sync"))
        forEachLane(path.lanes, [&](unsigned lane) { threads_[lane].request->members = path.lanes; });
      atCollective_.push_back(path);
      completeCollectives(false);
      return Step::SetAside;
  }
}

Warp::Step Warp::accessInOrder(Path& path, const ptx::Segment& segment, Activity& activity) {
  const ptx::Site& site = worker_->launch().plan.sites[segment.orderedSite()];
  std::array<uint8_t, kWarpSize> order;
  std::array<uint64_t, kWarpSize> bases{};
  size_t count = 0;
  LaneMask valid = 0, wrote = 0;
  bool inGlobal = false, changedMemory = false;
  for (const unsigned lane : LanesOf(path.lanes)) {
    const jit::Operands& request = *threads_[lane].request;
    if (request.bytes == nullptr) continue;
    order[count++] = lane;
    valid |= laneBit(lane);
    bases[lane] = request.address - site.offset;
    inGlobal |= site.space != ptx::Space::Shared && isGlobal(request.address);
  }
  if (inGlobal && !block_->hasTurn()) {
    awaitingTurn_ = path;
    return Step::CutShort;
  }

  block_->shuffler.shuffle(std::span(order.data(), count));
  for (const unsigned lane : std::span(order.data(), count)) {
    const AccessEffect effect = performOrderedAccess(site, *threads_[lane].request, !worker_->run().takesTurns);
    wrote |= LaneMask{effect.wrote} << lane;
    changedMemory |= effect.changedMemory;
  }
  for (const unsigned lane : LanesOf(path.lanes & ~valid)) std::ranges::fill(threads_[lane].request->values, 0);
  if (valid != 0) reportAccess(site, valid, bases.data(), nullptr, wrote);

  activity.progressed |= changedMemory;
  changedSinceRelease_ |= changedMemory;
  const bool pauses = mustPause(path, site, changedMemory, activity);
  runnable_ |= path.lanes;
  path.segment = segment.next;
  if (!pauses) return Step::GoesOn;
  activity.polledGlobal |= inGlobal;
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
      const jit::Operands& request = *threads_[lane].request;
      uint64_t value = 0;
      std::memcpy(&value, request.values, std::min<size_t>(site.bytes, sizeof value));
      seen = mix(mix(seen, request.address), value);
      state = mix(state, request.loopState);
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
  if (!block_->hasTurn()) {
    awaitingTurn_ = path;
    return Step::CutShort;
  }
  LaneMask ended = 0;
  for (const unsigned lane : LanesOf(path.lanes)) {
    if (!makeSystemCall(*block_, threads_[lane], segment.last())) ended |= laneBit(lane);
  }
  for (const unsigned lane : LanesOf(ended)) worker_->relay().discard(threads_[lane]);
  finished_ |= ended;
  if (!dropLanes(path, ended)) return Step::SetAside;
  runnable_ |= path.lanes;
  path.segment = segment.next;
  return Step::GoesOn;
}

Warp::Step Warp::readClock(Path& path, const ptx::Segment& segment) {
  const GridRun& run = worker_->run();
  auto cycles = static_cast<uint64_t>(run.startSeconds * run.clockHz);
  for (Listener* listener : worker_->listeners().controlFlow) cycles += listener->cyclesOf(id_);
  for (const unsigned lane : LanesOf(path.lanes)) {
    threads_[lane].request->values[jit::Operands::kCycles] = cycles;
    threads_[lane].request->values[jit::Operands::kNanoseconds] = static_cast<uint64_t>(cycles * 1e9 / run.clockHz);
  }
  runnable_ |= path.lanes;
  path.segment = segment.next;
  return Step::GoesOn;
}

/// A collective waits for the live lanes of its mask, who may come to the same kind of instruction on other paths.
/// `byForce` is for when they never will. False if none could be completed.
bool Warp::completeCollectives(bool byForce) {
  LaneMask waiting = 0, done = 0;
  for (const Path& path : atCollective_) waiting |= path.lanes;

  while (waiting != 0 && !(byForce && done != 0)) {
    const ptx::Segment& segment = stopOf(firstLane(waiting));
    const LaneMask members = threads_[firstLane(waiting)].request->members;
    LaneMask group = 0;
    for (const unsigned lane : LanesOf(waiting)) {
      const bool alike = &stopOf(lane) == &segment || stopOf(lane).last().spelling == segment.last().spelling;
      if (alike && threads_[lane].request->members == members) group |= laneBit(lane);
    }
    waiting &= ~group;
    const LaneMask missing = members & live_ & ~group;
    if (missing != 0 && !byForce) continue;

    if (missing != 0 || (group & ~members) != 0) reportWrongMask(*block_, id_, segment.last(), members, group, missing);
    performCollective(segment, threads_, group);
    for (Listener* listener : worker_->listeners().synchronization) listener->lanesMet(id_, group, segment.last());
    done |= group;
  }

  for (Path& path : atCollective_) {
    if ((path.lanes & done) != 0)
      paths_.put({segments_[path.segment].next, path.lanes & done, path.join, path.partedAt});
    path.lanes &= ~done;
  }
  std::erase_if(atCollective_, [](const Path& path) { return path.lanes == 0; });
  runnable_ |= done;
  return done != 0;
}

}  // namespace warpscope
