#include "sim/analysis/values/replay.hpp"

#include <algorithm>
#include <deque>

#include "sim/exec/site_targets.hpp"
#include "sim/exec/threads/fiber_thread.hpp"
#include "sim/exec/worker.hpp"
#include "sim/jit/threads/compiler.hpp"

namespace warpscope {
namespace {

// A step of a followed warp takes as long as some hundred instructions of any other. So beyond a fixed allowance, a
// replay gets steps in proportion to the launch. Looking for a bug or a watched write is worth more of them than a
// trace.
constexpr uint64_t kStepsForTraces = 1 << 15, kLeastStepsOfTrace = 1 << 12, kInstructionsPerStepOfTraces = 2048;
constexpr uint64_t kStepsForSearch = 1 << 19, kInstructionsPerStepOfSearch = 64;
/// For the warps that are not followed, in a launch that never ended.
constexpr uint64_t kSegmentsOfEndlessLaunch = 1 << 24;
/// Waiting blocks are given up when each has had so many turns in which nothing moved.
constexpr size_t kIdleTurnsOfReplay = 4;

bool readsWhatOthersOrder(const ptx::Site& site) {
  return site.ordered && site.role != ptx::Role::Store && (site.usedElements != 0 || site.mayWait);
}

Block::Status advanceInTurn(Worker& worker, Block& block, Activity& activity) {
  for (;;) {
    block.takeTurn();
    const Block::Status status = worker.advance(block, activity);
    if (status != Block::Status::LeavesTurn && status != Block::Status::NeedsTurn) return status;
  }
}

}  // namespace

bool Replay::isPossible(const ptx::KernelPlan& plan) {
  const auto hasEffect = [&](const ptx::Segment& segment) {
    if (segment.ending == ptx::Segment::Ending::Clock) return true;
    if (segment.ending == ptx::Segment::Ending::SystemCall) {
      const std::string& callee = plan.program->functions[segment.last().operands[1].index].symbol;
      if (callee != "vprintf" && callee != "__assertfail") return true;
    }
    // These write to memory that no site names.
    return std::ranges::any_of(segment.instructions, [](const ptx::Instruction& instruction) {
      const std::string_view name = instruction.spelling;
      return name.starts_with("sust") || name.starts_with("sured") || name.find(".tensor") != std::string_view::npos;
    });
  };
  return std::ranges::none_of(plan.segments, hasEffect);
}

Replay::Replay(const Setting& setting) : setting_(setting) {
  const ptx::KernelPlan& plan = setting.names.launch.plan;
  const auto tiesBlocks = [](const ptx::Site& site) { return mayBeGlobal(site) && readsWhatOthersOrder(site); };
  runsEarlierBlocks_ = std::ranges::any_of(plan.sites, tiesBlocks);
  areWarpsIndependent_ = launch().blocksPerCluster() == 1 && std::ranges::none_of(plan.sites, readsWhatOthersOrder) &&
                         std::ranges::count(plan.segments, ptx::Segment::Ending::Barrier, &ptx::Segment::ending) == 0;
}

FollowedWarp& Replay::follow(uint64_t block, uint32_t warp) {
  return warps_
      .try_emplace({launch().clusterOf(block), block, warp}, setting_.names, setting_.map, setting_.launchNumber, block,
                   warp)
      .first->second;
}

FollowedWarp* Replay::find(const WarpId& warp) {
  const auto found = warps_.find({launch().clusterOf(warp.block.index), warp.block.index, warp.index});
  return found == warps_.end() ? nullptr : &found->second;
}

bool Replay::follows(uint64_t cluster) const {
  const auto first = warps_.lower_bound({cluster, 0, 0});
  return first != warps_.end() && std::get<0>(first->first) == cluster;
}

bool Replay::takesWarp(uint32_t slot, uint32_t index) const {
  return warps_.contains({starting_, launch().blockOf(starting_, slot % launch().blocksPerCluster()), index});
}

bool Replay::isNeeded(const FollowedWarp& warp) const {
  return !warp.hasEnded() && ((warp.hasReason() && warp.steps() < stepsOfTrace_) || warp.isAwaited());
}

void Replay::run() {
  if (warps_.empty()) return;
  const ptx::KernelPlan& plan = launch().plan;
  SteppingCode::Version& version = keepsResults_ ? setting_.code.withResults : setting_.code.plain;
  if (!version.slots) {
    version.slots.emplace(plan, setting_.names.variables, keepsResults_);
    version.entry =
        jit::compileForSteps(plan, threadServices(), setting_.cache, setting_.names.variables, *version.slots);
  }
  code = version.entry;
  slots_ = &*version.slots;
  slotCount = slots_->count();

  const uint64_t instructions = setting_.warpInstructions;
  stepsOfTrace_ =
      std::max(kLeastStepsOfTrace, (kStepsForTraces + instructions / kInstructionsPerStepOfTraces) / warps_.size());
  stepsLeft_ = kStepsForSearch + instructions / kInstructionsPerStepOfSearch;
  runBlocks([&](uint64_t /*block*/, const Memory& /*memory*/) {
    return std::ranges::none_of(warps_, [&](const auto& entry) { return isNeeded(entry.second); });
  });
}

std::optional<uint64_t> Replay::findBlock(const std::function<bool(const Memory&)>& holds) const {
  Replay search(setting_);
  search.runEarlierBlocks();
  std::optional<uint64_t> found;
  search.runBlocks([&](uint64_t block, const Memory& memory) {
    if (holds(memory)) found = block;
    return found.has_value();
  });
  return found;
}

void Replay::runBlocks(const std::function<bool(uint64_t, const Memory&)>& finished) {
  const GridRun& original = setting_.original;
  const MemoryBefore::View view = setting_.before.view();
  const Launch again = original.launch.in(*view.memory);
  GridRun run{.launch = again,
              .code = original.code,
              .context = original.context,
              .systemCalls = original.systemCalls,
              .hooks = {.print = [](std::string_view /*text*/) {}},
              .seed = original.seed,
              .mostResident = original.mostResident,
              .startSeconds = original.startSeconds,
              .clockHz = original.clockHz};
  run.context.globalRegions = view.memory->regions();
  run_ = &run;
  segmentsLeft_ = kSegmentsOfEndlessLaunch + (original.cancelled ? 0 : 2 * setting_.warpInstructions);

  const auto memory = std::make_unique<WorkerMemory>();
  memory->threads.stepping = this;
  memory->threads.prepare(again.plan);
  Listener* const listener = this;
  Worker worker(run, *memory, {&listener, 1});
  runsEarlierBlocks_ ? runInOrder(worker, finished) : runFollowedBlocks(worker);
  unfollowed_.clear();
  run_ = nullptr;
}

Block& Replay::startBlock(Worker& worker, uint64_t sequence) {
  starting_ = worker.blockAt(sequence);
  if (!follows(starting_) && !unfollowed_.empty()) {
    worker.retire(*unfollowed_.back());
    unfollowed_.pop_back();
  }
  return worker.startBlock(sequence);
}

void Replay::runFollowedBlocks(Worker& worker) {
  for (auto next = warps_.begin(); next != warps_.end() && stepsLeft_ != 0 && segmentsLeft_ != 0;) {
    const uint64_t cluster = std::get<0>(next->first);
    next = warps_.lower_bound({cluster + 1, 0, 0});
    // A seed shuffles the blocks of each wave.
    uint64_t sequence = run_->seed ? cluster - cluster % run_->mostResidentClusters : cluster;
    while (worker.blockAt(sequence) != cluster) ++sequence;
    Activity activity;
    advanceInTurn(worker, startBlock(worker, sequence), activity);
    run_->cancellation = GridRun::Cancellation::None;
    run_->cancelled = false;
  }
}

void Replay::runInOrder(Worker& worker, const std::function<bool(uint64_t, const Memory&)>& finished) {
  std::deque<Block*> waiting;
  for (uint64_t next = 0, idleTurns = 0;;) {
    const bool startsOne = next < launch().clusterCount() && waiting.size() < run_->mostResidentClusters;
    if (!startsOne && idleTurns >= kIdleTurnsOfReplay * waiting.size()) return;
    Block& block = startsOne ? startBlock(worker, next++) : *waiting.front();
    if (!startsOne) waiting.pop_front();
    Activity activity;
    const Block::Status status = advanceInTurn(worker, block, activity);
    const bool hasMoved =
        startsOne || status == Block::Status::Finished || activity.progressed || activity.passedBarrier;
    idleTurns = hasMoved ? 0 : idleTurns + 1;
    if (worker.cancelled()) return;
    if (status == Block::Status::Waiting) {
      waiting.push_back(&block);
    } else if (!follows(launch().clusterOf(block.id().index))) {
      unfollowed_.push_back(&block);
    }
    if (finished(block.id().index, worker.launch().memory)) return;
  }
}

bool Replay::stepped(const Warp& warp, const Execution& execution, LaneMask faulted, const Slots& slots) {
  FollowedWarp& followed = *find(warp.id());
  if (run_->cancelled) return false;
  followed.step(warp, execution, faulted, *slots_, slots);
  if (--stepsLeft_ == 0) run_->cancel(GridRun::Cancellation::Interrupt);
  if (isNeeded(followed)) return true;
  const uint64_t cluster = launch().clusterOf(followed.block);
  const auto first = runsEarlierBlocks_ ? warps_.begin() : warps_.lower_bound({cluster, 0, 0});
  const auto end = runsEarlierBlocks_ ? warps_.end() : warps_.lower_bound({cluster + 1, 0, 0});
  if (std::none_of(first, end, [&](const auto& entry) { return isNeeded(entry.second); }))
    run_->cancel(GridRun::Cancellation::Interrupt);
  // The listeners have yet to hear of a warp's last segment.
  return followed.hasEnded() || !areWarpsIndependent_ || runsEarlierBlocks_;
}

/// Code that was compiled without counters gives no totals.
unsigned Replay::interests() const { return kAccesses | (setting_.warpInstructions != 0 ? kControlFlowTotals : 0U); }

void Replay::ran(BlockId /*block*/, std::span<const SegmentRun> runs) {
  segmentsLeft_ -= std::min<uint64_t>(segmentsLeft_, runs.size());
  if (segmentsLeft_ == 0) run_->cancel(GridRun::Cancellation::Interrupt);
}

void Replay::diverged(const Execution& execution, LaneMask taken) {
  if (FollowedWarp* warp = find(execution.warp)) warp->diverged(execution, taken);
}

Listener::Attention Replay::accessed(const Access& access) {
  // Followed warps tell of each access, whatever the answer.
  if (FollowedWarp* warp = find(access.warp)) warp->hear(access);
  return Attention::Never;
}

std::vector<WarpTrace> Replay::traces() const {
  std::vector<WarpTrace> traces;
  for (const auto& [key, warp] : warps_) {
    if (std::optional<WarpTrace> trace = warp.trace()) traces.push_back(std::move(*trace));
  }
  return traces;
}

}  // namespace warpscope
