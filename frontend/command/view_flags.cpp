#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <memory>

#include "frontend/command/flags.hpp"
#include "frontend/command/view/commands.hpp"
#include "frontend/system/process.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text.hpp"

namespace warpscope {
namespace {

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

void addOccupancyCommand(CLI::App& app) {
  const auto request = std::make_shared<view::OccupancyRequest>();
  request->device = environmentVariable("WARPSCOPE_DEVICE").value_or(request->device);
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

void addDevicesCommand(CLI::App& app) {
  const auto name = std::make_shared<std::string>();
  CLI::App& command = *app.add_subcommand("devices", "List the GPUs that can be simulated");
  command.add_option("name", *name, "Check this device or profile file, and print it in full");
  command.callback([name] { name->empty() ? view::listDevices() : view::showDevice(*name); });
}

void addReportCommand(CLI::App& app, int& exitStatus) {
  const auto request = std::make_shared<view::ReportRequest>();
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
  command.callback([request, &exitStatus] { exitStatus = showReport(*request) ? 0 : kExitFailure; });
}

void addDiffCommand(CLI::App& app, int& exitStatus) {
  const auto request = std::make_shared<view::DiffRequest>();
  CLI::App& command = *app.add_subcommand("diff", "Compare two saved reports, kernel by kernel");
  command.add_option("old", request->before, "The earlier JSON report")->required();
  command.add_option("new", request->after, "The later one")->required();
  command.add_option("--html", request->html, "Write a page with both runs to this file, or with - to standard output")
      ->type_name("FILE");
  command.add_flag("--fail-on-regression", request->failOnRegression,
                   "Exit with 1 if a cost rose, an error is new, or something was not compared");
  command.add_option("--tolerance", request->tolerancePercent, "How much worse a cost may get (0)")
      ->transform([](const std::string& text) { return text.ends_with('%') ? text.substr(0, text.size() - 1) : text; })
      ->type_name("PERCENT");
  command.callback([request, &exitStatus] { exitStatus = showDiff(*request) ? 0 : kExitFailure; });
}

void addExplainCommand(CLI::App& app) {
  const auto request = std::make_shared<view::ExplainRequest>();
  CLI::App& command =
      *app.add_subcommand("explain", "Teach one kind of finding or advice, with an example and its cure");
  command.add_option("kind", request->kind, "As shown in a report's brackets, such as data-race; none lists them all");
  command.add_flag("--opencl", request->openCl, "In OpenCL's words, with examples in OpenCL");
  command.callback([request] { explain(*request); });
}

}  // namespace

void addViewCommands(CLI::App& app, int& exitStatus) {
  addOccupancyCommand(app);
  addDevicesCommand(app);
  addReportCommand(app, exitStatus);
  addDiffCommand(app, exitStatus);
  addExplainCommand(app);
}

}  // namespace warpscope
