#include "sim/gpu.hpp"

#include <sched.h>

#include <algorithm>

#include "sim/analysis/analysis.hpp"
#include "sim/analysis/traces/tracer.hpp"
#include "sim/base/debugger.hpp"
#include "sim/device/occupancy.hpp"
#include "sim/exec/crew.hpp"
#include "sim/exec/device_library.hpp"
#include "sim/exec/watchdog.hpp"
#include "sim/exec/worker.hpp"
#include "sim/kernel_code.hpp"
#include "sim/launch_findings.hpp"
#include "sim/register_use.hpp"
#include "sim/timing/stopwatch.hpp"

namespace warpscope {
namespace {

/// Waking other host threads takes longer than a launch of fewer threads does, unless they loop.
constexpr uint64_t kThreadsWorthSharing = 4096;
constexpr size_t kWorkspaceBytes = 64;

unsigned availableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

/// What the executor itself found, over all host threads.
struct GridResults {
  FindingTally findings;
  std::vector<WarpPosition> positions;
};

/// The threads that work on a launch. A launch that has stalled keeps them, so the next needs others.
/// It fills whole pages, which the system can always read: a page of the heap may be guarded for a buffer in it.
struct alignas(4096) Team {
  Team(const GpuOptions& options, bool debugged)
      // A debugger is easier to follow with one host thread.
      : crew((options.jobs != 0 ? options.jobs
              : debugged        ? 1
                                : availableCores()) -
             1),
        watchdog(options.timeout, options.onProgress) {}

  Crew crew;
  Watchdog watchdog;
};

/// Lets one launch run at a time. Unlike a mutex, any of that launch's threads may give it up.
class LaunchLock {
 public:
  void lock() {
    while (isHeld_.exchange(true)) isHeld_.wait(true);
  }
  void unlock() {
    isHeld_ = false;
    isHeld_.notify_one();
  }

 private:
  std::atomic<bool> isHeld_ = false;
};

/// Set while this host thread runs blocks. A launch from there is a kernel's own, and stays on this thread.
thread_local bool insideLaunch = false;

}  // namespace

struct Gpu::State {
  DeviceProfile profile;
  GpuOptions options;
  Memory& memory;
  ReportBuilder& report;

  Limits limits;
  DeviceHeap heap{memory, limits.heap};
  SystemCalls systemCalls = standardSystemCalls(memory, heap);
  bool debugged = isBeingDebugged();

  LaunchLock launchLock;
  std::mutex codeMutex, workerMutex;
  std::vector<std::unique_ptr<Team>> spareTeams;
  std::vector<std::unique_ptr<WorkerMemory>> spareMemory;
  std::atomic<GridRun*> running = nullptr;
  uint64_t launches = 0;
  double elapsedSeconds = 0;
  timing::L2Contents l2;

  void compile(Kernel::Code& code) {
    const std::lock_guard lock(codeMutex);
    if (code.executable) return;
    for (const std::string& file : code.loaded->libraryFiles) report.addLibraryFile(file);
    const bool counts = options.analysis != AnalysisLevel::Off || timing::readsClock(code.plan);
    const jit::CompileOptions how{options.analysis == AnalysisLevel::All, counts, debugged, options.codeCache};
    code.executable = std::make_unique<Executable>(code.plan, options.executor, how);
    if (counts) code.costs = timing::costSegments(code.plan, profile);
  }

  /// Gives the report the kernel's PTX, and starts its traces, as far as the options ask for either.
  std::unique_ptr<Analysis> listAndTrace(const Launch& launch, const Kernel& kernel) {
    Kernel::Code& code = *kernel.code;
    if (!options.listsCode) return nullptr;
    if (const std::lock_guard lock(codeMutex); !code.map)
      code.map = listCode(code.plan, {kernel.name, kernel.file}, report);
    if (!options.traces || options.analysis == AnalysisLevel::Off) return nullptr;
    return traceWarps(launch, *code.map, report.historyOf(code.map->listing), *options.traces);
  }

  jit::BlockContext contextOf(const Launch& launch) {
    return {.ntid = launch.block,
            .nctaid = launch.grid,
            .nsmid = profile.smCount,
            .nwarpid = profile.maxWarpsPerSm,
            .dynamicSharedBytes = launch.dynamicSharedBytes,
            .totalSharedBytes = launch.sharedBytes(),
            .gridid = ++launches,
            .globalRegions = memory.regions(),
            .parameters = launch.parameters.data(),
            .variables = launch.variables.data()};
  }

