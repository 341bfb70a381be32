#include "frontend/testing/include/testing_api.h"
#include "frontend/session/unwritten_bytes.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "frontend/session/session.hpp"
#include "report/budget.hpp"
#include "report/json.hpp"
#include "sim/base/error.hpp"
#include "viz/text.hpp"

extern "C" void warpscopeClearErrors();

struct WarpscopeReport {
  warpscope::Report observed;
  std::vector<warpscope::Finding> earlier;  ///< Set aside while observing; they still count against the program.
  bool ended = false;
};

namespace warpscope {
namespace {

const char* keep(std::string text) {
  thread_local std::string kept;
  kept = std::move(text);
  return kept.c_str();
}

/// Without colour, since a test framework may put it in a log.
TextOptions plainText() {
  TextOptions options = textOptionsFor(STDERR_FILENO);
  options.color = false;
  return options;
}

std::string render(const std::vector<Finding>& findings, const Report& report) {
  std::string text;
  for (const Finding& finding : findings) text += renderFinding(finding, report, plainText());
  return text;
}

std::string explainBudget(const Report& report, std::string_view name, double value) {
  const auto* limit = std::ranges::find(kBudgetLimits, name, &BudgetLimit::flag);
  if (limit == kBudgetLimits.end())
    return fmt::format("warpscope has no budget '{}'; see `warpscope run --help`\n", name);
  if (report.kernels.empty()) return "no kernel ran, so no budget was kept\n" + render(report.findings, report);
  Budget budget;
  try {
    setBudgetLimit(budget, *limit, fmt::format("{}", value));
  } catch (const InputError& error) {
    return fmt::format("{}\n", error.what());
  }
  return render(checkBudget(report, budget), report);
}

}  // namespace
}  // namespace warpscope

using namespace warpscope;

WarpscopeReport* warpscopeBeginObservation() {
  return new WarpscopeReport{.earlier = Session::instance().takeReport().findings};
}

void warpscopeEndObservation(WarpscopeReport* report) {
  if (std::exchange(report->ended, true)) return;
  Session& session = Session::instance();
  warpscopeClearErrors();
  handResultsToTest();
  report->observed = session.takeReport();
  for (Finding& finding : std::exchange(report->earlier, {})) session.report().addFinding(std::move(finding));
}

void warpscopeReturnFindings(const WarpscopeReport* report) {
  for (const Finding& finding : report->observed.findings) Session::instance().report().addFinding(finding);
}

void warpscopeFreeReport(WarpscopeReport* report) {
  warpscopeEndObservation(report);
  delete report;
}

uint64_t warpscopeLaunchCount(const WarpscopeReport* report) {
  return report->observed.launches.size() + report->observed.launchesOmitted;
}

double warpscopeOccupancy(const WarpscopeReport* report) {
  double lowest = report->observed.launches.empty() ? 0 : 1;
  for (const LaunchReport& launch : report->observed.launches) lowest = std::min(lowest, launch.occupancy.fraction());
  for (const KernelReport& kernel : report->observed.kernels) {
    for (const LaunchReport& launch : kernel.worstOmitted) lowest = std::min(lowest, launch.occupancy.fraction());
  }
  return 100 * lowest;
}

int warpscopeCounter(const WarpscopeReport* report, const char* name, unsigned line, uint64_t* value) {
  const auto* field = std::ranges::find(kCounterFields, name, &CounterField::name);
  if (field == kCounterFields.end() || report->observed.analysis == AnalysisLevel::Off ||
      report->observed.uncheckedLaunches() != 0)
    return 0;
  *value = 0;
  for (const KernelReport& kernel : report->observed.kernels) {
    for (const LineReport& each : kernel.lines)
      *value += line == 0 || each.line == line ? each.counters.*field->member : 0;
  }
  return 1;
}

int warpscopeFinding(const WarpscopeReport* report, size_t index, WarpscopeFinding* finding) {
  if (index >= report->observed.findings.size()) return 0;
  const Finding& found = report->observed.findings[index];
  const SourceLocation* where = found.locations.empty() ? nullptr : &found.locations[0].where;
  // The names are string literals, so they end in a NUL.
  *finding = {&nameOf(found.kind).front(), &nameOf(found.severity).front(), found.message.c_str(),
              where != nullptr ? where->file.c_str() : "", where != nullptr ? where->line : 0};
  return 1;
}

const char* warpscopeReportText(const WarpscopeReport* report) {
  return keep(renderText(report->observed, plainText()));
}

const char* warpscopeReportJson(const WarpscopeReport* report) { return keep(toJson(report->observed)); }

const char* warpscopeCheckFindings(const WarpscopeReport* report, int includeWarnings) {
  const Severity mildest = includeWarnings != 0 ? Severity::Warning : Severity::Error;
  std::vector<Finding> findings = report->observed.findings;
  std::erase_if(findings, [&](const Finding& finding) { return finding.severity > mildest; });
  return keep(render(findings, report->observed));
}

const char* warpscopeCheckHasFinding(const WarpscopeReport* report, const char* kind, unsigned line) {
  const std::vector<Finding>& findings = report->observed.findings;
  const auto isOnLine = [&](const FindingLocation& location) { return location.where.line == line; };
  const auto matches = [&](const Finding& finding) {
    return nameOf(finding.kind) == kind && (line == 0 || std::ranges::any_of(finding.locations, isOnLine));
  };
  if (std::ranges::any_of(findings, matches)) return "";
  return keep(fmt::format("there is no finding of kind '{}'{}\n{}", kind,
                          line != 0 ? fmt::format(" on line {}", line) : "", render(findings, report->observed)));
}

const char* warpscopeCheckBudget(const WarpscopeReport* report, const char* budget, double limit) {
  return keep(explainBudget(report->observed, budget, limit));
}
