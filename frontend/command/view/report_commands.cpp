#include <unistd.h>

#include <algorithm>

#include "frontend/command/view/commands.hpp"
#include "frontend/session/options/report_files.hpp"
#include "frontend/system/files.hpp"
#include "report/json.hpp"
#include "report/merge.hpp"
#include "sim/base/error.hpp"
#include "sim/report/suppression.hpp"
#include "viz/diff_text.hpp"
#include "viz/html/html.hpp"
#include "viz/text.hpp"

namespace warpscope::view {
namespace {

constexpr std::string_view kStandardStream = "-";

Report load(const std::string& path) { return loadReport(path == kStandardStream ? "/dev/stdin" : path); }

Report loadMerged(const std::vector<std::string>& paths) {
  std::vector<Report> reports(paths.size());
  std::ranges::transform(paths, reports.begin(), load);
  return reports.size() == 1 ? std::move(reports[0]) : mergeRanks(std::move(reports));
}

/// One report may be written back over itself, as when budgets are added to it. It may also be what feeds a pipe.
void prepare(ReportFiles outputs, const std::vector<std::string>& inputs) {
  if (std::ranges::count_if(outputs.all(), &OutputFile::isStandardOutput) > 1) {
    throw InputError("only one of --json, --sarif and --html can go to standard output");
  }
  requireSeparateFiles(outputs.all());
  const std::string& first = inputs.at(0);
  if (inputs.size() == 1 && (first == kStandardStream || isStream(first) || isSameFile(first, outputs.json.path()))) {
    outputs.json = {};
  }
  outputs.prepare(inputs);
}

}  // namespace

bool showReport(const ReportRequest& request) {
  const ReportFiles outputs{jsonReportAt(request.json), sarifReportAt(request.sarif), htmlReportAt(request.html)};
  prepare(outputs, request.files);
  Report report = loadMerged(request.files);
  std::vector<Finding> overBudget = checkBudget(report, request.budget);
  std::erase_if(overBudget, [&](const Finding& finding) { return isSuppressed(finding, report); });
  for (const Finding& finding : overBudget) {
    if (std::ranges::count(report.findings, finding.message, &Finding::message) == 0)
      report.findings.push_back(finding);
  }
  TextOptions options = textOptionsFor(STDOUT_FILENO);
  options.showAll = request.all;
  outputs.write(report);
  if (std::ranges::none_of(outputs.all(), &OutputFile::isStandardOutput)) printWhole(renderText(report, options));
  return overBudget.empty() && !(request.failOnError && report.hasErrors());
}

bool showDiff(const DiffRequest& request) {
  if (!(request.tolerancePercent >= 0)) throw InputError("--tolerance takes a percentage from 0 up");
  const OutputFile page = htmlReportAt(request.html);
  page.requireNotAmong({request.before, request.after});
  page.discardEarlier();
  const Report before = load(request.before), after = load(request.after);
  if (request.failOnRegression && before.analysis != AnalysisLevel::Off && after.analysis == AnalysisLevel::Off) {
    throw InputError(request.after +
                     " was made with --analysis off, so it has no counters in which to find a regression");
  }
  const ReportDiff diff = diffReports(before, after, request.tolerancePercent / 100);
  if (page) page.write(renderDiffHtml(diff, before, after));
  if (!page.isStandardOutput()) printWhole(renderDiff(diff, after, textOptionsFor(STDOUT_FILENO)));
  return !request.failOnRegression || diff.passes();
}

}  // namespace warpscope::view