  /// One host thread's part in `run`.
  void work(GridRun& run, std::span<const std::unique_ptr<Analysis>> analyses, GridResults& results) {
    std::unique_lock lock(workerMutex);
    if (spareMemory.empty()) spareMemory.push_back(std::make_unique<WorkerMemory>());
    std::unique_ptr<WorkerMemory> workerMemory = std::move(spareMemory.back());
    spareMemory.pop_back();
    std::vector<Listener*> listeners;
    for (const std::unique_ptr<Analysis>& analysis : analyses) listeners.push_back(&analysis->addListener());
    lock.unlock();

    Worker worker(run, *workerMemory, listeners);
    const bool wasInside = std::exchange(insideLaunch, true);
    worker.runBlocks();
    insideLaunch = wasInside;

    lock.lock();
    results.findings.merge(worker.findings);
    results.positions.insert(results.positions.end(), worker.positions.begin(), worker.positions.end());
    spareMemory.push_back(std::move(workerMemory));
  }

  /// Other launches may run while the caller hears of a stall.
  LaunchHooks hooksOf(const LaunchRequest& request) {
    LaunchHooks hooks = request.hooks;
    if (!hooks.stalled) return hooks;
    hooks.stalled = [this, &request](Stall stall) {
      GridRun* const run = running.exchange(nullptr);
      launchLock.unlock();
      const bool goesOn = request.hooks.stalled(stall);
      launchLock.lock();
      running = run;
      return goesOn;
    };
    return hooks;
  }

