#include "frontend/command/learn/assessment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <csignal>
#include <cstring>

#include "frontend/command/learn/measures.hpp"
#include "sim/base/text.hpp"

namespace warpscope::learn {
namespace {

/// An empty `problem` passes.
Check checkOf(std::string_view name, std::string text, std::string problem) {
  const bool passed = problem.empty();
  return {std::string(name), std::move(text), passed, std::move(problem)};
}

const std::string* firstImportWith(const Attempt& attempt, std::initializer_list<std::string_view> parts) {
  for (const std::string& symbol : attempt.imports) {
    const auto isInSymbol = [&](std::string_view part) { return symbol.find(part) != std::string::npos; };
    if (std::ranges::any_of(parts, isInSymbol)) return &symbol;
  }
  return nullptr;
}

/// The report is a file, which an answer that opens files or starts programs could replace.
const std::string* firstImportThatWrites(const Attempt& attempt) {
  constexpr std::string_view kCalls[] = {"creat",       "execl",   "execlp",   "execv",   "execve", "execvp", "fopen",
                                         "fopen64",     "freopen", "mprotect", "open",    "open64", "openat", "popen",
                                         "posix_spawn", "rename",  "renameat", "syscall", "system"};
  const auto call = std::ranges::find_first_of(attempt.imports, kCalls);
  return call != attempt.imports.end() ? &*call
                                       : firstImportWith(attempt, {"basic_ofstream", "basic_fstream", "basic_filebuf"});
}

bool ranOutOfTime(const Attempt& attempt) {
  const auto isEndless = [](const Finding& f) {
    return f.kind == FindingKind::Timeout || f.kind == FindingKind::Deadlock;
  };
  return attempt.lastStep.timedOut || (attempt.report && std::ranges::any_of(attempt.report->findings, isEndless));
}

std::string problemWithRun(const Lesson& lesson, const Attempt& attempt) {
  const ContainedResult& run = attempt.lastStep;
  if (run.timedOut) return fmt::format("it was stopped after {} seconds", lesson.timeLimitSeconds);
  if (!run.excess.empty()) return "it was stopped for using " + run.excess;
  if (ranOutOfTime(attempt)) return "a kernel did not finish";
  if (run.signal == SIGXFSZ) return "it wrote too much output";
  if (run.signal != 0) return fmt::format("it crashed ({})", strsignal(run.signal));
  if (!attempt.log.finished) return "it ended before the harness had tried every case";
  return attempt.report ? "" : "it left no report";
}

std::string problemWithResults(const HarnessLog& log) {
  if (log.cases == 0) return "the harness tried no case";
  if (log.wrongCases.empty()) return {};
  return fmt::format("wrong in {} of {}; for {}", log.wrongCases.size(), counted(log.cases, "case"), log.wrongCases[0]);
}

/// Warnings count too: some are races that happen to do no harm on one card.
std::string problemWithFindings(const Attempt& attempt) {
  const Report& report = *attempt.report;
  const auto worst = std::ranges::min_element(report.findings, {}, &Finding::severity);
  if (worst != report.findings.end() && worst->severity != Severity::Note) {
    const uint32_t line = worst->locations.empty() ? 0 : worst->locations[0].where.line;
    return fmt::format("{}{}: {}", nameOf(worst->kind), line != 0 ? fmt::format(" on line {}", line) : "",
                       worst->message);
  }
  if (report.findingsSuppressed > 0) return "it suppresses a finding; remove the `warpscope: ignore` and see why";
  if (report.analysis != AnalysisLevel::All || report.uncheckedLaunches() != 0) return "it turns the checks off";
  const std::string* hider = firstImportWith(attempt, {"warpscopeBeginObservation", "warpscopeTakeReport",
                                                       "warpscopeReset", "setenv", "putenv", "dlsym", "dlvsym"});
  if (hider == nullptr) hider = firstImportThatWrites(attempt);
  return hider != nullptr ? fmt::format("it calls `{}`, which can keep findings from the checker", *hider) : "";
}

/// The inputs are in device memory, so host code can work on them only through a copy or memory that both can reach.
std::string problemWithHost(const Lesson& lesson, const Attempt& attempt) {
  const Report& report = *attempt.report;
  if (report.kernels.empty()) return "no kernel ran";
  if (lesson.hostData) return {};
  if (report.transfers.deviceToHost.bytes > attempt.log.bytesToHost) return "it copies data to the host";
  if (report.transfers.deviceToDevice.bytes > 0) return "it moves data with a copy in place of a kernel";
  const std::string* mapped = firstImportWith(
      attempt, {"MallocManaged", "AllocManaged", "ManagedVar", "MallocHost", "AllocHost", "HostAlloc", "HostRegister"});
  return mapped != nullptr ? fmt::format("it uses memory that the host can reach (`{}`)", *mapped) : "";
}

std::string boundsText(const Goal& goal) {
  if (!goal.atMost) return fmt::format("at least {}", *goal.atLeast);
  if (goal.atLeast.value_or(0) == *goal.atMost) return fmt::format("{}", *goal.atMost);
  return goal.atLeast ? fmt::format("{} to {}", *goal.atLeast, *goal.atMost) : fmt::format("at most {}", *goal.atMost);
}

Check checkGoal(const Goal& goal, const Attempt& attempt) {
  // A harness may give up on a wrong answer before it counts any work.
  if (!goal.per.empty() && !attempt.log.amounts.contains(goal.per) && !attempt.log.wrongCases.empty()) {
    return checkOf(goal.name, goal.text, "it can be measured once the results are right");
  }
  const double value = measure(goal, *attempt.report, attempt.log);
  constexpr double kRounding = 1e-9;
  return {goal.name, goal.text, shortfall(goal, value) <= kRounding * std::abs(value),
          fmt::format("{}{}: {}; the goal is {}", goal.name, goal.per.empty() ? "" : " per " + goal.per, figure(value),
                      boundsText(goal)),
          value};
}

}  // namespace

std::string_view nameOf(Grade grade) {
  constexpr std::array kNames{"pass", "fail", "build-error", "crash", "timeout", "missing"};
  return kNames.at(static_cast<size_t>(grade));
}

size_t Assessment::passed() const { return std::ranges::count(checks, true, &Check::passed); }

std::string Assessment::reason() const {
  // A finding is usually the cause of whatever else went wrong.
  const Check* telling = nullptr;
  for (const Check& check : checks) {
    if (!check.passed && (telling == nullptr || check.name == kFindingsCheck)) telling = &check;
  }
  return telling != nullptr ? telling->detail : "";
}

size_t checkCount(const Lesson& lesson) {
  return std::array{kBuildCheck, kRunCheck, kResultsCheck, kFindingsCheck, kHostCheck}.size() + lesson.goals.size();
}

Assessment assess(const Lesson& lesson, const Attempt& attempt) {
  std::vector checks{checkOf(kBuildCheck, "It builds", attempt.buildProblem)};
  if (!checks.back().passed) return {Grade::BuildError, checks};

  checks.push_back(checkOf(kRunCheck, "It runs to the end", problemWithRun(lesson, attempt)));
  const Check findings =
      checkOf(kFindingsCheck, "It has no errors or warnings", attempt.report ? problemWithFindings(attempt) : "");
  if (!checks.back().passed) {
    if (attempt.report && attempt.report->hasErrors()) checks.push_back(findings);
    return {ranOutOfTime(attempt) ? Grade::Timeout : Grade::Crash, checks};
  }

  checks.push_back(checkOf(kResultsCheck, "Its results are right", problemWithResults(attempt.log)));
  checks.push_back(findings);
  checks.push_back(checkOf(kHostCheck, "Kernels do the work, not the host", problemWithHost(lesson, attempt)));
  for (const Goal& goal : lesson.goals) checks.push_back(checkGoal(goal, attempt));
  return {std::ranges::all_of(checks, &Check::passed) ? Grade::Pass : Grade::Fail, checks};
}

double shareOfPoints(const Lesson& lesson, const Assessment& assessment) {
  if (assessment.grade != Grade::Fail) return assessment.grade == Grade::Pass ? 1 : 0;
  // A starter whose faults the lesson does not state has at least that of its results.
  size_t mended = lesson.starterFails.empty() ? 1 : 0, failed = 0;
  for (const Check& check : assessment.checks) {
    if (!check.passed && std::ranges::count(lesson.goals, check.name, &Goal::name) == 0) return 0;
    failed += check.passed ? 0 : 1;
    mended += check.passed && std::ranges::count(lesson.starterFails, check.name) > 0 ? 1 : 0;
  }
  return static_cast<double>(mended) / static_cast<double>(mended + failed);
}

std::string figure(double value) {
  if (value == 0 || std::abs(value) >= 1000) return fmt::format("{:.0f}", value);
  std::string text = fmt::format("{:.{}f}", value, 3 - static_cast<int>(std::floor(std::log10(std::abs(value)))));
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

}  // namespace warpscope::learn
