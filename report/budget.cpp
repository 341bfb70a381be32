#include "report/budget.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <functional>
#include <map>

#include "report/advice.hpp"
#include "report/kernel_names.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/report/launch_measures.hpp"

namespace warpscope {
namespace {

constexpr size_t kMostLinesShown = 5;

/// What a limit is set on.
struct Measure {
  std::optional<double> Budget::* limit;
  LaunchMeasure of;
  std::string_view unit, adviceKind;
};

constexpr Measure kMeasures[] = {
    {&Budget::maxBankConflicts, LaunchMeasure::BankConflicts, " bank conflicts", advice_kinds::kBankConflict.name},
    {&Budget::maxSectorsPerRequest, LaunchMeasure::SectorsPerRequest, " sectors per request",
     advice_kinds::kUncoalesced.name},
    {&Budget::minOccupancy, LaunchMeasure::OccupancyPercent, "% occupancy", advice_kinds::kLowOccupancy.name},
    {&Budget::maxDivergentBranches, LaunchMeasure::DivergentBranches, " divergent branches",
     advice_kinds::kDivergence.name},
    {&Budget::minActiveLanes, LaunchMeasure::ActiveLanes, " active lanes per instruction",
     advice_kinds::kDivergence.name},
    {&Budget::maxWarpInstructions, LaunchMeasure::WarpInstructions, " warp instructions", {}},
    {&Budget::maxRegisters, LaunchMeasure::Registers, " registers per {{thread}}", {}},
    {&Budget::maxLocalBytes, LaunchMeasure::LocalBytes, " bytes of {{local}} memory per {{thread}}",
     advice_kinds::kLocalArray.name},
    {&Budget::maxEstimatedMicroseconds, LaunchMeasure::Microseconds, " microseconds of estimated time", {}}};

std::string amountText(double amount) {
  if (amount < 1e18 && amount == static_cast<double>(static_cast<uint64_t>(amount))) return grouped(amount);
  return fmt::format("{:.5g}", amount);
}

/// A report of the first release has only the totals of the launches past its cap. This is their mean, as one launch.
std::optional<LaunchReport> meanOfOmitted(const KernelReport& kernel, const std::vector<const LaunchReport*>& listed) {
  if (kernel.launches <= listed.size() || !kernel.worstOmitted.empty()) return std::nullopt;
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
  mean.estimatedSeconds = (kernel.estimatedSeconds - sum.estimatedSeconds) / omitted;
  for (LineReport& line : mean.lines) {
    const auto known =
        std::ranges::find_if(sum.lines, [&](auto& l) { return l.line == line.line && l.file == line.file; });
    reduce(line.counters, known == sum.lines.end() ? Counters() : known->counters);
  }
  return mean;
}

/// Judges one kernel's launches by one limit.
struct BudgetCheck {
  const Measure& measure;
  double limit;
  const std::vector<const LaunchReport*>& launches;
  const KernelReport& kernel;
  const Report& report;
  const KernelNames& names;

  Terms say() const { return {kernel.language}; }

  /// Lines for which `isLeftOut` holds do not count, and only those for which `isShown` holds are listed.
  std::optional<Finding> run(const IsExempt& isLeftOut, const IsExempt& isShown) const {
    const auto excess = [&](const LaunchReport* launch) {
      return (amountOf(measure.of, *launch, isLeftOut) - limit) * (isBetterHigh(measure.of) ? -1 : 1);
    };
    const uint64_t broken = std::ranges::count_if(launches, [&](auto* launch) { return excess(launch) > 1e-9; });
    if (broken == 0) return std::nullopt;
    const LaunchReport& worst = **std::ranges::max_element(launches, {}, excess);
    Finding finding{
        .kind = FindingKind::Budget,
        .message = fmt::format("`{}` has {}{}, and the budget is at {} {}{}", names.title(kernelKeyOf(kernel)),
                               amountText(amountOf(measure.of, worst, isLeftOut)), say().of(measure.unit),
                               isBetterHigh(measure.of) ? "least" : "most", amountText(limit),
                               measure.unit.starts_with('%') ? "%" : ""),
        .locations = offendingLines(worst, isShown),
        .kernel = kernel.kernel,
        .count = broken,
        .kernelFile = kernel.kernelFile};
    if (finding.locations.empty()) finding.locations.push_back({report.locate(kernel)});
    addFix(finding, worst);
    return finding;
  }

  /// A budget does not pass because the report lacks the amount that it limits.
  std::optional<Finding> unknownAmount() const {
    const bool lacksFrame = measure.of == LaunchMeasure::LocalBytes && kernel.counters.localRequests != 0 &&
                            kernel.occupancy.resources.frameBytes == 0;
    const bool lacksTime =
        measure.of == LaunchMeasure::Microseconds && kernel.checkedLaunches() != 0 && kernel.estimatedSeconds == 0;
    if (!lacksFrame && !lacksTime) return std::nullopt;
    return Finding{
        .kind = FindingKind::Budget,
        .message = fmt::format("the budget of `{}` cannot be checked, because the report does not say {}",
                               names.title(kernelKeyOf(kernel)),
                               lacksFrame ? say()("how much {{local}} memory it uses") : "how long it takes"),
        .locations = {{report.locate(kernel)}},
        .kernel = kernel.kernel,
        .kernelFile = kernel.kernelFile};
  }

