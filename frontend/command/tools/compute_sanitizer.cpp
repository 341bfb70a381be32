#include <fmt/format.h>

#include <algorithm>

#include "frontend/command/tools/tool_line.hpp"
#include "frontend/command/tools/tools.hpp"
#include "sim/base/text.hpp"

namespace warpscope::tools {
namespace {

constexpr std::string_view kSanitizerOptions =
    "--tool= --error-exitcode= --leak-check= --report-api-errors= --log-file= --launch-skip|-s= --launch-count|-c=";
constexpr std::string_view kIgnoredBySanitizer =
    "--racecheck-report= --show-backtrace= --print-limit= --print-level= --target-processes= --launch-timeout= "
    "--destroy-on-device-error= --check-device-heap= --padding= --demangle= --force-blocking-launches= --language= "
    "--require-cuda-init= --check-exit-code=";
constexpr std::string_view kSanitizerMark = "========= ";

/// The tool that reports a kind. Empty for one that all of them do, since it ends the program or says what was skipped.
std::string_view toolFor(FindingKind kind) {
  using enum FindingKind;
  switch (kind) {
    case DataRace:
    case SameValueRace:
    case LockstepReliance:
    case MissingWait:
    case MissingFence:
    case Aliasing: return "racecheck";
    case UninitializedRead: return "initcheck";
    case BarrierDivergence:
    case ExitBeforeBarrier:
    case WarpMask:
    case MbarrierMisuse: return "synccheck";
    case Deadlock:
    case Timeout:
    case Unsupported:
    case ProgramEnded:
    case NoLaunch:
    case IncompleteCheck: return {};
    default: return "memcheck";
  }
}

std::string describe(const Finding& finding, bool isError) {
  std::string text = fmt::format("{}{}: {}\n", kSanitizerMark,
                                 isError                              ? "Error"
                                 : finding.severity == Severity::Note ? "Note"
                                                                      : "Warning",
                                 finding.message);
  for (const FindingLocation& at : finding.locations) {
    if (at.where.line != 0)
      text +=
          fmt::format("{}    at {}{}{}\n", kSanitizerMark, lineText(at.where), at.label.empty() ? "" : ": ", at.label);
  }
  if (finding.block && finding.thread) {
    text += fmt::format("{}    by thread ({},{},{}) in block ({},{},{}) of {}\n", kSanitizerMark, finding.thread->x,
                        finding.thread->y, finding.thread->z, finding.block->x, finding.block->y, finding.block->z,
                        finding.kernel);
  }
  if (!finding.fix.empty()) text += fmt::format("{}    fix: {}\n", kSanitizerMark, finding.fix);
  return text + fmt::format("{}\n", kSanitizerMark);
}

}  // namespace

int runComputeSanitizer(const Words& words) {
  const ToolLine line("compute-sanitizer", words, kSanitizerOptions, kIgnoredBySanitizer);
  if (line.answersQuestion()) return 0;
  const std::string tool = line.choice("--tool", {"memcheck", "racecheck", "initcheck", "synccheck"});
  const bool wantsLeaks = line.choice("--leak-check", {"no", "full"}) == "full";
  const bool wantsApiErrors = line.choice("--report-api-errors", {"explicit", "all", "no"}) != "no";
  const auto errorStatus = static_cast<int>(line.number("--error-exitcode", 0) % 256);
  std::string text = fmt::format("{0}COMPUTE-SANITIZER\n{0}{1}\n", kSanitizerMark, line.introduction());
  const OutputFile log = logOf(line, "stdout", text);

  // Every check runs, so that a clean result does not hide what another tool would say.
  std::map<std::string, std::string> options{{"analysis", "all"}};
  for (const std::string name : {"launch-skip", "launch-count"}) {
    if (line.has("--" + name)) options[name] = line.get("--" + name);
  }
  const ToolRun run = runForTool(line, options);

  uint64_t errors = 0, warnings = 0;
  std::map<std::string_view, uint64_t> ofOtherTools;
  for (const Finding& finding : run.report.findings) {
    const std::string_view own = toolFor(finding.kind);
    if ((finding.kind == FindingKind::Leak && !wantsLeaks) ||
        (finding.kind == FindingKind::ApiError && !wantsApiErrors))
      continue;
    if (!own.empty() && own != tool) {
      if (finding.severity == Severity::Error) ++ofOtherTools[own];
      continue;
    }
    const bool isError = finding.severity == Severity::Error || finding.kind == FindingKind::Leak ||
                         finding.kind == FindingKind::ApiError || finding.kind == FindingKind::UninitializedRead;
    errors += isError ? 1 : 0;
    warnings += !isError && finding.severity == Severity::Warning ? 1 : 0;
    text += describe(finding, isError);
  }
  for (const auto& [other, count] : ofOtherTools)
    text += fmt::format("{}`--tool {}` would report {} besides.\n", kSanitizerMark, other, counted(count, "bug"));
  if (run.status != 0) text += fmt::format("{}Target application returned an error\n", kSanitizerMark);
  text += tool == "racecheck" ? fmt::format("{}RACECHECK SUMMARY: {} displayed ({}, {})\n", kSanitizerMark,
                                            counted(errors + warnings, "hazard"), counted(errors, "error"),
                                            counted(warnings, "warning"))
                              : fmt::format("{}ERROR SUMMARY: {}\n", kSanitizerMark, counted(errors, "error"));
  log.write(text);
  return run.status == 0 && errors != 0 ? errorStatus : run.status;
}

}  // namespace warpscope::tools
