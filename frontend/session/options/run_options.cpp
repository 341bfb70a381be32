#include "frontend/session/options/run_options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <filesystem>

#include "frontend/system/files.hpp"
#include "frontend/system/installation.hpp"
#include "frontend/system/process.hpp"
#include "sim/base/error.hpp"

namespace warpscope {
namespace {

constexpr unsigned kMaxJobs = 1024;
constexpr double kMaxTimeoutSeconds = 1e6;

template <typename Number>
Number parseNumber(const std::string& text, Number largest) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool inRange = number >= 0 && number <= largest;
  if (error != std::errc{} || end != text.data() + text.size() || !inRange) {
    throw InputError(fmt::format("'{}' is not a {} from 0 to {}", text,
                                 std::is_integral_v<Number> ? "whole number" : "number", largest));
  }
  return number;
}

void addDevice(RunOptions& options, const std::string& name) {
  if (options.devices.size() == RunOptions::kMaxDevices)
    throw InputError(fmt::format("at most {} devices can be given", RunOptions::kMaxDevices));
  options.devices.push_back(loadDevice(name, installation::dataFolder() + "/devices"));
}

AnalysisLevel parseAnalysis(const std::string& text) {
  if (text == "all") return AnalysisLevel::All;
  if (text == "counters") return AnalysisLevel::Counters;
  if (text == "off") return AnalysisLevel::Off;
  throw InputError(fmt::format("'{}' is not one of all, counters and off", text));
}

Executor parseExecutor(const std::string& text) {
  if (text != "warps" && text != "threads") throw InputError(fmt::format("'{}' is neither warps nor threads", text));
  return text == "warps" ? Executor::Warps : Executor::Threads;
}

void addKernelPattern(RunOptions& options, const std::string& pattern) {
  if (pattern.empty()) throw InputError("a kernel's name is missing");
  if (std::ranges::count(pattern, '<') != std::ranges::count(pattern, '>'))
    throw InputError(
        fmt::format("'{}' has unpaired angle brackets; commas part patterns, so write ? for one", pattern));
  options.selection.kernels.push_back(pattern);
}

bool parseHostClock(const std::string& text) {
  if (text != "simulated" && text != "real") throw InputError(fmt::format("'{}' is neither simulated nor real", text));
  return text == "simulated";
}

bool parseSwitch(const std::string& text) {
  if (text == "1" || text == "true") return true;
  if (text == "0" || text == "false") return false;
  throw InputError(fmt::format("'{}' is neither 1 nor 0", text));
}

/// Each MPI rank has a file of its own, but they share a stream.
std::string ownPath(const std::string& path) {
  const std::optional<MpiRank> mpi = mpiRankFromEnvironment();
  std::error_code ignored;
  const bool isShared = path == "-" || (isStream(path) && !std::filesystem::is_directory(path, ignored));
  return mpi && !isShared && !path.ends_with('/') ? mpi->ownFile(path) : path;
}

void addTrace(RunOptions& options, const std::string& text) {
  if (!options.traces) options.traces.emplace();
  if (text == "auto") return;
  if (options.traces->size() == TracePick::kMost)
    throw InputError(fmt::format("at most {} can be given", TracePick::kMost));
  options.traces->push_back(parseTracePick(text));
}

void addWatch(RunOptions& options, const std::string& text) {
  if (options.watches.size() == WatchExpression::kMost)
    throw InputError(fmt::format("at most {} can be given", WatchExpression::kMost));
  options.watches.push_back(parseWatchExpression(text));
}

std::vector<RunOption> makeTable() {
  using Form = RunOption::Form;
  using Text = const std::string&;
  std::vector<RunOption> table{
      {"device", "NAME", "The GPU to simulate, by name or profile file (default: h100); repeat it for several GPUs",
       Form::List, addDevice},
      {"analysis", "LEVEL",
       "off: results and bounds checks; counters: also statistics; all: also every check (default)", Form::Single,
       [](RunOptions& options, Text text) { options.analysis = parseAnalysis(text); }},
      {"json", "FILE", "Also write the report as JSON", Form::Single,
       [](RunOptions& options, Text text) { options.files.json = jsonReportAt(ownPath(text)); }},
      {"html", "FILE", "Also write the report as an interactive page, with traces of some warps", Form::Single,
       [](RunOptions& options, Text text) {
         options.files.html = htmlReportAt(ownPath(text));
         addTrace(options, "auto");
       }},
      {"sarif", "FILE", "Also write the findings as SARIF", Form::Single,
       [](RunOptions& options, Text text) { options.files.sarif = sarifReportAt(ownPath(text)); }},
      {"trace", "WARP", "Also trace [KERNEL[#LAUNCH]@]BLOCK[/WARP]; may be repeated. auto: only the usual warps",
       Form::List, addTrace},
      {"watch", "ELEMENT",
       "List each write of an element such as 'out[96]', and where a NaN in it came from; may be repeated", Form::List,
       addWatch},
      {"jobs", "N", "Host threads to simulate on (default: one for each core)", Form::Single,
       [](RunOptions& options, Text text) { options.jobs = parseNumber(text, kMaxJobs); }},
      {"seed", "N", "Reorder lanes, warps and blocks, the same way for the same number", Form::Single,
       [](RunOptions& options, Text text) { options.seed = parseNumber(text, UINT64_MAX); }},
      {"timeout", "SECONDS", "Stop a launch that runs longer, and say where its warps were", Form::Single,
       [](RunOptions& options, Text text) { options.timeoutSeconds = parseNumber(text, kMaxTimeoutSeconds); }},
      {"host-clock", "WHICH",
       "simulated: the program's clocks show what they would with the card (default); real: the time that passes",
       Form::Single, [](RunOptions& options, Text text) { options.simulatesHostClock = parseHostClock(text); }},
      {"executor", "NAME", "warps: a warp at a time in vector registers (default); threads: a fiber for each thread",
       Form::Single, [](RunOptions& options, Text text) { options.executor = parseExecutor(text); }},
      {"only-kernel", "PATTERN", "Analyse only the kernels of this name, in which * is any text; may be repeated",
       Form::List, addKernelPattern},
      {"launch-skip", "N", "Only execute the first N launches of those kernels", Form::Single,
       [](RunOptions& options, Text text) { options.selection.skip = parseNumber(text, UINT64_MAX); }},
      {"launch-count", "N", "Analyse N launches after those, and only execute the rest", Form::Single,
       [](RunOptions& options, Text text) { options.selection.count = parseNumber(text, UINT64_MAX); }},
      {"no-reuse", "", "Run every launch, even one that provably repeats an earlier one", Form::Switch,
       [](RunOptions& options, Text text) { options.reusesLaunches = !parseSwitch(text); }},
      {"suppress", "WHAT", "Leave out the findings that match KIND, FILE:LINE or KIND@FILE[:LINE]; may be repeated",
       Form::List, [](RunOptions& options, Text text) { options.suppressions.push_back(parseSuppression(text)); }},
      {"quiet", "", "Print only errors: no summary, advice, warnings or progress", Form::Switch,
       [](RunOptions& options, Text text) { options.quiet = parseSwitch(text); }},
  };
  for (const BudgetLimit& limit : kBudgetLimits) {
    table.push_back({std::string(limit.flag), "N", std::string(limit.help), Form::Single,
                     [&limit](RunOptions& options, Text text) { setBudgetLimit(options.budget, limit, text); }});
  }
  return table;
}

void applyVariable(const RunOption& option, RunOptions& options) {
  const std::string variable = option.variable();
  if (const auto text = environmentVariable(variable.c_str())) option.apply(options, *text, variable);
}

}  // namespace