  LaunchResults execute(GridRun& run, const timing::Circumstances& circumstances, std::unique_ptr<Analysis> tracer,
                        LaunchFindings& found) {
    const Launch& launch = run.launch;
    auto analyses = startAnalyses(launch, options.analysis);
    if (!circumstances.costs.empty()) analyses.push_back(timing::startStopwatch(launch, circumstances));
    if (tracer) analyses.push_back(std::move(tracer));
    if (auto callers = run.hooks.observe ? run.hooks.observe(launch) : nullptr) analyses.push_back(std::move(callers));
    GridResults grid;
    const std::function<void()> share = [&] { work(run, analyses, grid); };
    GridRun* const parent = running.exchange(&run);
    if (insideLaunch) {
      share();
    } else {
      const bool isLong = launch.grid.count() * launch.threadsPerBlock() >= kThreadsWorthSharing ||
                          std::ranges::any_of(launch.plan.segments, &ptx::Segment::jumpsBack);
      if (spareTeams.empty()) spareTeams.push_back(std::make_unique<Team>(options, debugged));
      std::unique_ptr<Team> team = std::move(spareTeams.back());
      spareTeams.pop_back();
      team->watchdog.watch(run);
      team->crew.share(share, isLong ? launch.grid.count() - 1 : 0);
      team->watchdog.stopWatching();
      spareTeams.push_back(std::move(team));
    }
    running = parent;

    found = {.ofExecutor = grid.findings.findings(),
             .afterFault = grid.findings.findings(true),
             .cutShort = run.fault != LaunchFault::None || run.cancelled};
    if (run.cancelled) {
      // The threads may only be waiting for one that a fault has ended.
      const bool afterFault = run.cancellation == GridRun::Cancellation::Deadlock && run.fault != LaunchFault::None;
      (afterFault ? found.afterFault : found.ofExecutor)
          .push_back(describeCancellation(run, std::move(grid.positions), options.timeout.count()));
      run.noteFault(LaunchFault::Hang);
    }
    LaunchResults results;
    for (const std::unique_ptr<Analysis>& analysis : analyses) analysis->finish(results);
    found.ofChecks = std::move(results.findings);
    return results;
  }
};

Gpu::Gpu(DeviceProfile profile, GpuOptions options, Memory& memory, ReportBuilder& report)
    : state_(new State{std::move(profile), std::move(options), memory, report}) {}

Gpu::~Gpu() = default;

const DeviceProfile& Gpu::profile() const { return state_->profile; }

Gpu::Limits& Gpu::limits() { return state_->limits; }

DeviceHeap& Gpu::heap() { return state_->heap; }

void Gpu::reset() {
  state_->heap.releaseAll();
  state_->limits = {};
}

std::unique_ptr<Module> Gpu::loadModule(const ModuleSource& source) {
  return std::make_unique<Module>(source, state_->memory);
}

void Gpu::addSystemCall(std::string name, std::function<void(SystemCall&)> handler) {
  state_->systemCalls[std::move(name)] = std::move(handler);
}

void Gpu::interrupt() noexcept {
  if (GridRun* run = state_->running) run->cancel(GridRun::Cancellation::Interrupt);
}

BlockResources Gpu::resources(const Kernel& kernel, uint32_t threads, uint32_t dynamicSharedBytes) {
  const std::lock_guard lock(state_->codeMutex);
  const DeviceProfile& device = state_->profile;
  Kernel::Code& code = *kernel.code;
  if (!code.resources) {
    const std::string& text = code.loaded->program.units[code.plan.functions.front().source->unit].text;
    const auto& count = state_->options.countRegisters;
    const std::optional<RegisterUse> counted = count ? count(text, kernel.symbol) : std::nullopt;
    const RegisterUse use = counted ? *counted : estimateRegisterUse(code.plan, device);
    code.resources = {
        .registersPerThread = use.registers, .registersEstimated = !counted, .spilledBytes = use.spilledBytes};
  }
  BlockResources block = *code.resources;
  block.threads = threads;
  block.sharedBytes = kernel.staticSharedBytes + dynamicSharedBytes;
  // A guess must not be the reason that a launch fails.
  if (block.registersEstimated)
    block.registersPerThread = std::min(block.registersPerThread, registersThatFit(threads, 1, device));
  return block;
}

LaunchOutcome Gpu::launch(const Kernel& kernel, const LaunchRequest& request) {
  State& gpu = *state_;
  std::unique_lock lock(gpu.launchLock, std::defer_lock);
  if (!insideLaunch) lock.lock();
  Kernel::Code& code = *kernel.code;
  gpu.compile(code);

  const BlockResources block = resources(kernel, request.block.count(), request.dynamicSharedBytes);
  const ModuleTraits& traits = code.loaded->traits;
  LaunchReport report{.kernel = kernel.name,
                      .grid = request.grid,
                      .block = request.block,
                      .occupancy = computeOccupancy(gpu.profile, block, request.grid.count()),
                      .kernelFile = kernel.file,
                      .language = traits.language,
                      .standIn = traits.standIn};

  std::vector<std::byte> parameters(request.parameters.begin(), request.parameters.end());
  parameters.resize(kernel.parameterBytes + jit::kParameterPadding);
  const Memory::Handle workspace =
      request.cooperative ? gpu.memory.allocate(kWorkspaceBytes, MemoryKind::Variable) : nullptr;
  const Launch launch{code.plan,
                      kernel.name,
                      request.grid,
                      request.block,
                      request.dynamicSharedBytes,
                      parameters,
                      gpu.memory,
                      gpu.options.locateHostSite,
                      code.loaded->variables,
                      workspace ? workspace->base : 0,
                      {traits.language}};
  GridRun run{.launch = launch,
              .code = *code.executable,
              .context = gpu.contextOf(launch),
              .systemCalls = gpu.systemCalls,
              .hooks = gpu.hooksOf(request),
              .seed = gpu.options.seed,
              .mostResident = std::max<uint64_t>(report.occupancy.blocksPerWave(), 1),

              .startSeconds = gpu.elapsedSeconds,
              .clockHz = gpu.profile.clockHz};
  run.context.workspace = launch.workspace;

  LaunchFindings found;
  LaunchResults results =
      gpu.execute(run, {gpu.profile, report.occupancy, code.costs, gpu.l2}, gpu.listAndTrace(launch, kernel), found);
  if (workspace) gpu.memory.release(workspace->base);

  for (auto& [where, line] : results.lines) {
    report.counters += line.counters;
    report.lines.push_back(std::move(line));
  }
  const double seconds = results.time ? results.time->total() : gpu.profile.timing->launchSeconds;
  if (gpu.options.analysis != AnalysisLevel::Off) {
    report.estimatedSeconds = seconds;
    report.time = results.time;
  }
  gpu.elapsedSeconds += seconds;
  report.cutShort = found.cutShort;
  gpu.report.addLaunch(report);
  if (code.map) gpu.report.addTraces(code.map->listing, std::move(results.traces));
  const auto& locate = gpu.options.locateHostSite;
  reportFindings(
      std::move(found), kernel, [&] { return locate ? locate(request.site) : SourceLocation(); }, gpu.report);
  return {run.fault, seconds};
}

}  // namespace warpscope
