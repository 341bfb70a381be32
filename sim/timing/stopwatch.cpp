#include "sim/timing/stopwatch.hpp"

#include "sim/device/access_cost.hpp"
#include "sim/timing/chain_meter.hpp"
#include "sim/timing/coalescing.hpp"
#include "sim/timing/model.hpp"

namespace warpscope::timing {
namespace {

class Meters : public Listener {
 public:
  Meters(const Launch& launch, const Circumstances& circumstances)
      : chains(circumstances.costs, circumstances.occupancy.resources.warps()),
        traffic(launch, circumstances.occupancy) {}

  unsigned interests() const override { return kControlFlowTotals | kAccesses | kAccessTotals | kSynchronization; }

  void ran(BlockId block, std::span<const SegmentRun> runs) override { chains.ran(block, runs); }
  void tallied(const Access& access, const Repeats& repeats) override { traffic.count(access, repeats); }
  bool watchesAccessesOf(BlockId block) override { return traffic.examines(block); }
  Attention accessed(const Access& access) override {
    return traffic.examine(access) ? Attention::Always : Attention::Never;
  }
  void barrierReleased(const BarrierRelease& release) override { chains.barrierReleased(release); }
  void blockStarted(BlockId block) override {
    chains.blockStarted(block);
    traffic.blockStarted(block);
  }
  void blockFinished(BlockId block) override {
    chains.blockFinished(block);
    traffic.blockFinished(block);
  }

  ChainMeter chains;
  TrafficMeter traffic;
  double latestReading = 0;
};

/// A kernel that reads the clock needs the time while it runs. Each warp's clock follows its chain of delays, with
/// every load served by L2, and is slowed where the SM's other warps, if they do the same, leave it too little of a
/// unit.
class MetersWithClock final : public Meters {
 public:
  MetersWithClock(const Launch& launch, const Circumstances& circumstances)
      : Meters(launch, circumstances),
        device_(circumstances.device),
        neighbours_(residentBlocks(circumstances.occupancy) * circumstances.occupancy.resources.warps()),
        steps_(stepsOf(circumstances.costs)),
        clocks_(steps_, circumstances.occupancy.resources.warps()) {}

  unsigned interests() const override { return Meters::interests() | kControlFlow; }

  void executed(const Execution& execution) override {
    const SegmentRun run{execution.segment.index, execution.lanes, execution.partedAt, execution.warp.index};
    clocks_.ran(execution.warp.block, {&run, 1});
    if (execution.segment.ending == ptx::Segment::Ending::Clock) hurryIfWaiting(execution);
  }
  bool watchesAccessesOf(BlockId /*block*/) override { return true; }
  Attention accessed(const Access& access) override {
    Meters::accessed(access);
    clocks_.chainOf(access.warp).cycles += wastedCycles(access) * neighbours_;
    streak_ = {};
    return Attention::Always;
  }
  void barrierReleased(const BarrierRelease& release) override {
    Meters::barrierReleased(release);
    clocks_.barrierReleased(release);
  }
  void blockStarted(BlockId block) override {
    Meters::blockStarted(block);
    clocks_.blockStarted(block);
    streak_ = {};
  }
  uint64_t cyclesOf(const WarpId& warp) override {
    const double cycles = clocks_.chainOf(warp).cycles;
    latestReading = std::max(latestReading, cycles);
    return static_cast<uint64_t>(cycles);
  }

 private:
  std::vector<SegmentCost> stepsOf(std::span<const SegmentCost> costs) const {
    std::vector<SegmentCost> steps;
    for (const SegmentCost& cost : costs) {
      const double alone = cost.chain.cyclesWith(device_.timing->l2Latency);
      steps.push_back({.chain = {std::max(alone, busiestPipeCycles(cost.mix, device_) * neighbours_)}});
    }
    return steps;
  }

  /// A warp that reads the clock at one place over and over, and no memory, is waiting. Its steps grow with its wait.
  void hurryIfWaiting(const Execution& reading) {
    constexpr unsigned kResolution = 256;
    double& cycles = clocks_.chainOf(reading.warp).cycles;
    if (streak_.warp != &reading.warp || streak_.segment != &reading.segment)
      streak_ = {&reading.warp, &reading.segment, cycles};
    if (++streak_.readings > kResolution) cycles += (cycles - streak_.since) / kResolution;
  }

