#include "sim/exec/threads/thread_warp.hpp"

#include "sim/exec/access_faults.hpp"
#include "sim/exec/follower.hpp"
#include "sim/exec/lanes_where.hpp"
#include "sim/exec/threads/stepping.hpp"
#include "sim/exec/worker.hpp"
#include "sim/jit/probes.hpp"
#include "sim/jit/threads/value_slots.hpp"

namespace warpscope {

ThreadWarp::ThreadWarp(Block& block, uint32_t index)
    : Warp(block, index),
      memory_(worker_->memory().threads),
      operandBytes_(jit::Operands::offsetOfWord(worker_->run().code.operandWords)) {
  operands_ = reinterpret_cast<jit::Operands*>(operandBytes_.data());
  for (const unsigned lane : LanesOf(id_.lanes)) {
    const uint32_t thread = id_.thread(lane);
    threads_[lane].state = {.thread = {&block, thread}, .tid = block.ntid.positionOf(thread), .operands = operands_};
  }
  if (!runsInStep(block, index)) return;
  const size_t count = memory_.stepping->slotCount;
  slots_.resize(count * kWarpSize);
  for (const unsigned lane : LanesOf(id_.lanes)) threads_[lane].state.slots = &slots_[lane * count];
}

bool ThreadWarp::runsInStep(const Block& block, uint32_t index) {
  const Stepping* stepping = block.worker().memory().threads.stepping;
  return stepping != nullptr && stepping->takesWarp(block.id().slot, index);
}

void ThreadWarp::start(BlockId block) {
  Warp::start(block);
  runnable_ = id_.lanes;
  finished_ = unread_ = 0;
  cardStacks_ = {};
}

void ThreadWarp::takeResults(const ptx::Segment& /*segment*/, LaneMask lanes) { runnable_ |= lanes; }

void ThreadWarp::endLanes(LaneMask lanes) {
  for (const unsigned lane : LanesOf(lanes)) threads_[lane].drop(memory_);
  finished_ |= lanes;
}

void ThreadWarp::enterFunction(uint32_t function, LaneMask lanes) {
  const GridRun& run = worker_->run();
  if (run.cardFrames.empty() || run.cardFrames[function] == 0) return;
  const LaneMask faulted = lanesWhere(lanes, [&](unsigned lane) {
    const uint64_t bytes = run.cardFrames.front() + (cardStacks_[lane] += run.cardFrames[function]);
    return bytes > run.stackBytes &&
           reportFullStack(*block_, id_.thread(lane), run.launch.plan.functions[function], bytes);
  });
  endLanes(faulted);
  runnable_ &= ~faulted;
  unread_ &= ~faulted;
}

void ThreadWarp::leaveFunction(const Path& path) {
  const std::vector<uint32_t>& frames = worker_->run().cardFrames;
  if (frames.empty()) return;
  for (const unsigned lane : LanesOf(path.lanes)) cardStacks_[lane] -= frames[segments_[path.segment].function];
}

Warp::Step ThreadWarp::follow(Path path, Activity& activity) {
  if (!logs_) logs_ = memory_.takeLogs();
  const Step step = followLogs(path, activity);
  if (unread_ == 0) memory_.giveBack(std::move(logs_));
  return step;
}

Warp::Step ThreadWarp::followLogs(Path path, Activity& activity) {
  while (!paths_.isAtJoin(path)) {
    const ptx::Segment& segment = segments_[path.segment];
    if (!slots_.empty() && !stepTogether(path)) return Step::SetAside;
    if (jit::logEntriesOf(segment) != 0) {
      runLanes(path.lanes & runnable_ & ~unread_);
      // A lane that still has no entries was ended by a fault.
      if (!dropLanes(path, path.lanes & ~unread_)) return Step::SetAside;
    }
    worker_->segmentLog().add({path.segment, path.lanes, path.partedAt, id_.index});
    announceExecution(path);
    reportAccesses(segment, path.lanes);
    if (Follower* follower = Follower::among(worker_->listeners())) {
      const uint32_t firstEntry = segment.addressEntries + segment.valueEntries - segment.probeCount;
      for (uint32_t probe = 0; probe < segment.probeCount; ++probe) {
        std::ranges::copy(entries(path.lanes, firstEntry + probe),
                          operands_->word(jit::firstProbeWordOf(worker_->launch().plan) + probe).begin());
      }
      follower->ended(id_, segment, path.lanes);
    }
    worker_->segmentLog().attended(id_.block);
    const LaneMask taken = readChoices(segment, path.lanes);
    if (isInterrupted(path)) return Step::CutShort;

    // The threads themselves have to get here.
    if (segment.stops() || segment.ending == ptx::Segment::Ending::Exit) runLanes(path.lanes & runnable_);
    if (segment.stops() && !dropLanes(path, path.lanes & finished_)) return Step::SetAside;
    if (const Step step = end(path, segment, taken, activity); step != Step::GoesOn) return step;
    if (waitsForOthers(path)) return Step::SetAside;
  }
  paths_.waitAtJoin(path);
  return Step::SetAside;
}

bool ThreadWarp::stepTogether(Path& path) {
  using jit::ThreadState;
  const auto stoppedAt = [&](uint32_t stop) {
    return lanesWhere(path.lanes & ~finished_, [&](unsigned lane) {
      return threads_[lane].context != nullptr && threads_[lane].state.stop == stop;
    });
  };
  // Threads that are new, or go on from a stop, first have to get to the segment.
  runLanes(path.lanes & runnable_ & ~stoppedAt(ThreadState::kRunnable));
  for (LaneMask due = path.lanes & runnable_; due != 0; runnable_ |= due) {
    runLanes(due);
    due = stoppedAt(ThreadState::kAmidSegment);
  }

  Stepping::Slots slots{};
  forEachLane(id_.lanes, [&](unsigned lane) { slots[lane] = threads_[lane].state.slots; });
  LaneMask ended =
      lanesWhere(path.lanes & finished_, [&](unsigned lane) { return slots[lane][jit::ValueSlots::kFault] != 0; });
  if (!memory_.stepping->stepped(*this, {id_, segments_[path.segment], path.lanes, path.partedAt}, ended, slots))
    ended = path.lanes;
  endLanes(ended);
  unread_ &= ~ended;
  return dropLanes(path, ended);
}

void ThreadWarp::runLanes(LaneMask lanes) {
  LaneOrder order(lanes);
  if (slots_.empty()) block_->shuffler.shuffle(order.lanes());
  for (const unsigned lane : order.lanes()) {
    FiberThread& thread = threads_[lane];
    uint64_t* const log = (*logs_)[lane].data();
    thread.resume(memory_, log);
    nextEntries_[lane] = log;
    if (thread.state.log != log) unread_ |= laneBit(lane);
    if (thread.state.stop != jit::ThreadState::kRunnable) runnable_ &= ~laneBit(lane);
    if (thread.state.stop == jit::ThreadState::kFinished) finished_ |= laneBit(lane);
  }
}

jit::Row<uint64_t> ThreadWarp::entries(LaneMask lanes, uint32_t entry) const {
  jit::Row<uint64_t> row{};
  forEachLane(lanes, [&](unsigned lane) { row[lane] = nextEntries_[lane][entry]; });
  return row;
}

void ThreadWarp::reportAccesses(const ptx::Segment& segment, LaneMask lanes) const {
  const Listeners& listeners = worker_->listeners();
  if (listeners.accesses.empty() && listeners.accessTotals.empty()) return;
  for (const ptx::Site& site : worker_->launch().plan.sitesOf(segment)) {
    const jit::Row<uint64_t> bases = entries(lanes, site.logEntry);
    Access access{id_, site, site.space, lanes, bases.data()};
    if (block_->hasSkippedAccesses) {
      access.lanes = lanesWhere(lanes, [&](unsigned lane) {
        return isLocal(site, access.address(lane)) ||
               resolveAccess(threadAt(lane), site, access.address(lane)) != nullptr;
      });
    }
    jit::Row<> values;
    if (site.valueEntry != ptx::kNone) {
      std::ranges::copy(entries(lanes, segment.addressEntries + site.valueEntry), values.begin());
      access.values = values.data();
    }
    listeners.announce(access);
    if (Follower* follower = Follower::among(listeners)) follower->saw(access);
  }
}

LaneMask ThreadWarp::readChoices(const ptx::Segment& segment, LaneMask lanes) {
  const uint32_t count = jit::logEntriesOf(segment);
  if (count == 0) return 0;
  LaneMask taken = 0;
  for (const unsigned lane : LanesOf(lanes)) {
    if (segment.chooses()) {
      const auto choice = static_cast<uint32_t>(nextEntries_[lane][count - 1]);
      operands_->predicates[lane] = choice;
      taken |= (choice & 1) << lane;
    }
    nextEntries_[lane] += count;
    if (nextEntries_[lane] == threads_[lane].state.log) unread_ &= ~laneBit(lane);
  }
  return taken;
}

}  // namespace warpscope
