#include "sim/exec/warps/vector_warp.hpp"

#include <cstring>
#include <new>

#include "sim/exec/follower.hpp"
#include "sim/exec/thread_failures.hpp"
#include "sim/exec/worker.hpp"

namespace warpscope {
namespace {

using jit::WarpEntries;
using jit::WarpState;

void failLane(WarpState* state, uint32_t lane, jit::Failure failure, uint32_t segment, uint32_t position) {
  auto& port = *static_cast<WarpPort*>(state->executor);
  const jit::Thread thread = port.warp->threadAt(lane);
  Worker& worker = Block::of(thread).worker();
  reportFailure(thread, failure, worker.launch().plan.segments[segment].instructions[position]);
  state->running.lanes &= ~laneBit(lane);
  port.faulted |= laneBit(lane);
  worker.segmentLog().askForAttention();
}

void checkDefined(WarpState* state, const uint32_t* undefinedSince, uint32_t site) {
  const Warp& warp = *static_cast<WarpPort*>(state->executor)->warp;
  for (const unsigned lane : LanesOf(state->running.lanes)) {
    if (undefinedSince[lane] != 0) reportUndefinedUse(warp.threadAt(lane), undefinedSince[lane], site);
  }
}

void moveInFrame(WarpState* state, uint32_t depth, uint32_t bytes, std::byte* row, uint32_t stores) {
  const Warp& warp = *static_cast<WarpPort*>(state->executor)->warp;
  for (const unsigned lane : LanesOf(state->running.lanes)) {
    const jit::Thread thread = warp.threadAt(lane);
    std::byte *const inFrame = thread.local + thread.localBytesInUse - depth, *const inRow = row + size_t{lane} * bytes;
    std::memcpy(stores != 0 ? inFrame : inRow, stores != 0 ? inRow : inFrame, bytes);
  }
}

}  // namespace

VectorWarp::VectorWarp(Block& block, uint32_t index)
    : Warp(block, index),
      program_(*worker_->run().code.forWarps),
      code_(*program_.code),
      workspace_(&worker_->workspace()),
      log_(worker_->segmentLog()),
      memory_(code_.warpBytes + size_t{program_.laneStride} * kWarpSize),
      state_(new(memory_.data()) WarpState{.block = &block,
                                           .index = index,
                                           .executor = &port_,
                                           .slots = worker_->accessUnit().predictionsOf(index),
                                           .lastSteps = worker_->accessUnit().lastStepsOf(index)}),
      port_{&worker_->accessUnit(),
            this,
            worker_->accessUnit().predictionsOf(index),
            {nullptr, block.shared, memory_.data() + code_.warpBytes}},
      sequels_(program_.sequels.data()) {
  // A listener that follows each step also looks at the paths.
  mayKeepTogether_ = worker_->listeners().controlFlow.empty();
  operands_ = reinterpret_cast<jit::Operands*>(state_ + 1);
  Dim3 position = block.ntid.positionOf(id_.thread(0));
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    state_->tid[0][lane] = position.x;
    state_->tid[1][lane] = position.y;
    state_->tid[2][lane] = position.z;
    state_->laneNumbers[lane] = lane;
    if (++position.x < block.ntid.x) continue;
    position = position.y + 1 < block.ntid.y ? Dim3{0, position.y + 1, position.z} : Dim3{0, 0, position.z + 1};
  }
  localBytesInUse_.fill(worker_->launch().plan.functions.front().frameBytes);
  runFor(kAllLanes, code_.entries.setUp());
}

jit::Thread VectorWarp::threadAt(unsigned lane) const {
  return {block_, id_.thread(lane), localBytesInUse_[lane],
          port_.windows[Pattern::kLocal] + size_t{lane} * program_.laneStride};
}

void VectorWarp::startAfresh(BlockId block) {
  Warp::start(block);
  hasStayedTogether_ = isTogether_;
  // A lane that exits from within a call leaves that call's frame behind.
  if (code_.entries.functions > 1) localBytesInUse_.fill(worker_->launch().plan.functions.front().frameBytes);
  setRunning(together_, ptx::kNone);
}

