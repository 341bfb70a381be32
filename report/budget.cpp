#include "report/budget.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <functional>

#include "report/advice.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/report/library_code.hpp"

namespace warpscope {
namespace {

constexpr size_t kMostLinesShown = 5;

double ratio(uint64_t total, uint64_t count) { return count == 0 ? 0 : static_cast<double>(total) / count; }

double sectorsPerRequest(const Counters& c) {
  return std::max(ratio(c.globalLoadSectors, c.globalLoadRequests), ratio(c.globalStoreSectors, c.globalStoreRequests));
}

/// What a limit is set on.
struct Measure {
  std::optional<double> Budget::* limit;
  std::string_view unit;
  std::function<double(const LaunchReport&)> ofLaunch;
  /// A line's part in it, for a limit that lines can be blamed for.
  std::function<double(const Counters&)> ofLine;
  std::string_view adviceKind;
  bool isMinimum = false;
};

Measure totalOf(std::optional<double> Budget::* limit, std::string_view unit, uint64_t Counters::* counter,
                std::string_view adviceKind) {
  return {limit, unit, [=](const LaunchReport& launch) { return launch.counters.*counter; },
          [=](const Counters& counters) { return counters.*counter; }, adviceKind};
}

std::vector<Measure> measures() {
  using namespace advice_kinds;
  const auto worstLine = [](const LaunchReport& launch) {
    double worst = sectorsPerRequest(launch.counters);
    for (const LineReport& line : launch.lines) worst = std::max(worst, sectorsPerRequest(line.counters));
    return worst;
  };
  const auto activeLanes = [](const LaunchReport& launch) {
    const Counters& c = launch.counters;
    return c.warpInstructions == 0 ? kWarpSize : ratio(c.threadInstructions, c.warpInstructions);
  };
  const auto occupancy = [](const LaunchReport& launch) { return 100 * launch.occupancy.fraction(); };
  return {
      totalOf(&Budget::maxBankConflicts, " bank conflicts", &Counters::bankConflicts, kBankConflict.name),
      {&Budget::maxSectorsPerRequest, " sectors per request", worstLine, sectorsPerRequest, kUncoalesced.name},
      {&Budget::minOccupancy, "% occupancy", occupancy, nullptr, kLowOccupancy.name, true},
      totalOf(&Budget::maxDivergentBranches, " divergent branches", &Counters::divergentBranches, kDivergence.name),
      {&Budget::minActiveLanes, " active lanes per instruction", activeLanes, nullptr, kDivergence.name, true},
      totalOf(&Budget::maxWarpInstructions, " warp instructions", &Counters::warpInstructions, {}),
  };
}

std::string amountText(double amount) {
  if (amount < 1e18 && amount == static_cast<double>(static_cast<uint64_t>(amount))) return grouped(amount);
  return fmt::format("{:.5g}", amount);
}

/// The mean of a kernel's launches that came after the report's cap, as one launch.
std::optional<LaunchReport> meanOfOmitted(const KernelReport& kernel, const std::vector<const LaunchReport*>& listed) {
  if (kernel.launches <= listed.size()) return std::nullopt;
  const uint64_t omitted = kernel.launches - listed.size();
  KernelReport sum;
  for (const LaunchReport* launch : listed) sum.add(*launch);
  const auto reduce = [&](Counters& total, const Counters& known) {
    for (const CounterField& field : kCounterFields) {
      total.*field.member -= known.*field.member;
      total.*field.member = (total.*field.member + omitted - 1) / omitted;
    }
  };
  LaunchReport mean{kernel.kernel, kernel.grid, kernel.block, kernel.counters, kernel.occupancy, kernel.lines};
  reduce(mean.counters, sum.counters);
  for (LineReport& line : mean.lines) {
    const auto known =
        std::ranges::find_if(sum.lines, [&](auto& l) { return l.line == line.line && l.file == line.file; });
    reduce(line.counters, known == sum.lines.end() ? Counters() : known->counters);
  }
  return mean;
}

std::vector<FindingLocation> offendingLines(const LaunchReport& launch, const Measure& measure, double limit) {
  const double harmless = measure.limit == &Budget::maxSectorsPerRequest ? limit : 0;
  std::vector<std::pair<double, const LineReport*>> lines;
  for (const LineReport& line : launch.lines) {
    const double amount = measure.ofLine ? measure.ofLine(line.counters) : 0;
    if (amount > harmless) lines.emplace_back(-amount, &line);
  }
  std::ranges::sort(lines);
  lines.resize(std::min(lines.size(), kMostLinesShown));
  std::vector<FindingLocation> locations;
  locations.reserve(lines.size());
  for (const auto& [negated, line] : lines) {
    locations.push_back({{line->file, line->line}, fmt::format("{}{}", amountText(-negated), measure.unit)});
  }
  return locations;
}

std::optional<Finding> check(const Measure& measure, double limit, const std::vector<const LaunchReport*>& launches,
                             const KernelReport& kernel, const Report& report) {
  const auto excess = [&](const LaunchReport* launch) {
    return (measure.ofLaunch(*launch) - limit) * (measure.isMinimum ? -1 : 1);
  };
  const uint64_t broken = std::ranges::count_if(launches, [&](auto* launch) { return excess(launch) > 1e-9; });
  if (broken == 0) return std::nullopt;
  const LaunchReport& worst = **std::ranges::max_element(launches, {}, excess);
  Finding finding{
      .kind = FindingKind::Budget,
      .message = fmt::format("`{}` has {}{}, and the budget is at {} {}{}", shortKernelName(kernel.kernel),
                             amountText(measure.ofLaunch(worst)), measure.unit, measure.isMinimum ? "least" : "most",
                             amountText(limit), measure.unit.starts_with('%') ? "%" : ""),
      .locations = offendingLines(worst, measure, limit),
      .kernel = kernel.kernel,
      .count = broken};
  if (finding.locations.empty()) finding.locations.push_back({report.locate(kernel)});
  if (measure.limit == &Budget::minOccupancy) {
    finding.notes.push_back("it is limited by " + limiterText(worst.occupancy));
    finding.fix = howToRaise(worst.occupancy);
    return finding;
  }
  for (const Advice& advice : adviseOn(kernel, report)) {
    if (advice.kind.name != measure.adviceKind) continue;
    finding.notes.push_back(advice.cause);
    finding.fix = advice.fix;
    break;
  }
  return finding;
}

}  // namespace

void setBudgetLimit(Budget& budget, const BudgetLimit& limit, std::string_view text) {
  const bool isPercentage = limit.member == &Budget::minOccupancy;
  const std::string_view digits = text.substr(0, text.size() - (isPercentage && text.ends_with('%') ? 1 : 0));
  double value = -1;
  const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), value).ptr;
  if (end != digits.data() + digits.size() || std::isnan(value) || value < 0 || value > limit.largest) {
    throw InputError(fmt::format("--{} takes a number from 0 {}, not '{}'", limit.flag,
                                 limit.largest > 100 ? "up" : fmt::format("to {}", limit.largest), text));
  }
  // No launch is below 1%, so a fraction would make a check that cannot fail.
  if (isPercentage && value > 0 && value < 1) {
    throw InputError(fmt::format("--{} takes a percentage: write {}, not {}", limit.flag, decimal(100 * value), text));
  }
  budget.*limit.member = value;
}

