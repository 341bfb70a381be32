#include "sim/report/launch_measures.hpp"

#include <algorithm>

namespace warpscope {
namespace {

constexpr size_t kMeasures = static_cast<size_t>(LaunchMeasure::Microseconds) + 1;

double ratio(uint64_t total, uint64_t count) { return count == 0 ? 0 : static_cast<double>(total) / count; }

}  // namespace

double amountOf(LaunchMeasure measure, const Counters& line) {
  switch (measure) {
    case LaunchMeasure::BankConflicts: return line.bankConflicts;
    case LaunchMeasure::DivergentBranches: return line.divergentBranches;
    case LaunchMeasure::WarpInstructions: return line.warpInstructions;
    case LaunchMeasure::SectorsPerRequest:
      return std::max(ratio(line.globalLoadSectors, line.globalLoadRequests),
                      ratio(line.globalStoreSectors, line.globalStoreRequests));
    default: return 0;
  }
}

double amountOf(LaunchMeasure measure, const LaunchReport& launch, const IsExempt& isExempt) {
  const Counters& all = launch.counters;
  if (measure == LaunchMeasure::OccupancyPercent) return 100 * launch.occupancy.fraction();
  const BlockResources& block = launch.occupancy.resources;
  if (measure == LaunchMeasure::Registers) return block.registersPerThread;
  if (measure == LaunchMeasure::LocalBytes) return block.frameBytes + block.spilledBytes;
  if (measure == LaunchMeasure::Microseconds) return 1e6 * launch.estimatedSeconds;
  if (measure == LaunchMeasure::ActiveLanes)
    return all.warpInstructions == 0 ? kWarpSize : ratio(all.threadInstructions, all.warpInstructions);

  double total = amountOf(measure, all), worstLine = 0;
  for (const LineReport& line : launch.lines) {
    const double amount = amountOf(measure, line.counters);
    if (amount > 0 && isExempt && isExempt(line)) {
      total -= amount;
    } else {
      worstLine = std::max(worstLine, amount);
    }
  }
  return measure == LaunchMeasure::SectorsPerRequest && !launch.lines.empty() ? worstLine : total;
}

void WorstLaunches::offer(const LaunchReport& launch, const IsExempt& isExempt) {
  records_.resize(2 * kMeasures);
  std::shared_ptr<const LaunchReport> copy;
  for (size_t i = 0; i < records_.size(); ++i) {
    const auto measure = static_cast<LaunchMeasure>(i / 2);
    const double amount = i % 2 == 0 ? amountOf(measure, launch) : amountOf(measure, launch, isExempt);
    const double badness = isBetterHigh(measure) ? -amount : amount;
    if (records_[i].holder && badness <= records_[i].amount) continue;
    if (!copy) copy = std::make_shared<LaunchReport>(launch);
    records_[i] = {badness, copy};
  }
}

std::vector<LaunchReport> WorstLaunches::launches() const {
  std::vector<LaunchReport> distinct;
  for (const Record& record : records_) {
    if (std::ranges::count(distinct, *record.holder) == 0) distinct.push_back(*record.holder);
  }
  return distinct;
}

}  // namespace warpscope
