#include "report/diff.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/base/text.hpp"

namespace warpscope {
namespace {

/// The counters of which fewer is better.
constexpr std::pair<uint64_t Counters::*, std::string_view> kCosts[] = {
    {&Counters::globalLoadSectors, "global load sectors"},
    {&Counters::globalStoreSectors, "global store sectors"},
    {&Counters::sharedLoadWavefronts, "shared load wavefronts"},
    {&Counters::sharedStoreWavefronts, "shared store wavefronts"},
    {&Counters::bankConflicts, "bank conflicts"},
    {&Counters::divergentBranches, "divergent branches"},
    {&Counters::atomicConflicts, "atomic conflicts"},
    {&Counters::constantAddresses, "constant addresses"},
    {&Counters::localRequests, "local requests"},
    {&Counters::warpInstructions, "warp instructions"},
};

struct Side {
  const Report& report;
  const KernelReport& kernel;

  double perLaunch(uint64_t total) const { return static_cast<double>(total) / std::max<uint64_t>(1, kernel.launches); }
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

std::vector<Change> changesOf(const Side& before, const Side& after, double tolerance) {
  std::vector<Change> changes;
  const auto compare = [&](std::string_view measure, double from, double to, bool higherIsWorse) {
    if (from == to) return false;
    const bool worse = (to > from) == higherIsWorse;
    changes.push_back({std::string(measure), from, to, worse, worse && std::abs(to - from) > tolerance * from});
    return worse;
  };
  if (before.report.analysis != AnalysisLevel::Off && after.report.analysis != AnalysisLevel::Off) {
    for (const auto& [counter, measure] : kCosts) {
      const double from = before.perLaunch(before.kernel.counters.*counter);
      const double to = after.perLaunch(after.kernel.counters.*counter);
      if (compare(measure, from, to, true)) changes.back().where = whereItRose(counter, before, after);
    }
  }
  compare("occupancy %", 100 * before.kernel.occupancy.fraction(), 100 * after.kernel.occupancy.fraction(), false);
  return changes;
}

/// The findings of `report` that `other` lacks. Each of `other`'s accounts for one, on a line with the same text if
/// there is such a one.
std::vector<Finding> findingsOnlyIn(const Report& report, const Report& other) {
  const auto textOf = [](const Finding& finding, const Report& in) {
    return finding.locations.empty() ? ""
                                     : in.sourceLine(finding.locations[0].where.file, finding.locations[0].where.line);
  };
  std::vector<Finding> unmatched = report.findings, candidates = other.findings;
  for (const bool needsSameText : {true, false}) {
    std::erase_if(unmatched, [&](const Finding& finding) {
      const auto match = std::ranges::find_if(candidates, [&](const Finding& candidate) {
        return candidate.kind == finding.kind && candidate.severity == finding.severity &&
               shortKernelName(candidate.kernel) == shortKernelName(finding.kernel) &&
               (!needsSameText || textOf(candidate, other) == textOf(finding, report));
      });
      if (match == candidates.end()) return false;
      candidates.erase(match);
      return true;
    });
  }
  return unmatched;
}

/// The kernel of the same signature, or else the only one of the same name, whose parameters must have changed.
const KernelReport* counterpart(const KernelReport& kernel, const Report& own, const Report& other) {
  const auto exact = std::ranges::find(other.kernels, kernel.kernel, &KernelReport::kernel);
  if (exact != other.kernels.end()) return &*exact;
  const auto sameName = [&](const KernelReport& k) {
    return shortKernelName(k.kernel) == shortKernelName(kernel.kernel);
  };
  if (std::ranges::count_if(own.kernels, sameName) != 1 || std::ranges::count_if(other.kernels, sameName) != 1) {
    return nullptr;
  }
  return &*std::ranges::find_if(other.kernels, sameName);
}

}  // namespace

size_t ReportDiff::regressions() const {
  size_t count = std::ranges::count(newFindings, Severity::Error, &Finding::severity);
  for (const KernelDiff& kernel : changed) count += std::ranges::count(kernel.changes, true, &Change::regression);
  return count;
}

ReportDiff diffReports(const Report& before, const Report& after, double tolerance) {
  ReportDiff diff{.newFindings = findingsOnlyIn(after, before), .fixedFindings = findingsOnlyIn(before, after)};
  if (before.device.name != after.device.name) {
    diff.caveats.push_back(fmt::format("the devices differ: {} and {}", before.device.name, after.device.name));
  }
  if (before.analysis != after.analysis) {
    diff.caveats.push_back(
        fmt::format("the analysis levels differ: {} and {}", nameOf(before.analysis), nameOf(after.analysis)));
  }
  for (const KernelReport& kernel : after.kernels) {
    const KernelReport* old = counterpart(kernel, after, before);
    if (old == nullptr) {
      diff.added.push_back(kernel.kernel);
      continue;
    }
    if (old->launches != kernel.launches) {
      diff.caveats.push_back(fmt::format("`{}` went from {} to {}; costs are compared per launch",
                                         shortKernelName(kernel.kernel), grouped(old->launches),
                                         counted(kernel.launches, "launch", "launches")));
    }
    std::vector<Change> changes = changesOf({before, *old}, {after, kernel}, tolerance);
    if (changes.empty()) {
      ++diff.unchanged;
    } else {
      diff.changed.push_back({kernel.kernel, std::move(changes)});
    }
  }
  for (const KernelReport& kernel : before.kernels) {
    if (counterpart(kernel, before, after) == nullptr) diff.removed.push_back(kernel.kernel);
  }
  return diff;
}

}  // namespace warpscope