  double wastedCycles(const Access& access) const {
    const LaneAddresses request = access.addresses();
    if (access.space == ptx::Space::Shared) return loadWavefrontsOf(request).waste();
    return access.space == ptx::Space::Global ? sectorsOf(request).waste() * device_.timing->portCycles : 0;
  }

  const DeviceProfile& device_;
  double neighbours_;  ///< The warps on an SM.
  std::vector<SegmentCost> steps_;
  ChainMeter clocks_;
  struct {
    const WarpId* warp = nullptr;
    const ptx::Segment* segment = nullptr;
    double since = 0;
    uint64_t readings = 0;
  } streak_;
};

Counters totalsOf(const LaunchResults& results) {
  Counters totals;
  for (const auto& [where, line] : results.lines) totals += line.counters;
  return totals;
}

/// The counters already have the exact cost of shared and constant memory.
double countedWavefronts(const Counters& c) {
  return c.sharedLoadWavefronts + c.sharedStoreWavefronts + c.constantAddresses - c.constantRequests;
}

class Stopwatch final : public Analysis {
 public:
  Stopwatch(const Launch& launch, const Circumstances& circumstances)
      : launch_(launch), circumstances_(circumstances) {}

  Listener& addListener() override {
    return *meters_.emplace_back(readsClock(launch_.plan) ? std::make_unique<MetersWithClock>(launch_, circumstances_)
                                                          : std::make_unique<Meters>(launch_, circumstances_));
  }

  void finish(LaunchResults& results) override {
    const auto& [device, occupancy, costs, l2] = circumstances_;
    Workload work{occupancy};
    ChainMeter chains(costs, occupancy.resources.warps());
    MemoryUse use;
    for (const std::unique_ptr<Meters>& meters : meters_) {
      chains.absorb(meters->chains);
      use.add(meters->traffic.use());
      work.latestClockReading = std::max(work.latestClockReading, meters->latestReading);
    }
    chains.report(work);
    const Counters totals = totalsOf(results);
    Workload repeated = work;
    for (Workload* each : {&work, &repeated}) {
      each->traffic = passThroughCaches(use, occupancy, device, l2);
      each->traffic.l1Wavefronts += countedWavefronts(totals);
    }

    // Half the spills are taken to be spread evenly over the code, and half to lie where it spends its time.
    const double spills =
        occupancy.resources.spillsPerInstruction * totals.warpInstructions * (1 + chains.concentration()) / 2;
    const auto estimateWith = [&](Workload whole, LocalRequests local, double spilled) {
      local.addSpills(spilled);
      whole.mix.add({.issued = 1}, spilled);
      const BlockResources& block = occupancy.resources;
      addLocalTraffic(local, block.frameBytes + (spilled > 0 ? block.spilledBytes : 0), whole, device);
      return estimateTime(whole, device);
    };
    TimeEstimate& time = results.time.emplace(estimateWith(work, use.local, spills));
    time.repeatedSeconds = estimateWith(repeated, use.local, spills).total();
    time.spillRequests = std::llround(spills);
    const auto noteSaving = [&](const TimeEstimate& faster, auto& savings) {
      std::ranges::transform(time.seconds, faster.seconds, savings.begin(), std::minus());
    };
    if (spills > 0) noteSaving(estimateWith(work, use.local, 0), time.costOfSpills);
    if (totals.localRequests != 0) noteSaving(estimateWith(work, {}, spills), time.costOfLocalArrays);

    if (totals.globalLoadSectors + totals.globalStoreSectors ==
        totals.globalLoadSectorsIdeal + totals.globalStoreSectorsIdeal)
      return;
    work.traffic = ifCoalesced(work.traffic, totals, countedWavefronts(totals));
    noteSaving(estimateWith(work, use.local, spills), time.savedByCoalescing);
  }

 private:
  const Launch& launch_;
  Circumstances circumstances_;
  std::vector<std::unique_ptr<Meters>> meters_;
};

}  // namespace

bool readsClock(const ptx::KernelPlan& plan) {
  return std::ranges::find(plan.segments, ptx::Segment::Ending::Clock, &ptx::Segment::ending) != plan.segments.end();
}

std::unique_ptr<Analysis> startStopwatch(const Launch& launch, const Circumstances& circumstances) {
  return std::make_unique<Stopwatch>(launch, circumstances);
}

}  // namespace warpscope::timing