  std::vector<FindingLocation> offendingLines(const LaunchReport& launch, const IsExempt& isShown) const {
    const bool isLocal = measure.of == LaunchMeasure::LocalBytes;
    const double harmless = measure.of == LaunchMeasure::SectorsPerRequest ? limit : 0;
    std::vector<std::pair<double, const LineReport*>> lines;
    for (const LineReport& line : launch.lines) {
      const double amount = isLocal ? line.counters.localRequests : amountOf(measure.of, line.counters);
      if (amount > harmless && isShown(line)) lines.emplace_back(-amount, &line);
    }
    std::ranges::sort(lines);
    lines.resize(std::min(lines.size(), kMostLinesShown));
    std::vector<FindingLocation> locations;
    locations.reserve(lines.size());
    for (const auto& [negated, line] : lines) {
      locations.push_back(
          {{line->file, line->line}, fmt::format("{}{}", amountText(-negated), isLocal ? " requests" : measure.unit)});
    }
    return locations;
  }

  void addFix(Finding& finding, const LaunchReport& worst) const {
    if (measure.of == LaunchMeasure::OccupancyPercent) {
      finding.notes.push_back("it is limited by " + limiterText(worst.occupancy, {kernel.language}));
      finding.fix = howToRaise(worst.occupancy, {kernel.language});
      return;
    }
    const BlockResources& block = worst.occupancy.resources;
    const bool spills = measure.of == LaunchMeasure::LocalBytes && block.spilledBytes != 0;
    if (spills) finding.notes.push_back(fmt::format("{} are spilled registers", counted(block.spilledBytes, "byte")));
    if ((spills || measure.of == LaunchMeasure::Registers) && block.registersEstimated)
      finding.notes.emplace_back("registers are estimated here; they are counted where NVIDIA's `ptxas` is installed");
    if (measure.of == LaunchMeasure::Registers)
      finding.fix = say()("keep fewer values at once: give each {{thread}} less of the work, or unroll less");
    for (const Advice& advice : adviseOn(kernel, report)) {
      const bool helps = advice.kind.name == measure.adviceKind ||
                         (spills && advice.kind.name == advice_kinds::kRegisterSpill.name) ||
                         (measure.of == LaunchMeasure::Microseconds && advice.secondsSaved > 0);
      if (!helps) continue;
      finding.notes.push_back(advice.cause);
      finding.fix = advice.fix;
      return;
    }
  }
};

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

std::vector<Finding> checkBudget(const Report& report, const Budget& budget, std::span<const Suppression> rules) {
  std::vector<Finding> findings;
  std::vector<Measure> active(std::begin(kMeasures), std::end(kMeasures));
  std::erase_if(active, [&](const Measure& measure) { return !(budget.*measure.limit); });
  const auto isCounted = [](const Measure& measure) { return needsCounters(measure.of); };
  if (report.analysis == AnalysisLevel::Off && std::erase_if(active, isCounted) > 0) {
    findings.push_back({.kind = FindingKind::Budget,
                        .message = "a budget on counters cannot be checked, because the analysis is off",
                        .fix = "run with --analysis counters or --analysis all"});
  }
  if (report.launchCount() != 0 && report.uncheckedLaunches() == report.launchCount() &&
      std::erase_if(active, isCounted) > 0) {
    findings.push_back({.kind = FindingKind::Budget,
                        .message = "a budget on counters cannot be checked, because no launch was analysed",
                        .fix = "check the values of --only-kernel, --launch-skip and --launch-count"});
  }
  if (active.empty()) return findings;

  const KernelNames names(report);
  const IsExempt isExempt = [&](const LineReport& line) { return isExemptFromBudgets(line, report, rules); };
  std::map<KernelKey, std::vector<const LaunchReport*>> launchesOf;
  for (const LaunchReport& launch : report.launches) launchesOf[kernelKeyOf(launch)].push_back(&launch);
  for (const KernelReport& kernel : report.kernels) {
    if (kernel.standIn) continue;
    std::vector<const LaunchReport*> launches = launchesOf[kernelKeyOf(kernel)];
    const std::optional<LaunchReport> mean = meanOfOmitted(kernel, launches);
    if (mean) launches.push_back(&*mean);
    for (const LaunchReport& launch : kernel.worstOmitted) launches.push_back(&launch);
    for (const Measure& measure : active) {
      const BudgetCheck check{measure, *(budget.*measure.limit), launches, kernel, report, names};
      std::optional<Finding> found = check.run(isExempt, std::not_fn(isExempt));
      if (!found) found = check.run({}, isExempt);
      if (!found) found = check.unknownAmount();
      if (found) findings.push_back(std::move(*found));
    }
  }
  return findings;
}

}  // namespace warpscope
