#include "report/diff.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "report/kernel_names.hpp"
#include "sim/base/text.hpp"

namespace warpscope {
namespace {

/// The counters of which fewer is better.
constexpr std::pair<uint64_t Counters::*, std::string_view> kCosts[] = {
    {&Counters::globalLoadSectors, "global load sectors"},
    {&Counters::globalStoreSectors, "global store sectors"},
    {&Counters::sharedLoadWavefronts, "{{shared}} load wavefronts"},
    {&Counters::sharedStoreWavefronts, "{{shared}} store wavefronts"},
    {&Counters::bankConflicts, "bank conflicts"},
    {&Counters::divergentBranches, "divergent branches"},
    {&Counters::atomicConflicts, "atomic conflicts"},
    {&Counters::constantAddresses, "constant addresses"},
    {&Counters::localRequests, "{{local}} requests"},
    {&Counters::warpInstructions, "warp instructions"},
};

struct Side {
  const Report& report;
  const KernelReport& kernel;

  double perLaunch(uint64_t total) const {
    return static_cast<double>(total) / std::max<uint64_t>(1, kernel.checkedLaunches());
  }
};

/// Lines are matched by their text, since an edit above them changes their numbers.
SourceLocation whereItRose(uint64_t Counters::* counter, const Side& before, const Side& after) {
  std::map<std::string_view, double> old;
  for (const LineReport& line : before.kernel.lines) {
    old[before.report.sourceLine(line.file, line.line)] += before.perLaunch(line.counters.*counter);
  }
  old.erase("");
  SourceLocation where;
  double steepest = 0;
  for (const LineReport& line : after.kernel.lines) {
    const double rise = after.perLaunch(line.counters.*counter) - old[after.report.sourceLine(line.file, line.line)];
    if (rise <= steepest) continue;
    steepest = rise;
    where = {line.file, line.line};
  }
  return where;
}

std::vector<Change> changesOf(const Side& before, const Side& after, bool withCosts, double tolerance) {
  std::vector<Change> changes;
  const auto compare = [&](std::string_view measure, double from, double to, bool higherIsWorse) {
    if (from == to) return false;
    const bool worse = (to > from) == higherIsWorse;
    changes.push_back({std::string(measure), from, to, worse, worse && std::abs(to - from) > tolerance * from});
    return worse;
  };
  if (withCosts) {
    for (const auto& [counter, measure] : kCosts) {
      const double from = before.perLaunch(before.kernel.counters.*counter);
      const double to = after.perLaunch(after.kernel.counters.*counter);
      if (compare(measure, from, to, true)) changes.back().where = whereItRose(counter, before, after);
    }
  }
  compare("occupancy %", 100 * before.kernel.occupancy.fraction(), 100 * after.kernel.occupancy.fraction(), false);
  return changes;
}

bool hasFinding(const Report& report, FindingKind kind, const KernelReport* kernel) {
  return std::ranges::any_of(report.findings, [&](const Finding& finding) {
    return finding.kind == kind && (kernel == nullptr || report.findKernel(kernelKeyOf(finding)) == kernel);
  });
}

bool hasCrashed(const Report& report) {
  return report.has(FindingKind::ProgramEnded) || report.has(FindingKind::HostAccess);
}

bool needsAllChecks(FindingKind kind) {
  using enum FindingKind;
  constexpr FindingKind kKinds[] = {DataRace,          SameValueRace,     LockstepReliance, UninitializedRead,
                                    BarrierDivergence, ExitBeforeBarrier, MissingWait,      Aliasing,
                                    MissingFence,      IncompleteCheck};
  return std::ranges::count(kKinds, kind) != 0;
}

class Comparison {
 public:
  Comparison(const Report& before, const Report& after) : before_(before), after_(after) {
    // A fault makes the later launches fail. One that the old run had too, as a test may on purpose, hides nothing new.
    auto newFaults = std::ranges::count_if(after.kernels, &KernelReport::cutShort);
    for (const KernelPair& pair : pairs_) {
      successors_[pair.before] = pair.after;
      if (pair.before->cutShort && pair.after->cutShort) --newFaults;
    }
    afterEndedEarly_ = hasCrashed(after) || newFaults > 0;
  }

