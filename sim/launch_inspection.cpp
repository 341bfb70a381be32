#include "sim/launch_inspection.hpp"

#include <algorithm>
#include <bit>

#include "sim/analysis/traces/live_recorder.hpp"
#include "sim/analysis/traces/worst_warps.hpp"
#include "sim/analysis/values/finding_spotter.hpp"
#include "sim/analysis/watch/watched_launch.hpp"
#include "sim/base/stable_sort.hpp"
#include "sim/kernel_code.hpp"
#include "sim/report/finding_key.hpp"

namespace warpscope {

struct KernelInspection {
  SteppingCode code;
  WorstWarps::ListedWaste listedWaste;
  std::map<FindingKey, std::optional<Reach>> findings;  ///< Those that have their witnesses.
  uint64_t replaysForWaste = 0;
};

namespace {

constexpr uint64_t kCopyBytesPerLaunch = 64 << 10, kCopyBytesPerInstruction = 16, kLargestCopy = uint64_t{2} << 30;
constexpr size_t kMostTracedFindings = 32;
/// Of a kernel that cannot run again, so many warps are recorded in each of so many launches, besides those picked.
constexpr uint64_t kLiveWarps = 64, kLiveLaunches = 4;

/// Launches that each waste a little more than the last must not each cost a replay.
uint64_t mostReplaysForWaste(uint64_t launches) { return 8 + 4 * std::bit_width(launches); }

/// The first moment at which a witness is on its line.
void findInTrace(Witness& witness, const WarpTrace& trace, const Launch& launch, const CodeMap& map) {
  for (const ptx::Segment& segment : launch.plan.segments) {
    const CodeMap::Place& place = map.segments[segment.index];
    const auto step = std::ranges::find_if(trace.steps, [&](const TraceStep& candidate) {
      return candidate.first == place.first && hasLane(candidate.lanes, witness.threadIndex % kWarpSize);
    });
    for (uint32_t listed = place.first; const ptx::Instruction& instruction : segment.instructions) {
      if (instruction.synthetic) continue;
      if (step != trace.steps.end() && launch.locationOf(instruction) == witness.where) {
        witness.step = step - trace.steps.begin();
        witness.instruction = listed;
        return;
      }
      ++listed;
    }
  }
}

}  // namespace

struct LaunchInspection::State {
  const Kernel& kernel;
  const GridRun& run;
  const GpuOptions& options;
  std::optional<TraceHistory> history;
  uint64_t& credit;
  KernelInspection& ofKernel;

  const Launch& launch = run.launch;
  const CodeMap* map = history ? &*kernel.code->map : nullptr;
  std::vector<const TracePick*> picks;
  std::optional<LaunchNames> names;
  std::optional<WorstWarps> worst;
  std::optional<WatchedLaunch> watched;
  std::optional<MemoryBefore> before;
  std::optional<LiveRecorder> live;

  uint64_t number() const { return history ? history->launches + 1 : watched->number(); }

  bool isPicked(uint64_t block, uint32_t warp) const {
    return std::ranges::any_of(picks,
                               [&](const TracePick* pick) { return pick->coversWarp(launch.grid, block, warp); });
  }

  void prepareForReplay() {
    const bool isAskedFor =
        !picks.empty() || (history && history->launches == 0) || (watched && watched->mayNeedReplay());
    if (!isAskedFor && !history) return;
    if (Replay::isPossible(launch.plan)) {
      const size_t bytes = before.emplace(launch).bytesToCopy();
      credit += kCopyBytesPerLaunch;
      if (bytes <= (isAskedFor ? kLargestCopy : std::min(credit, kLargestCopy)) && before->copy()) {
        credit -= std::min<uint64_t>(credit, bytes);
        return;
      }
      before.reset();
    }
    if (!history || (picks.empty() && history->launches >= kLiveLaunches)) return;
    live.emplace(*map, launch.memoryRules, [this](uint64_t block, uint32_t warp) {
      return block * launch.warpsPerBlock() + warp < kLiveWarps || isPicked(block, warp);
    });
  }

  std::vector<ChosenWarp> chooseWarps() {
    std::vector<ChosenWarp> chosen;
    if (!history) return chosen;
    if (ofKernel.replaysForWaste < mostReplaysForWaste(number()))
      std::ranges::copy_if(worst->chosen(), std::back_inserter(chosen),
                           [&](const ChosenWarp& warp) { return history->welcomes(warp.reason); });
    stableSortBy(
        chosen, [](const ChosenWarp& warp) { return warp.reason.isWorst() ? warp.reason.waste : UINT64_MAX; },
        std::greater());
    chosen.resize(std::min(chosen.size(), Listing::kMostWorstReasons + 1));
    if (!chosen.empty() && before) ++ofKernel.replaysForWaste;
    for (const TracePick* pick : picks) {
      const auto* position = std::get_if<Dim3>(&pick->block);
      const uint64_t block = position != nullptr ? indexIn(launch.grid, *position) : std::get<uint64_t>(pick->block);
      for (uint32_t warp = 0; block < launch.grid.count() && warp < launch.warpsPerBlock(); ++warp) {
        if (pick->coversWarp(launch.grid, block, warp)) chosen.push_back({block, warp, {TraceReason::Kind::Picked}});
      }
    }
    return chosen;
  }