std::string RunOption::variable() const {
  std::string name = "WARPSCOPE_";
  for (const char letter : flag) name += letter == '-' ? '_' : static_cast<char>(std::toupper(letter));
  return name;
}

void RunOption::apply(RunOptions& options, const std::string& text, std::string_view origin) const {
  try {
    size_t start = 0;
    for (size_t end = 0; form == Form::List && (end = text.find(kListSeparator, start)) != std::string::npos;
         start = end + 1) {
      parse(options, text.substr(start, end - start));
    }
    parse(options, text.substr(start));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", origin, error.what()));
  }
}

const std::vector<RunOption>& runOptionTable() {
  static const std::vector<RunOption> table = makeTable();
  return table;
}

ReportFiles reportFilesFromEnvironment() {
  RunOptions options;
  for (const RunOption& option : runOptionTable()) {
    if (option.namesOutput()) applyVariable(option, options);
  }
  return options.files;
}

RunOptions runOptionsFromEnvironment() {
  RunOptions options;
  for (const RunOption& option : runOptionTable()) applyVariable(option, options);
  if (options.devices.empty()) addDevice(options, std::string(kDefaultDevice));
  options.mpi = mpiRankFromEnvironment();
  // Programs choose their device by their rank on the host, so there must be one for each.
  if (options.mpi && options.devices.size() == 1) {
    const DeviceProfile device = options.devices.front();
    options.devices.resize(std::clamp<size_t>(options.mpi->ranksOnHost, 1, RunOptions::kMaxDevices), device);
  }
  return options;
}

}  // namespace warpscope
