#include "sim/gpu.hpp"

#include <algorithm>

#include "sim/analysis/effects/write_marker.hpp"
#include "sim/base/debugger.hpp"
#include "sim/device/occupancy.hpp"
#include "sim/exec/device_library.hpp"
#include "sim/grid_runner.hpp"
#include "sim/jit/warps/abi.hpp"
#include "sim/kernel_code.hpp"
#include "sim/launch_inspection.hpp"
#include "sim/launch_reuse.hpp"
#include "sim/register_use.hpp"
#include "sim/timing/stopwatch.hpp"

namespace warpscope {
namespace {

constexpr size_t kWorkspaceBytes = 64;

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

  GridRunner runner{options, debugged};
  std::mutex codeMutex;
  uint64_t launches = 0;
  double elapsedSeconds = 0;
  timing::L2Contents l2;
  LaunchHistory history;
  Inspections inspections;

  /// The kernel's code for blocks of that shape.
  const Executable& compile(const Kernel& kernel, Dim3 block) {
    Kernel::Code& code = *kernel.code;
    const bool mayUseWarps = options.executor != Executor::Threads && !debugged;  // Threads have no strips.
    const bool stripsLieInRows = mayUseWarps && (block.x % jit::kStripLanes == 0 || block.x == block.count());
    const std::lock_guard lock(codeMutex);
    std::unique_ptr<const Executable>& executable = code.executables[stripsLieInRows ? 1 : 0];
    if (executable) return *executable;
    const bool isNew = !code.reuse;
    if (isNew) {
      for (const std::string& file : code.loaded->libraryFiles) report.addLibraryFile(file);
      code.isSelected = options.selector == nullptr || options.selector->mayTake(kernel.name);
      code.reuse.emplace(code.plan);
    }
    const AnalysisLevel level = code.isSelected ? options.analysis : AnalysisLevel::Off;
    const bool counts = level != AnalysisLevel::Off || timing::readsClock(code.plan);
    if (counts && isNew) code.costs = timing::costSegments(code.plan, profile);
    const jit::CompileOptions how{level == AnalysisLevel::All, counts, debugged, stripsLieInRows, options.codeCache};
    return *(executable = std::make_unique<Executable>(code.plan, options.executor, how));
  }

  /// Counts a launch of the kernel, and tells whether it is analysed.
  bool selects(const Kernel::Code& code) const {
    return options.selector == nullptr || (code.isSelected && options.selector->takeNext());
  }

  /// Gives the report the kernel's PTX, if the options ask for that.
  void listCodeOf(const Kernel& kernel) {
    Kernel::Code& code = *kernel.code;
    if (const std::lock_guard lock(codeMutex); options.listsCode && !code.map)
      code.map = listCode(code.plan, {kernel.name, kernel.file}, report);
  }

  /// Empty if the launch is not traced.
  std::optional<TraceHistory> tracesSoFar(const Kernel::Code& code, AnalysisLevel level) const {
    if (!code.map || !options.traces || level == AnalysisLevel::Off) return std::nullopt;
    return report.historyOf(code.map->listing);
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
            .variables = launch.variables.data(),
            .cluster = launch.cluster,
            .isExplicitCluster = launch.isExplicitCluster ? 1U : 0U};
  }

  std::vector<std::unique_ptr<Analysis>> analysesFor(const Launch& launch, const Kernel::Code& code,
                                                     AnalysisLevel level, const Occupancy& occupancy) {
    std::vector<std::unique_ptr<Analysis>> analyses = startAnalyses(launch, level);
    if (level != options.analysis && options.analysis == AnalysisLevel::All) analyses.push_back(markWrites(launch));
    if (level != AnalysisLevel::Off || timing::readsClock(code.plan))
      analyses.push_back(timing::startStopwatch(launch, {profile, occupancy, code.costs, l2}));
    return analyses;
  }

  /// Runs the launch, or gives it the results of one that it repeats, and adds it to the report.
  LaunchOutcome perform(const Kernel& kernel, const Launch& launch, const LaunchRequest& request, LaunchReport entry) {
    const Kernel::Code& code = *kernel.code;
    const AnalysisLevel level = entry.unchecked ? AnalysisLevel::Off : options.analysis;
    GridRun run{.launch = launch,
                .code = compile(kernel, launch.block),
                .context = contextOf(launch),
                .systemCalls = systemCalls,
                .hooks = runner.releasingOnStall(request.hooks),
                .seed = options.seed,
                .mostResident = std::max<uint64_t>(entry.occupancy.blocksPerWave(), 1),
                .startSeconds = elapsedSeconds,
                .clockHz = profile.clockHz,
                .stackBytes = limits.stack};
    run.context.workspace = launch.workspace;
    const std::unique_ptr<Analysis> observer = run.hooks.observe ? run.hooks.observe(launch) : nullptr;
    const bool mayReuse = options.reusesLaunches && options.watcher == nullptr && !debugged && !run.hooks.stalled &&
                          !GridRunner::isInsideLaunch();
    LaunchReuse reuse(mayReuse ? &history : nullptr, {launch, *code.reuse, level, l2, observer.get(), options.traces,
                                                      [&] { return tracesSoFar(code, level); }});

    std::optional<LaunchYield> yield = reuse.repeatEarlier();
    entry.reused = yield.has_value();
    std::optional<LaunchInspection> inspection;
    if (!yield) {
      const auto owned = analysesFor(launch, code, level, entry.occupancy);
      std::vector<Analysis*> analyses(owned.size());
      std::ranges::transform(owned, analyses.begin(), &std::unique_ptr<Analysis>::get);
      if (std::optional<TraceHistory> traces = tracesSoFar(code, level); traces || options.watcher != nullptr)
        inspection.emplace(kernel, run, options, std::move(traces), inspections).addAnalyses(analyses);
      if (observer) analyses.push_back(observer.get());
      if (Analysis* const recorder = reuse.startRecording()) analyses.push_back(recorder);
      yield = runner.run(run, analyses);
    }
    if (code.map) report.addTraces(code.map->listing, yield->results.traces);
    reuse.finishRecording(*yield, run.calledSystem);
    const double seconds = addToReport(kernel, request.site, std::move(entry), std::move(*yield), inspection);
    return {run.fault, seconds};
  }

