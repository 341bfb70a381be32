#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "sim/report/report.hpp"

namespace warpscope {

/// What a budget can limit.
enum class LaunchMeasure {
  BankConflicts,
  SectorsPerRequest,
  OccupancyPercent,
  DivergentBranches,
  ActiveLanes,
  WarpInstructions,
  Registers,
  LocalBytes,
  Microseconds
};

/// Whether the user has asked that a line be left out of budgets.
using IsExempt = std::function<bool(const LineReport&)>;

constexpr bool isBetterHigh(LaunchMeasure measure) {
  return measure == LaunchMeasure::OccupancyPercent || measure == LaunchMeasure::ActiveLanes;
}

/// The others follow from the kernel and the launch's shape, and so are known when the analysis is off.
constexpr bool needsCounters(LaunchMeasure measure) {
  return measure != LaunchMeasure::OccupancyPercent && measure != LaunchMeasure::Registers &&
         measure != LaunchMeasure::LocalBytes;
}

/// A line's part in a measure; 0 for one that no line can be blamed for.
double amountOf(LaunchMeasure measure, const Counters& line);
double amountOf(LaunchMeasure measure, const LaunchReport& launch, const IsExempt& isExempt = {});

/// Keeps those of any number of launches that are the worst by some measure, with the exempt lines or without them.
class WorstLaunches {
 public:
  void offer(const LaunchReport& launch, const IsExempt& isExempt);
  std::vector<LaunchReport> launches() const;

 private:
  struct Record {
    double amount = 0;  ///< Negated where high is better.
    std::shared_ptr<const LaunchReport> holder;
  };
  std::vector<Record> records_;
};

}  // namespace warpscope
