#include "sim/grid_runner.hpp"

#include <algorithm>
#include <utility>

#include "sim/analysis/initialization/unwritten_read.hpp"
#include "sim/base/cores.hpp"
#include "sim/exec/crew.hpp"
#include "sim/exec/watchdog.hpp"
#include "sim/exec/worker.hpp"

namespace warpscope {
namespace {

/// Waking other host threads takes longer than a launch of fewer threads does, unless they loop.
constexpr uint64_t kThreadsWorthSharing = 4096;

thread_local bool insideLaunch = false;

}  // namespace

/// What the executor itself found, over all host threads.
struct GridRunner::GridResults {
  FindingTally findings;
  std::vector<WarpPosition> positions;
};

/// The threads that work on a launch. A launch that has stalled keeps them, so the next needs others.
/// It fills whole pages, which the system can always read: a page of the heap may be guarded for a buffer in it.
struct alignas(4096) GridRunner::Team {
  Team(const GpuOptions& options, unsigned jobs) : crew(jobs - 1), watchdog(options.timeout, options.onProgress) {}

  Crew crew;
  Watchdog watchdog;
};

GridRunner::GridRunner(const GpuOptions& options, bool debugged)
    : options_(options),
      jobs_(options.jobs != 0 ? options.jobs
            : debugged        ? 1
                              : availableCores()) {}

GridRunner::~GridRunner() = default;

bool GridRunner::isInsideLaunch() { return insideLaunch; }

void GridRunner::lock() {
  while (isLocked_.exchange(true)) isLocked_.wait(true);
}

void GridRunner::unlock() {
  isLocked_ = false;
  isLocked_.notify_one();
}

void GridRunner::interrupt() noexcept {
  if (GridRun* run = running_) run->cancel(GridRun::Cancellation::Interrupt);
}

LaunchHooks GridRunner::releasingOnStall(const LaunchHooks& hooks) {
  LaunchHooks releasing = hooks;
  if (!hooks.stalled) return releasing;
  releasing.stalled = [this, &hooks](Stall stall) {
    GridRun* const run = running_.exchange(nullptr);
    unlock();
    const bool goesOn = hooks.stalled(stall);
    lock();
    running_ = run;
    return goesOn;
  };
  return releasing;
}

/// One host thread's part in `run`.
void GridRunner::work(GridRun& run, std::span<Analysis* const> analyses, GridResults& results) {
  std::unique_lock lock(workerMutex_);
  if (spareMemory_.empty()) spareMemory_.push_back(std::make_unique<WorkerMemory>());
  std::unique_ptr<WorkerMemory> workerMemory = std::move(spareMemory_.back());
  spareMemory_.pop_back();
  std::vector<Listener*> listeners;
  listeners.reserve(analyses.size());
  for (Analysis* analysis : analyses) listeners.push_back(&analysis->addListener());
  lock.unlock();

  Worker worker(run, *workerMemory, listeners);
  const bool wasInside = std::exchange(insideLaunch, true);
  worker.runBlocks();
  insideLaunch = wasInside;

  lock.lock();
  results.findings.merge(worker.findings);
  results.positions.insert(results.positions.end(), worker.positions.begin(), worker.positions.end());
  spareMemory_.push_back(std::move(workerMemory));
}

void GridRunner::shareOut(GridRun& run, const std::function<void()>& share) {
  const Launch& launch = run.launch;
  const bool isLong = launch.grid.count() * launch.threadsPerBlock() >= kThreadsWorthSharing ||
                      std::ranges::any_of(launch.plan.segments, &ptx::Segment::jumpsBack);
  if (spareTeams_.empty()) spareTeams_.push_back(std::make_unique<Team>(options_, jobs_));
  std::unique_ptr<Team> team = std::move(spareTeams_.back());
  spareTeams_.pop_back();
  team->watchdog.watch(run);
  team->crew.share(share, isLong ? launch.grid.count() - 1 : 0);
  team->watchdog.stopWatching();
  spareTeams_.push_back(std::move(team));
}

LaunchYield GridRunner::run(GridRun& run, std::span<Analysis* const> analyses) {
  GridResults grid;
  const std::function<void()> share = [&] { work(run, analyses, grid); };
  GridRun* const parent = running_.exchange(&run);
  insideLaunch ? share() : shareOut(run, share);
  running_ = parent;

  LaunchYield yield{.findings = {.ofExecutor = grid.findings.findings(),
                                 .afterFault = grid.findings.findings(true),
                                 .cutShort = run.fault != LaunchFault::None || run.cancelled}};
  if (run.cancelled && run.cancellation != GridRun::Cancellation::ManyFaults) {
    // The threads may only be waiting for one that a fault has ended.
    const bool afterFault = run.cancellation == GridRun::Cancellation::Deadlock && run.fault != LaunchFault::None;
    (afterFault ? yield.findings.afterFault : yield.findings.ofExecutor)
        .push_back(describeCancellation(run, std::move(grid.positions), options_.timeout.count()));
    run.noteFault(LaunchFault::Hang);
  }
  for (Analysis* analysis : analyses) {
    analysis->finish(yield.results);
    if (const auto* source = dynamic_cast<const UnwrittenReadSource*>(analysis))
      yield.findings.unwrittenReads = source->unwrittenReads();
  }
  yield.findings.ofChecks = std::move(yield.results.findings);
  return yield;
}

}  // namespace warpscope