WARPSCOPE_INLINE uint32_t VectorWarp::runPath(const Path& path, uint32_t pauseAt) {
  setRunning(path, pauseAt);
  uint32_t outcome = runFrom(entryOf(path.segment));
  while (outcome < WarpEntries::kEnded && outcome >= code_.entries.segments) outcome = runFrom(outcome);
  return outcome;
}

bool VectorWarp::run(Activity& activity) {
  if (!hasStayedTogether_) {
    if (!isTogether_) return Warp::run(activity);
    setRunning(together_, ptx::kNone);
  }
  const uint32_t outcome = runFrom(entryOf(together_.segment));
  const bool isUsual = outcome >= WarpEntries::kEnded && workspace_->next < workspace_->limit;
  return (isUsual && rests(outcome - WarpEntries::kEnded, activity)) || runOn(outcome, activity);
}

[[gnu::noinline]] bool VectorWarp::runOn(uint32_t outcome, Activity& activity) {
  using Ending = ptx::Segment::Ending;
  for (;;) {
    while (outcome < WarpEntries::kEnded) outcome = runFrom(outcome);
    const ptx::Segment& segment = segments_[outcome - WarpEntries::kEnded];
    const bool branches = segment.ending == Ending::Branch;
    const bool goesToNext = segment.ending == Ending::Continue || (branches && state_->taken == 0);
    const bool jumps = branches && state_->taken == live_;
    const WarpProgram::Sequel sequel = sequels_[segment.index];
    const bool mayRest = sequel == WarpProgram::Sequel::WaitsAtBarrier || sequel == WarpProgram::Sequel::Exits;
    if (sequel == WarpProgram::Sequel::MaySkip && !goesToNext && !jumps && !log_.needsAttention() &&
        !worker_->run().seed) {
      const Path side = sideOf(segment);
      outcome = runSide(segment, side);
      if (outcome != WarpEntries::startOf(segment.join)) return runSideApart(segment, side, outcome, activity);
      setRunning(together_, ptx::kNone);
      continue;
    }
    // `runApart` attends to the segment itself, and a `Follower` must hear of it only once.
    if (!goesToNext && !jumps && !mayRest) return runApart(outcome, activity);
    if (log_.needsAttention()) {
      if (port_.faulted != 0 || worker_->cancelled()) return runApart(outcome, activity);
      port_.unit->announce(port_, segment);
      if (Follower* follower = Follower::among(worker_->listeners())) follower->ended(id_, segment, live_);
      log_.attended(id_.block);
    }
    if (rests(segment.index, activity)) return true;
    outcome = WarpEntries::startOf(goesToNext ? segment.next : segment.targets.front());
  }
}

inline Path VectorWarp::sideOf(const ptx::Segment& branch) const {
  return branch.next == branch.join ? Path{branch.targets.front(), state_->taken, ptx::kNone, branch.index}
                                    : Path{branch.next, live_ & ~state_->taken, ptx::kNone, branch.index};
}

inline uint32_t VectorWarp::runSide(const ptx::Segment& branch, const Path& side) {
  for (Listener* listener : worker_->listeners().divergence)
    listener->diverged({id_, branch, live_, together_.partedAt}, state_->taken);
  setRunning(side, branch.join);
  uint32_t outcome = WarpEntries::startOf(side.segment);
  while (outcome < WarpEntries::kEnded && outcome != WarpEntries::startOf(branch.join)) outcome = runFrom(outcome);
  return outcome;
}

bool VectorWarp::runApart(uint32_t outcome, Activity& activity) {
  paths_.clear();
  return goOnApart(together_, outcome, activity);
}

bool VectorWarp::runSideApart(const ptx::Segment& branch, Path side, uint32_t outcome, Activity& activity) {
  paths_.clear();
  Path all{branch.index, live_, ptx::kNone, together_.partedAt};
  paths_.part(all, branch.join);
  paths_.waitAtJoin({branch.join, live_ & ~side.lanes, all.join, all.partedAt});
  side.join = all.join;
  return goOnApart(side, outcome, activity);
}

