// The commands that only read and show things. They share a file because each file that includes CLI11 is slow to
// build.

#include <fmt/core.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <memory>

#include "frontend/command/commands.hpp"
#include "frontend/session/options/report_files.hpp"
#include "frontend/system/files.hpp"
#include "frontend/system/installation.hpp"
#include "frontend/system/process.hpp"
#include "report/advice.hpp"
#include "report/budget.hpp"
#include "report/json.hpp"
#include "report/merge.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/device/occupancy.hpp"
#include "sim/report/opencl_terms.hpp"
#include "sim/report/suppression.hpp"
#include "viz/diff_text.hpp"
#include "viz/html/html.hpp"
#include "viz/occupancy_chart.hpp"
#include "viz/page.hpp"

namespace warpscope {
namespace {

constexpr std::string_view kStandardStream = "-";

std::string deviceFolder() { return installation::dataFolder() + "/devices"; }

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw InputError(fmt::format("cannot write to standard output: {}", std::strerror(errno)));
  }
}

Report load(const std::string& path) { return loadReport(path == kStandardStream ? "/dev/stdin" : path); }

Report loadMerged(const std::vector<std::string>& paths) {
  std::vector<Report> reports(paths.size());
  std::ranges::transform(paths, reports.begin(), load);
  return reports.size() == 1 ? std::move(reports[0]) : mergeRanks(std::move(reports));
}

/// CLI11 alone would read "-1" as a huge number and "010" as eight.
template <typename T>
CLI::Option* addCount(CLI::App& command, const std::string& flag, T& count, const std::string& help) {
  const auto parse = [flag, &count](const std::string& text) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
    if (error == std::errc() && end == text.data() + text.size()) return;
    throw InputError(
        fmt::format("{} takes a whole number up to {}, not '{}'", flag, grouped(std::numeric_limits<T>::max()), text));
  };
  return command.add_option_function<std::string>(flag, parse, help)->type_name("N");
}

struct OccupancyRequest {
  std::string device = environmentVariable("WARPSCOPE_DEVICE").value_or(std::string(kDefaultDevice));
  BlockResources block{.registersPerThread = 32};
  uint64_t blocks = 0;
  std::string json;
};

void showOccupancy(const OccupancyRequest& request) {
  const OutputFile json(request.json, kindOpeningWith("an occupancy's JSON", R"({"format": 1, "device": {)"));
  json.discardEarlier();
  if (request.block.threads == 0) throw InputError("--threads must be at least 1");
  const DeviceProfile device = loadDevice(request.device, deviceFolder());
  const Occupancy occupancy = computeOccupancy(device, request.block, request.blocks);
  const std::string reason = whyBlockCannotRun(device, request.block);
  json.write(toJson(device.summary(), occupancy, reason));
  if (json.isStandardOutput()) return;
  print(renderOccupancy(device.summary(), occupancy, reason, occupancyByBlockSize(device, request.block),
                        textOptionsFor(STDOUT_FILENO)));
}

void listDevices() {
  constexpr std::string_view kRow = "{:9}{:25}{:>4}{:>5}{:>10}{:>11}{:>9}{:>7}  {}\n";
  print(fmt::format(kRow, "name", "card", "cc", "SMs", "warps/SM", "shared/SM", "memory", "GB/s", "source"));
  for (const DeviceProfile& device : loadDevices(deviceFolder())) {
    print(fmt::format(kRow, device.name, device.productName, device.summary().computeCapability, device.smCount,
                      device.maxWarpsPerSm, byteSize(device.sharedBytesPerSm), byteSize(device.globalMemoryBytes),
                      std::lround(device.memoryBytesPerSecond / 1e9), device.measured ? "measured" : "documentation"));
  }
  print(fmt::format("\nThe default is {}. `warpscope devices NAME > mine.json` starts a profile of your own.\n",
                    kDefaultDevice));
}

struct ReportRequest {
  std::vector<std::string> files;
  std::string json, sarif, html;
  bool all = false, failOnError = false;
  Budget budget;
};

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

int showReport(const ReportRequest& request) {
  const ReportFiles outputs{jsonReportAt(request.json), sarifReportAt(request.sarif), htmlReportAt(request.html)};
  prepare(outputs, request.files);
  Report report = loadMerged(request.files);
  std::vector<Finding> overBudget = checkBudget(report, request.budget);
  std::erase_if(overBudget, [&](const Finding& finding) { return commentIgnores(report, finding); });
  for (const Finding& finding : overBudget) {
    if (std::ranges::count(report.findings, finding.message, &Finding::message) == 0)
      report.findings.push_back(finding);
  }
  TextOptions options = textOptionsFor(STDOUT_FILENO);
  options.showAll = request.all;
  outputs.write(report);
  if (std::ranges::none_of(outputs.all(), &OutputFile::isStandardOutput)) print(renderText(report, options));
  return !overBudget.empty() || (request.failOnError && report.hasErrors()) ? kExitFailure : 0;
}

struct DiffRequest {
  std::string before, after, html;
  double tolerancePercent = 0;
  bool failOnRegression = false;
};

int showDiff(const DiffRequest& request) {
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
  if (!page.isStandardOutput()) print(renderDiff(diff, after, textOptionsFor(STDOUT_FILENO)));
  return request.failOnRegression && diff.regressions() > 0 ? kExitFailure : 0;
}