  /// Gives the launch's time on the card.
  double addToReport(const Kernel& kernel, HostSite site, LaunchReport entry, LaunchYield yield,
                     std::optional<LaunchInspection>& inspection) {
    for (auto& [where, line] : yield.results.lines) {
      entry.counters += line.counters;
      entry.lines.push_back(std::move(line));
    }
    const double seconds = yield.results.time ? yield.results.time->total() : profile.timing->launchSeconds;
    if (options.analysis != AnalysisLevel::Off && !entry.unchecked) {
      entry.estimatedSeconds = seconds;
      entry.time = yield.results.time;
    }
    elapsedSeconds += seconds;
    entry.cutShort = yield.findings.cutShort;
    report.addLaunch(entry);
    const auto& locate = options.locateHostSite;
    const auto inspect = [&](std::span<Finding> findings) {
      if (inspection)
        inspection->conclude(findings, entry.counters.warpInstructions, report);
      else
        for (Finding& finding : findings) finding.witnesses.clear();
    };
    reportFindings(
        std::move(yield.findings), kernel, [&] { return locate ? locate(site) : SourceLocation(); }, inspect, report);
    return seconds;
  }
};

Gpu::Gpu(DeviceProfile profile, GpuOptions options, Memory& memory, ReportBuilder& report)
    : state_(new State{std::move(profile), std::move(options), memory, report}) {}

Gpu::~Gpu() = default;

const DeviceProfile& Gpu::profile() const { return state_->profile; }

Gpu::Limits& Gpu::limits() { return state_->limits; }

double Gpu::estimatedSeconds() const {
  return state_->options.analysis == AnalysisLevel::Off ? 0 : state_->elapsedSeconds;
}

void Gpu::emptyCache() { state_->l2.clear(); }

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

void Gpu::interrupt() noexcept { state_->runner.interrupt(); }

BlockResources Gpu::resources(const Kernel& kernel, uint32_t threads, uint32_t dynamicSharedBytes) {
  const std::lock_guard lock(state_->codeMutex);
  const DeviceProfile& device = state_->profile;
  Kernel::Code& code = *kernel.code;
  if (!code.resources) {
    const std::string& text = code.loaded->program.units[code.plan.functions.front().source->unit].text;
    const auto& count = state_->options.countRegisters;
    const std::optional<RegisterUse> counted = count ? count(text, kernel.symbol) : std::nullopt;
    const RegisterUse use = counted ? *counted : estimateRegisterUse(code.plan, device);
    code.resources = {.registersPerThread = use.registers,
                      .registersEstimated = !counted,
                      .spilledBytes = use.spilledBytes,
                      .spillsPerInstruction = spillsPerInstruction(use, code.plan)};
  }
  BlockResources block = *code.resources;
  block.threads = threads;
  block.frameBytes = kernel.localBytes;
  block.sharedBytes = kernel.staticSharedBytes + dynamicSharedBytes;
  // A guess must not be the reason that a launch fails.
  if (block.registersEstimated)
    block.registersPerThread = std::min(block.registersPerThread, registersThatFit(threads, 1, device));
  return block;
}

LaunchOutcome Gpu::launch(const Kernel& kernel, const LaunchRequest& request) {
  State& gpu = *state_;
  std::unique_lock lock(gpu.runner, std::defer_lock);
  if (!GridRunner::isInsideLaunch()) lock.lock();
  gpu.memory.noteHostWrites();
  const Kernel::Code& code = *kernel.code;
  const Executable& executable = gpu.compile(kernel, request.block);
  gpu.listCodeOf(kernel);

  const BlockResources block = resources(kernel, request.block.count(), request.dynamicSharedBytes);
  const ModuleTraits& traits = code.loaded->traits;
  LaunchReport report{.kernel = kernel.name,
                      .grid = request.grid,
                      .block = request.block,
                      .occupancy = computeOccupancy(gpu.profile, block, request.grid.count()),
                      .kernelFile = kernel.file,
                      .language = traits.language,
                      .standIn = traits.standIn,
                      .executor = executable.forWarps ? Executor::Warps : Executor::Threads,
                      .executorReason = executable.reason,
                      .unchecked = !gpu.selects(code)};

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
                      {traits.language},
                      request.cluster.value_or(Dim3{}),
                      request.cluster.has_value(),
                      request.wantsWideBanks && gpu.profile.memoryRules == MemoryRules::Kepler
                          ? MemoryRules::KeplerWide
                          : gpu.profile.memoryRules};
  const LaunchOutcome outcome = gpu.perform(kernel, launch, request, std::move(report));
  if (workspace) gpu.memory.release(workspace->base);
  return outcome;
}

}  // namespace warpscope