  ReportDiff run(double tolerance) && {
    compareRuns();
    for (const KernelPair& pair : pairs_) compareKernels(pair, tolerance);
    listUnpaired();
    compareFindings();
    return std::move(diff_);
  }

 private:
  void compareRuns() {
    if (before_.device.name != after_.device.name)
      diff_.caveats.push_back(fmt::format("the devices differ: {} and {}", before_.device.name, after_.device.name));
    const bool countedBefore = before_.analysis != AnalysisLevel::Off,
               countedAfter = after_.analysis != AnalysisLevel::Off;
    if (countedBefore != countedAfter) {
      diff_.notCompared.push_back(
          fmt::format("costs, since the {} run was made with --analysis off", countedAfter ? "old" : "new"));
    } else if (!countedAfter) {
      diff_.caveats.emplace_back("both runs were made with --analysis off, so they have no costs to compare");
    }
    if (before_.analysis == AnalysisLevel::All && after_.analysis != AnalysisLevel::All) {
      diff_.notCompared.push_back(
          fmt::format("races, barriers and unwritten memory, since the new run was made with --analysis {}",
                      nameOf(after_.analysis)));
    } else if (before_.analysis != AnalysisLevel::All && after_.analysis == AnalysisLevel::All) {
      diff_.caveats.emplace_back("the old run did not look for races or unwritten memory, so those may not be new");
    }
    if (afterEndedEarly_) diff_.notCompared.emplace_back("whatever the new run would have done after it was cut short");
  }

  void compareKernels(const KernelPair& pair, double tolerance) {
    const KernelReport &old = *pair.before, &kernel = *pair.after;
    const std::string oldName = oldNames_.title(kernelKeyOf(old)), name = newNames_.title(kernelKeyOf(kernel));
    if (shortKernelName(old.kernel) != shortKernelName(kernel.kernel))
      diff_.caveats.push_back(fmt::format("`{}` is compared with the old run's `{}`", name, oldName));
    if (old.launches != kernel.launches) {
      diff_.caveats.push_back(fmt::format("`{}` went from {} to {}; costs are compared per launch", name,
                                          grouped(old.launches), counted(kernel.launches, "launch", "launches")));
    }
    if (kernel.cutShort && !old.cutShort) {
      diff_.notCompared.push_back(fmt::format("the costs of `{}`, which did not finish in the new run", name));
    } else if (old.cutShort) {
      diff_.caveats.push_back(
          fmt::format("`{}` did not finish in the old run, so its costs there mean nothing", oldName));
    }
    compareSelections(old, kernel, name);
    const bool withCosts = std::min(before_.analysis, after_.analysis) != AnalysisLevel::Off && !old.cutShort &&
                           !kernel.cutShort && old.checkedLaunches() != 0 && kernel.checkedLaunches() != 0;
    diff_.kernels.push_back({pair, withCosts, changesOf({before_, old}, {after_, kernel}, withCosts, tolerance)});
  }

  void compareSelections(const KernelReport& old, const KernelReport& kernel, const std::string& name) {
    if (kernel.uncheckedLaunches > old.uncheckedLaunches ||
        (kernel.checkedLaunches() == 0 && old.checkedLaunches() != 0)) {
      diff_.notCompared.push_back(fmt::format("{} of `{}`, which the new run did not check",
                                              counted(kernel.uncheckedLaunches, "launch", "launches"), name));
    } else if (old.uncheckedLaunches != 0) {
      diff_.caveats.push_back(
          fmt::format("the old run did not check {} of `{}`, and the new run {}",
                      counted(old.uncheckedLaunches, "launch", "launches"), name,
                      kernel.uncheckedLaunches == 0 ? "checked all" : "left out " + grouped(kernel.uncheckedLaunches)));
    }
  }

  void listUnpaired() {
    std::set<const KernelReport*> paired;
    for (const KernelPair& pair : pairs_) paired.insert(pair.after);
    for (const KernelReport& kernel : after_.kernels) {
      if (!paired.contains(&kernel)) diff_.added.push_back(newNames_.title(kernelKeyOf(kernel)));
    }
    for (const KernelReport& kernel : before_.kernels) {
      if (successors_.contains(&kernel)) continue;
      diff_.notCompared.push_back(
          fmt::format("`{}`, which the new run did not launch", oldNames_.title(kernelKeyOf(kernel))));
    }
  }