std::vector<Finding> checkBudget(const Report& report, const Budget& budget) {
  std::vector<Finding> findings;
  std::vector<Measure> active = measures();
  std::erase_if(active, [&](const Measure& measure) { return !(budget.*measure.limit); });
  const auto needsCounters = [](const Measure& measure) { return measure.limit != &Budget::minOccupancy; };
  if (report.analysis == AnalysisLevel::Off && std::erase_if(active, needsCounters) > 0) {
    findings.push_back({.kind = FindingKind::Budget,
                        .message = "a budget on counters cannot be checked, because the analysis is off",
                        .fix = "run with --analysis counters or --analysis all"});
  }
  if (active.empty()) return findings;

  std::map<std::string_view, std::vector<const LaunchReport*>> launchesOf;
  for (const LaunchReport& launch : report.launches) launchesOf[launch.kernel].push_back(&launch);
  for (const KernelReport& kernel : report.kernels) {
    if (isStandInKernel(kernel.kernel)) continue;
    std::vector<const LaunchReport*> launches = launchesOf[kernel.kernel];
    const std::optional<LaunchReport> omitted = meanOfOmitted(kernel, launches);
    if (omitted) launches.push_back(&*omitted);
    for (const Measure& measure : active) {
      if (auto found = check(measure, *(budget.*measure.limit), launches, kernel, report)) findings.push_back(*found);
    }
  }
  return findings;
}

}  // namespace warpscope