struct ExplainRequest {
  std::string kind;
  bool openCl = false;
};

std::string lessonOn(const ExplainRequest& request) {
  const std::string folder = installation::dataFolder() + "/explanations";
  const std::string cuda = fmt::format("{}/{}.txt", folder, request.kind);
  if (!request.openCl) return readFile(cuda);
  return tryReadFile(fmt::format("{}/opencl/{}.txt", folder, request.kind))
      .value_or("OpenCL programs never get this. In CUDA's words:\n\n" + readFile(cuda));
}

void explain(const ExplainRequest& request) {
  const std::string& kind = request.kind;
  std::string index;
  for (const AdviceKind& topic : allKinds()) {
    const std::string summary = request.openCl ? inOpenClTerms(topic.summary) : std::string(topic.summary);
    if (topic.name == kind) return print(fmt::format("{}: {}.\n\n{}", kind, summary, lessonOn(request)));
    index += fmt::format("\n  {:21}{}", topic.name, summary);
  }
  if (!kind.empty()) throw InputError(fmt::format("there is no kind '{}'. The kinds are:{}", printable(kind), index));
  print(fmt::format("`warpscope explain KIND` teaches one of these:{}\n", index));
}

}  // namespace

void addOccupancyCommand(CLI::App& app, int& /*exitStatus*/) {
  const auto request = std::make_shared<OccupancyRequest>();
  CLI::App& command = *app.add_subcommand("occupancy", "Work out how many blocks fit on an SM, for every block size");
  command.add_option("--device", request->device, "A device's name, or the path of a profile (h100)")
      ->type_name("NAME");
  addCount(command, "--threads", request->block.threads, "Threads per block")->required();
  addCount(command, "--registers", request->block.registersPerThread, "Registers per thread (32)");
  addCount(command, "--shared", request->block.sharedBytes, "Bytes of shared memory per block, static and dynamic (0)");
  addCount(command, "--blocks", request->blocks, "Blocks in the grid, to count waves");
  command.add_option("--json", request->json, "Write JSON to this file, or with - to standard output")
      ->type_name("FILE");
  command.callback([request] { showOccupancy(*request); });
}

void addDevicesCommand(CLI::App& app, int& /*exitStatus*/) {
  const auto name = std::make_shared<std::string>();
  CLI::App& command = *app.add_subcommand("devices", "List the GPUs that can be simulated");
  command.add_option("name", *name, "Check this device or profile file, and print it in full");
  command.callback([name] { name->empty() ? listDevices() : print(toJson(loadDevice(*name, deviceFolder()))); });
}

void addReportCommand(CLI::App& app, int& exitStatus) {
  const auto request = std::make_shared<ReportRequest>();
  CLI::App& command =
      *app.add_subcommand("report", "Show a saved JSON report again, convert it, or check budgets on it");
  command
      .add_option("file", request->files,
                  "A report from `warpscope run --json`, - for standard input, or one for each MPI rank")
      ->required();
  command.add_flag("--all", request->all, "Show every kernel, finding and suggestion");
  command.add_option("--json", request->json, "Write JSON to this file, or with - to standard output")
      ->type_name("FILE");
  command.add_option("--sarif", request->sarif, "Write SARIF 2.1.0 likewise")->type_name("FILE");
  command.add_option("--html", request->html, "Write an interactive page likewise")->type_name("FILE");
  command.add_flag("--fail-on-error", request->failOnError, "Exit with 1 if the report holds an error");
  for (const BudgetLimit& limit : kBudgetLimits) {
    const auto set = [request, &limit](const std::string& text) { setBudgetLimit(request->budget, limit, text); };
    command.add_option_function<std::string>(fmt::format("--{}", limit.flag), set, std::string(limit.help))
        ->type_name("N");
  }
  command.callback([request, &exitStatus] { exitStatus = showReport(*request); });
}

void addDiffCommand(CLI::App& app, int& exitStatus) {
  const auto request = std::make_shared<DiffRequest>();
  CLI::App& command = *app.add_subcommand("diff", "Compare two saved reports, kernel by kernel");
  command.add_option("old", request->before, "The earlier JSON report")->required();
  command.add_option("new", request->after, "The later one")->required();
  command.add_option("--html", request->html, "Write a page with both runs to this file, or with - to standard output")
      ->type_name("FILE");
  command.add_flag("--fail-on-regression", request->failOnRegression, "Exit with 1 if a cost rose or an error is new");
  command.add_option("--tolerance", request->tolerancePercent, "How much worse a cost may get (0)")
      ->transform([](const std::string& text) { return text.ends_with('%') ? text.substr(0, text.size() - 1) : text; })
      ->type_name("PERCENT");
  command.callback([request, &exitStatus] { exitStatus = showDiff(*request); });
}

void addExplainCommand(CLI::App& app, int& /*exitStatus*/) {
  const auto request = std::make_shared<ExplainRequest>();
  CLI::App& command =
      *app.add_subcommand("explain", "Teach one kind of finding or advice, with an example and its cure");
  command.add_option("kind", request->kind, "As shown in a report's brackets, such as data-race; none lists them all");
  command.add_flag("--opencl", request->openCl, "In OpenCL's words, with examples in OpenCL");
  command.callback([request] { explain(*request); });
}

}  // namespace warpscope