inline bool VectorWarp::goOnApart(Path path, uint32_t outcome, Activity& activity) {
  const LaneMask liveBefore = live_;
  isTogether_ = hasStayedTogether_ = false;
  const Step step = goOn(path, outcome, activity);
  activity.progressed |= live_ != liveBefore;
  if (step == Step::GoesOn) paths_.put(path);
  return step != Step::CutShort && runPaths(activity);
}

Warp::Step VectorWarp::follow(Path path, Activity& activity) {
  while (!paths_.isAtJoin(path)) {
    const uint32_t outcome = runPath(path, paths_.hasReady() ? WarpState::kEveryMeeting : paths_.segmentOfJoin(path));
    if (const Step step = goOn(path, outcome, activity); step != Step::GoesOn) return step;
    if (waitsForOthers(path)) return Step::SetAside;
  }
  paths_.waitAtJoin(path);
  return Step::SetAside;
}

WARPSCOPE_INLINE Warp::Step VectorWarp::goOn(Path& path, uint32_t outcome, Activity& activity) {
  path.segment = outcome % WarpEntries::kEnded;
  if (outcome < WarpEntries::kEnded) return Step::GoesOn;
  const ptx::Segment& segment = segments_[path.segment];
  if (log_.needsAttention()) {
    if (const Step step = attend(path); step != Step::GoesOn) return step;
  }
  if (segment.ending == ptx::Segment::Ending::Exit && segment.last().opcode != ptx::Opcode::Ret) reportTraps(path);
  return end(path, segment, state_->taken, activity);
}

Warp::Step VectorWarp::attend(Path& path) {
  const bool anyLeft = dropLanes(path, port_.faulted);
  if (anyLeft) announceExecution(path);
  if (!anyLeft && !worker_->listeners().controlFlowTotals.empty()) log_.dropLast();
  port_.unit->announce(port_, segments_[path.segment]);
  if (Follower* follower = Follower::among(worker_->listeners()))
    follower->ended(id_, segments_[path.segment], anyLeft ? path.lanes : 0);
  port_.faulted = 0;
  log_.attended(id_.block);
  return !anyLeft ? Step::SetAside : isInterrupted(path) ? Step::CutShort : Step::GoesOn;
}

void VectorWarp::reportTraps(const Path& path) const {
  const ptx::Instruction& last = segments_[path.segment].last();
  if (last.opcode == ptx::Opcode::Exit) return;
  for (const unsigned lane : LanesOf(path.lanes)) reportFailure(threadAt(lane), jit::Failure::Trap, last);
}

void VectorWarp::runFor(LaneMask lanes, uint32_t entry) {
  if (!code_.has(entry)) return;
  state_->running.lanes = lanes;
  runFrom(entry);
}

void VectorWarp::takeResults(const ptx::Segment& segment, LaneMask lanes) {
  if (!segment.endsAtPlainBarrier) runFor(lanes, code_.entries.resultsOf(segment.index));
}

void VectorWarp::enterFunction(uint32_t function, LaneMask lanes) {
  const uint32_t frameBytes = worker_->launch().plan.functions[function].frameBytes;
  if (frameBytes != 0) forEachLane(lanes, [&](unsigned lane) { localBytesInUse_[lane] += frameBytes; });
  runFor(lanes, code_.entries.prologueOf(function));
}

void VectorWarp::leaveFunction(const Path& path) {
  const uint32_t frameBytes = worker_->launch().plan.functions[segments_[path.segment].function].frameBytes;
  if (frameBytes != 0) forEachLane(path.lanes, [&](unsigned lane) { localBytesInUse_[lane] -= frameBytes; });
  // A call ends the segment before the one that it returns to.
  runFor(path.lanes, code_.entries.resultsOf(paths_.segmentAfterCall(path) - 1));
}

jit::WarpServices warpServices(bool counts) { return {counts, failLane, checkDefined, moveInFrame}; }

}  // namespace warpscope
