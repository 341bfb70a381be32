#include "frontend/command/tools/metrics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/nsight_estimates.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text.hpp"

namespace warpscope::tools {
namespace {

constexpr double kBytesOfSector = 32;

double ratioOf(double part, double whole) { return whole == 0 ? 0 : part / whole; }

/// The share of the launch's time for which the busiest of these would be at work, in percent.
double busyShare(const LaunchReport& launch, std::initializer_list<TimeLimit> limits) {
  double seconds = 0;
  for (const TimeLimit limit : limits) seconds = std::max(seconds, launch.time ? (*launch.time)[limit] : 0);
  return 100 * ratioOf(seconds, launch.estimatedSeconds);
}

double estimateOf(std::string_view metric, const TimeEstimate& time) {
  const std::vector<NsightEstimate> all = nsightEstimatesOf(time);
  const auto found = std::ranges::find(all, metric, &NsightEstimate::metric);
  return found == all.end() ? 0 : found->value;
}

// In a formula `l` is the launch, `c` its counters, `o` its occupancy, `t` its time estimate and `d` the device.
#define FORMULA(value)                                                       \
  [](const LaunchReport& l, [[maybe_unused]] const DeviceSummary& d) {       \
    [[maybe_unused]] const Counters& c = l.counters;                         \
    [[maybe_unused]] const Occupancy& o = l.occupancy;                       \
    [[maybe_unused]] const TimeEstimate t = l.time.value_or(TimeEstimate()); \
    return static_cast<double>(value);                                       \
  }

using enum TimeLimit;

// clang-format off
constexpr Metric kMetrics[] = {
  {"gpu__time_duration.sum", "", "us", "Duration", FORMULA(1e6 * l.estimatedSeconds), "SpeedOfLight"},
  {kMemoryThroughput, "", "%", "Memory Throughput",
   FORMULA(estimateOf(kMemoryThroughput, t)), "SpeedOfLight"},
  {"dram__throughput.avg.pct_of_peak_sustained_elapsed", "", "%", "DRAM Throughput",
   FORMULA(100 * ratioOf(t.dramBytes, l.estimatedSeconds * d.memoryBytesPerSecond)), "SpeedOfLight"},
  {"l1tex__throughput.avg.pct_of_peak_sustained_elapsed", "", "%", "L1/TEX Cache Throughput",
   FORMULA(busyShare(l, {SharedAndL1})), "SpeedOfLight"},
  {"lts__throughput.avg.pct_of_peak_sustained_elapsed", "", "%", "L2 Cache Throughput",
   FORMULA(busyShare(l, {L2})), "SpeedOfLight"},
  {kComputeThroughput, "", "%", "Compute (SM) Throughput",
   FORMULA(estimateOf(kComputeThroughput, t)), "SpeedOfLight"},

  {"launch__block_size", "", "", "Block Size", FORMULA(l.block.count()), "LaunchStats"},
  {"launch__grid_size", "", "", "Grid Size", FORMULA(l.grid.count()), "LaunchStats"},
  {"launch__registers_per_thread", "", "register/thread", "Registers Per Thread",
   FORMULA(o.resources.registersPerThread), "LaunchStats"},
  {"launch__shared_mem_per_block", "", "byte/block", "Shared Memory Per Block",
   FORMULA(o.resources.sharedBytes), "LaunchStats"},
  {"launch__sm_count", "", "SM", "# SMs", FORMULA(o.smCount), "LaunchStats"},
  {"launch__thread_count", "", "thread", "Threads", FORMULA(l.grid.count() * l.block.count()), "LaunchStats"},
  {"launch__waves_per_multiprocessor", "", "wave", "Waves Per SM", FORMULA(o.waves()), "LaunchStats"},

  {"sm__maximum_warps_avg_per_active_cycle", "", "warp", "Theoretical Active Warps per SM",
   FORMULA(o.warpsPerSm()), "Occupancy"},
  {"sm__maximum_warps_per_active_cycle_pct", "", "%", "Theoretical Occupancy", FORMULA(100 * o.fraction()), "Occupancy"},
  {kAchievedOccupancy, "", "%", "Achieved Occupancy",
   FORMULA(estimateOf(kAchievedOccupancy, t)), "Occupancy"},
  {"", "achieved_occupancy", "ratio", "Achieved Occupancy", FORMULA(estimateOf(kAchievedOccupancy, t) / 100)},

  {kL1HitRate, "", "%", "L1/TEX Hit Rate", FORMULA(estimateOf(kL1HitRate, t)), "MemoryWorkloadAnalysis"},
  {kL2HitRate, "", "%", "L2 Hit Rate", FORMULA(estimateOf(kL2HitRate, t)), "MemoryWorkloadAnalysis"},
  {kDramBytes, "", "byte", "DRAM Bytes", FORMULA(estimateOf(kDramBytes, t)), "MemoryWorkloadAnalysis"},
  {"dram__bytes_read.sum", "dram_read_bytes", "byte", "DRAM Bytes Read", FORMULA(t.utilization.dramReadBytes)},
  {"dram__bytes_write.sum", "dram_write_bytes", "byte", "DRAM Bytes Written", FORMULA(t.utilization.dramWriteBytes)},
  {"dram__bytes.sum.per_second", "", "Gbyte/s", "Memory Throughput",
   FORMULA(ratioOf(t.dramBytes, 1e9 * l.estimatedSeconds)), "MemoryWorkloadAnalysis"},
  {"lts__t_bytes.sum", "", "byte", "L2 Bytes", FORMULA(t.l2Bytes), "MemoryWorkloadAnalysis"},
#define OF_GLOBAL(op, gxx, Verb, requests, sectors, ideal) \
  {"l1tex__t_requests_pipe_lsu_mem_global_op_" op ".sum", "", "request", "Global " Verb " Requests", \
   FORMULA(c.requests), "MemoryWorkloadAnalysis"}, \
  {"smsp__inst_executed_op_global_" op ".sum", "", "inst", "Global " Verb " Instructions", FORMULA(c.requests)}, \
  {"l1tex__t_sectors_pipe_lsu_mem_global_op_" op ".sum", gxx "_transactions", "sector", "Global " Verb " Sectors", \
   FORMULA(c.sectors), "MemoryWorkloadAnalysis"}, \
  {"l1tex__t_bytes_pipe_lsu_mem_global_op_" op ".sum", "", "byte", "Global " Verb " Bytes", \
   FORMULA(kBytesOfSector * c.sectors)}, \
  {"l1tex__t_bytes_pipe_lsu_mem_global_op_" op ".sum.per_second", gxx "_throughput", "Gbyte/s", \
   "Global " Verb " Throughput", FORMULA(ratioOf(kBytesOfSector * c.sectors, 1e9 * l.estimatedSeconds))}, \
  {"l1tex__average_t_sectors_per_request_pipe_lsu_mem_global_op_" op ".ratio", gxx "_transactions_per_request", \
   "sector/request", "Global " Verb " Sectors Per Request", FORMULA(ratioOf(c.sectors, c.requests)), \
   "MemoryWorkloadAnalysis"}, \
  {"smsp__sass_average_data_bytes_per_sector_mem_global_op_" op ".pct", gxx "_efficiency", "%", \
   "Global " Verb " Efficiency", FORMULA(100 * ratioOf(c.ideal, c.sectors)), "MemoryWorkloadAnalysis"}
  OF_GLOBAL("ld", "gld", "Load", globalLoadRequests, globalLoadSectors, globalLoadSectorsIdeal),
  OF_GLOBAL("st", "gst", "Store", globalStoreRequests, globalStoreSectors, globalStoreSectorsIdeal),
#define OF_SHARED(op, verb, Verb, requests, wavefronts, ideal) \
  {"smsp__inst_executed_op_shared_" op ".sum", "inst_executed_shared_" verb "s", "inst", \
   "Shared " Verb " Instructions", FORMULA(c.requests), "MemoryWorkloadAnalysis"}, \
  {"l1tex__data_pipe_lsu_wavefronts_mem_shared_op_" op ".sum", "shared_" verb "_transactions", "", \
   "Shared " Verb " Wavefronts", FORMULA(c.wavefronts), "MemoryWorkloadAnalysis"}, \
  {"l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_" op ".sum", "shared_" op "_bank_conflict", "", \
   "Shared " Verb " Bank Conflicts", FORMULA(c.wavefronts - c.ideal), "MemoryWorkloadAnalysis"}, \
  {"", "shared_" verb "_transactions_per_request", "ratio", "Shared " Verb " Wavefronts Per Request", \
   FORMULA(ratioOf(c.wavefronts, c.requests))}
  OF_SHARED("ld", "load", "Load", sharedLoadRequests, sharedLoadWavefronts, sharedLoadWavefrontsIdeal),
  OF_SHARED("st", "store", "Store", sharedStoreRequests, sharedStoreWavefronts, sharedStoreWavefrontsIdeal),
  {"l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum", "", "", "Shared Bank Conflicts", FORMULA(c.bankConflicts)},
  {"l1tex__data_pipe_lsu_wavefronts_mem_shared.sum", "", "", "Shared Wavefronts",
   FORMULA(c.sharedLoadWavefronts + c.sharedStoreWavefronts + c.sharedAtomicWavefronts)},
  {"l1tex__data_pipe_lsu_wavefronts_mem_shared_op_atom.sum", "", "", "Shared Atomic Wavefronts",
   FORMULA(c.sharedAtomicWavefronts - c.sharedAtomicReloads)},
  {"smsp__sass_average_data_bytes_per_wavefront_mem_shared.pct", "shared_efficiency", "%", "Shared Memory Efficiency",
   FORMULA(100 * ratioOf(c.sharedLoadWavefrontsIdeal + c.sharedStoreWavefrontsIdeal,
                         c.sharedLoadWavefronts + c.sharedStoreWavefronts))},

  {"smsp__inst_executed.sum", "inst_executed", "inst", "Executed Instructions (PTX)",
   FORMULA(c.warpInstructions), "InstructionStats"},
  {"sm__inst_executed.sum", "", "inst", "Executed Instructions (PTX)", FORMULA(c.warpInstructions)},
  {"smsp__thread_inst_executed.sum", "", "inst", "Thread Instructions (PTX)",
   FORMULA(c.threadInstructions), "InstructionStats"},
  {"smsp__average_inst_executed_per_warp.ratio", "inst_per_warp", "inst/warp", "Instructions Per Warp (PTX)",
   FORMULA(ratioOf(c.warpInstructions, l.grid.count() * o.resources.warps())), "InstructionStats"},
  {"smsp__thread_inst_executed_per_inst_executed.ratio", "", "ratio", "Avg. Active Threads Per Warp",
   FORMULA(ratioOf(c.threadInstructions, c.warpInstructions)), "WarpStateStats"},
  {"smsp__thread_inst_executed_per_inst_executed.pct", "warp_execution_efficiency", "%", "Warp Execution Efficiency",
   FORMULA(100 * ratioOf(c.threadInstructions, double{kWarpSize} * c.warpInstructions))},
  {"smsp__inst_executed_op_branch.sum", "branch", "inst", "Branch Instructions", FORMULA(c.branches), "SourceCounters"},
  {"smsp__sass_branch_targets_threads_divergent.sum", "divergent_branch", "", "Divergent Branches",
   FORMULA(c.divergentBranches - c.predicatedBranches), "SourceCounters"},
  {"smsp__sass_average_branch_targets_threads_uniform.pct", "branch_efficiency", "%", "Branch Efficiency",
   FORMULA(100 - 100 * ratioOf(c.divergentBranches - c.predicatedBranches, c.branches)), "SourceCounters"},
  {"", "flop_count_hp", "", "Floating Point Operations (Half Precision)", FORMULA(c.flops16)},
  {"", "flop_count_sp", "", "Floating Point Operations (Single Precision)", FORMULA(c.flops32)},
  {"", "flop_count_dp", "", "Floating Point Operations (Double Precision)", FORMULA(c.flops64)},
  {"", "flop_sp_efficiency", "%", "FLOP Efficiency (Peak Single)",
   FORMULA(100 * ratioOf(c.flops32, l.estimatedSeconds * d.fp32FlopsPerSecond))},
  {"", "flop_dp_efficiency", "%", "FLOP Efficiency (Peak Double)",
   FORMULA(100 * ratioOf(c.flops64, l.estimatedSeconds * d.fp64FlopsPerSecond))},
};
// clang-format on
#undef OF_SHARED
#undef OF_GLOBAL
#undef FORMULA

}  // namespace

std::span<const Metric> metrics() { return kMetrics; }

std::string Metric::textOf(double value) const {
  constexpr std::string_view kFractional[] = {"us", "%", "ratio", "wave", "Gbyte/s", "sector/request", "inst/warp"};
  if (std::ranges::count(kFractional, unit) == 0) return grouped(std::llround(value));
  const uint64_t hundredths = std::llround(100 * value);
  return fmt::format("{}.{:02}", grouped(hundredths / 100), hundredths % 100);
}

std::vector<const Metric*> metricsNamed(const std::vector<std::string>& names, std::string_view Metric::* naming) {
  std::vector<const Metric*> found;
  for (const std::string& name : names) {
    const bool isWhole = std::ranges::count(kMetrics, name, naming) != 0;
    const size_t before = found.size();
    for (const Metric& metric : kMetrics) {
      const std::string_view own = metric.*naming;
      if (!own.empty() && (isWhole ? own == name : name == "all" || own.starts_with(name + '.')))
        found.push_back(&metric);
    }
    if (found.size() == before)
      throw InputError(
          fmt::format("warpscope does not have the metric '{}'; --query-metrics lists those that it has", name));
  }
  return found;
}

}  // namespace warpscope::tools