  /// Those that the report will show, and that are no repeats.
  std::vector<Finding*> chooseFindings(std::span<Finding> findings) {
    std::vector<Finding*> chosen;
    for (const Severity severity : {Severity::Error, Severity::Warning}) {
      for (Finding& finding : findings) {
        if (finding.severity != severity || !history) continue;
        const auto [known, isNew] = ofKernel.findings.try_emplace(keyOf(finding), finding.reach);
        if (!isNew && known->second >= finding.reach) continue;
        known->second = finding.reach;
        nameWitnesses(finding, launch, number());
        if (ofKernel.findings.size() <= kMostTracedFindings) chosen.push_back(&finding);
      }
    }
    return chosen;
  }

  std::vector<WarpTrace> replay(std::span<const ChosenWarp> warps, std::span<Finding* const> findings,
                                uint64_t warpInstructions) {
    if (!names) names.emplace(launch);
    Replay replay({run, *before, *names, ofKernel.code, options.codeCache, map, number(), warpInstructions});
    for (const ChosenWarp& warp : warps) replay.follow(warp.block, warp.warp).keepFor(warp.reason);
    std::list<FindingSpotter> spotters;
    for (Finding* finding : findings) spotters.emplace_back(*finding, replay);
    if (watched) watched->prepare(replay);
    replay.run();
    for (FindingSpotter& spotter : spotters) spotter.conclude();
    if (watched) watched->conclude();
    return replay.traces();
  }

  std::vector<WarpTrace> takeLiveTraces(std::span<const ChosenWarp> warps, std::span<Finding* const> findings) const {
    std::map<std::pair<uint64_t, uint32_t>, WarpTrace> traces;
    const auto keep = [&](const ChosenWarp& warp) -> const WarpTrace* {
      const WarpRecording* recording = live->find(warp.block, warp.warp);
      if (recording == nullptr) return nullptr;
      WarpTrace& trace = traces[{warp.block, warp.warp}];
      if (trace.reasons.empty()) trace = recording->toTrace(launch);
      trace.launch = number();
      if (std::ranges::count(trace.reasons, warp.reason) == 0) trace.reasons.push_back(warp.reason);
      return &trace;
    };
    for (const ChosenWarp& warp : warps) keep(warp);
    for (Finding* finding : findings) {
      for (Witness& witness : finding->witnesses) {
        if (const WarpTrace* trace =
                keep({witness.blockIndex, witness.threadIndex / kWarpSize, {TraceReason::Kind::Finding}}))
          findInTrace(witness, *trace, launch, *map);
      }
    }
    std::vector<WarpTrace> kept;
    kept.reserve(traces.size());
    for (auto& [warp, trace] : traces) kept.push_back(std::move(trace));
    return kept;
  }
};

LaunchInspection::LaunchInspection(const Kernel& kernel, const GridRun& run, const GpuOptions& options,
                                   std::optional<TraceHistory> history, Inspections& inspections) {
  std::shared_ptr<KernelInspection>& ofKernel = inspections.ofKernels[kernel.code];
  if (!ofKernel) ofKernel = std::make_shared<KernelInspection>();
  state_ = std::make_unique<State>(kernel, run, options, std::move(history), inspections.credit, *ofKernel);
  State& state = *state_;
  if (state.history) {
    // The report has been handed over, and starts afresh.
    if (state.history->launches == 0) state.ofKernel = {std::move(state.ofKernel.code)};
    state.worst.emplace(run.launch, *state.map, state.ofKernel.listedWaste);
    for (const TracePick& pick : *options.traces) {
      if (pick.coversLaunch(kernel.name, state.number())) state.picks.push_back(&pick);
    }
  }
  if (options.watcher != nullptr)
    state.watched.emplace(*options.watcher, state.names.emplace(run.launch), KernelKey(kernel.name, kernel.file));
  state.prepareForReplay();
}

LaunchInspection::~LaunchInspection() = default;

void LaunchInspection::addAnalyses(std::vector<Analysis*>& analyses) {
  State& state = *state_;
  if (state.live) analyses.push_back(&*state.live);
  if (state.worst) analyses.push_back(&*state.worst);
  if (state.watched) analyses.push_back(&*state.watched);
}

void LaunchInspection::conclude(std::span<Finding> findings, uint64_t warpInstructions, ReportBuilder& report) {
  State& state = *state_;
  state.credit += kCopyBytesPerInstruction * warpInstructions;
  const std::vector<ChosenWarp> warps = state.chooseWarps();
  const std::vector<Finding*> news = state.chooseFindings(findings);
  // Without a count of its instructions, nothing would end the replay of a launch that never ended.
  const bool mayReplay = state.before && state.run.cancellation != GridRun::Cancellation::Interrupt &&
                         (warpInstructions != 0 || !state.run.cancelled);
  LaunchTraces added;
  if (mayReplay && (!warps.empty() || !news.empty() || state.watched)) {
    added.traces = state.replay(warps, news, warpInstructions);
  } else {
    if (state.watched) state.watched->conclude();
    if (state.live) added.traces = state.takeLiveTraces(warps, news);
  }
  if (!added.traces.empty()) report.addTraces(state.map->listing, std::move(added));
  for (Finding& finding : findings) {
    std::erase_if(finding.witnesses, [](const Witness& witness) { return witness.launch == 0; });
    for (Witness& witness : finding.witnesses) witness.address = 0;
  }
}

}  // namespace warpscope