  /// The kernel of the new run that an old finding's has become. Null if it has none.
  const KernelReport* successorOf(const Finding& old) const {
    const auto found = successors_.find(before_.findKernel(kernelKeyOf(old)));
    return found != successors_.end() ? found->second : nullptr;
  }

  bool areAlike(const Finding& old, const Finding& now, bool needsSameText) const {
    const auto textOf = [](const Finding& finding, const Report& in) {
      return finding.locations.empty()
                 ? ""
                 : in.sourceLine(finding.locations[0].where.file, finding.locations[0].where.line);
    };
    if (old.kind != now.kind || old.severity != now.severity) return false;
    if (needsSameText && textOf(old, before_) != textOf(now, after_)) return false;
    const KernelReport* successor = successorOf(old);
    return successor != nullptr ? successor == after_.findKernel(kernelKeyOf(now)) : old.kernel == now.kernel;
  }

  /// Whether the new run would have shown an old finding, had it still been there.
  bool wasLookedFor(const Finding& old) const {
    if (needsAllChecks(old.kind) && after_.analysis < before_.analysis) return false;
    if (afterEndedEarly_) return false;
    if (before_.findKernel(kernelKeyOf(old)) == nullptr) return true;
    const KernelReport* kernel = successorOf(old);
    if (kernel == nullptr || kernel->cutShort) return false;
    // It may have been in a launch that the new run only executed.
    if (needsAllChecks(old.kind) && kernel->uncheckedLaunches != 0) return false;
    // These hide the findings that they may have caused.
    if (needsAllChecks(old.kind) && old.kind != FindingKind::BarrierDivergence &&
        hasFinding(after_, FindingKind::BarrierDivergence, kernel))
      return false;
    return old.kind != FindingKind::UninitializedRead || !hasFinding(after_, FindingKind::OutOfBounds, kernel);
  }

  /// Each old finding accounts for one new one, on a line with the same text if there is such a one.
  void compareFindings() {
    std::vector<Finding> gone = before_.findings;
    diff_.newFindings = after_.findings;
    for (const bool needsSameText : {true, false}) {
      std::erase_if(diff_.newFindings, [&](const Finding& now) {
        const auto match =
            std::ranges::find_if(gone, [&](const Finding& old) { return areAlike(old, now, needsSameText); });
        if (match == gone.end()) return false;
        gone.erase(match);
        return true;
      });
    }
    for (Finding& old : gone) {
      // A report does not say which budgets its run had, and the costs themselves are compared anyway.
      if (old.kind == FindingKind::Budget) continue;
      (wasLookedFor(old) ? diff_.fixedFindings : diff_.uncheckedFindings).push_back(std::move(old));
    }
    diff_.suppressesMore = after_.findingsSuppressed > before_.findingsSuppressed;
  }

  const Report &before_, &after_;
  KernelNames oldNames_{before_}, newNames_{after_};
  std::vector<KernelPair> pairs_ = pairKernels(before_, after_);
  std::map<const KernelReport*, const KernelReport*> successors_;
  bool afterEndedEarly_ = false;
  ReportDiff diff_;
};

}  // namespace

size_t ReportDiff::changed() const {
  return std::ranges::count_if(kernels, [](const KernelDiff& kernel) { return !kernel.changes.empty(); });
}

size_t ReportDiff::unchanged() const {
  return std::ranges::count_if(kernels,
                               [](const KernelDiff& kernel) { return kernel.costsCompared && kernel.changes.empty(); });
}

size_t ReportDiff::regressions() const {
  size_t count = std::ranges::count(newFindings, Severity::Error, &Finding::severity);
  for (const KernelDiff& kernel : kernels) count += std::ranges::count(kernel.changes, true, &Change::regression);
  return count;
}

ReportDiff diffReports(const Report& before, const Report& after, double tolerance) {
  return Comparison(before, after).run(tolerance);
}

}  // namespace warpscope
