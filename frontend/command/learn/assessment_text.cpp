#include "frontend/command/learn/assessment_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "sim/base/text_file.hpp"
#include "viz/diagnostic.hpp"

namespace warpscope::learn {
namespace {

constexpr size_t kMostShown = 3, kMostOutputLines = 30;

void addOutput(Page& page, std::string_view heading, std::string_view output) {
  const std::vector<std::string> lines = splitLines(output);
  if (output.empty()) return;
  page.add(heading, Style::Bold).endLine();
  for (size_t i = 0; i < std::min(lines.size(), kMostOutputLines); ++i) page.add("  ").add(lines[i]).endLine();
  if (lines.size() > kMostOutputLines) page.add("  (and more)", Style::Dim).endLine();
  page.endLine();
}

}  // namespace

void addEvidence(Page& page, const Attempt& attempt, const Assessment& assessment) {
  const ContainedResult& step = attempt.lastStep;
  if (assessment.grade == Grade::BuildError) return addOutput(page, "The compiler said:", step.err);
  addOutput(page, "The program printed:", step.out);
  // Otherwise stderr mostly repeats the findings.
  if (!attempt.report || !attempt.report->hasErrors()) addOutput(page, "The program printed on stderr:", step.err);
  if (!attempt.report) return;

  const Report& report = *attempt.report;
  size_t shown = 0;
  for (const Finding& finding : report.findings) {
    // Warnings that follow an error are mostly its echo.
    if ((report.hasErrors() && finding.severity != Severity::Error) || ++shown > kMostShown) continue;
    addFinding(page, finding, report);
    page.endLine();
  }
  const auto isMissedGoal = [](const Check& check) { return check.value && !check.passed; };
  if (report.hasErrors() || std::ranges::none_of(assessment.checks, isMissedGoal)) return;
  std::vector<Advice> advice = adviseOn(report);
  // The harness's copies are not the student's to mend, and a fix needs saying only once.
  const bool copiesAreOwn = report.transfers.hostToDevice.bytes > attempt.log.bytesToDevice;
  std::set<std::string> fixes;
  std::erase_if(advice, [&](const Advice& each) {
    return (each.kind == advice_kinds::kCopies && !copiesAreOwn) || !fixes.insert(each.fix).second;
  });
  for (size_t i = 0; i < std::min(advice.size(), kMostShown); ++i) {
    addAdvice(page, advice[i], report);
    page.endLine();
  }
}

void addChecks(Page& page, const Assessment& assessment) {
  constexpr size_t kTextColumn = 8;
  for (const Check& check : assessment.checks) {
    page.add("  ").add(check.passed ? "pass" : "FAIL", check.passed ? Style::Good : Style::Error);
    page.padTo(kTextColumn).addWrapped(check.text, check.passed ? Style::Plain : Style::Bold).endLine();
    if (check.detail.empty()) continue;
    page.padTo(kTextColumn).addWrapped(check.detail, check.passed ? Style::Dim : Style::Plain).endLine();
  }
}

void addLines(Page& page, std::string_view text) {
  for (const std::string& line : splitLines(text)) page.add(line).endLine();
}

}  // namespace warpscope::learn
