#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <cstdio>

#include "frontend/command/commands.hpp"
#include "frontend/system/files.hpp"
#include "sim/base/error.hpp"

namespace warpscope {
namespace {

std::string notACommand(const std::string& word) {
  const std::string hint = fileExists(word) ? "To run that file, put `run` before it." : "See `warpscope --help`.";
  return fmt::format("there is no command '{}'\n{}", word, hint);
}

int runCommandLine(int argc, char** argv) {
  if (const auto status = runBuildCommand(argc, argv)) return *status;

  CLI::App app("A GPU in software that explains itself.", "warpscope");
  app.set_version_flag("--version", "warpscope " WARPSCOPE_VERSION);
  app.require_subcommand(0, 1);

  int exitStatus = 0;
  addBuildCommands(app, exitStatus);
  addOccupancyCommand(app, exitStatus);
  addDevicesCommand(app, exitStatus);
  addReportCommand(app, exitStatus);
  addDiffCommand(app, exitStatus);
  addExplainCommand(app, exitStatus);
  addLearnCommand(app, exitStatus);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    if (chosen.empty() && argc > 1 && argv[1][0] != '-') throw InputError(notACommand(argv[1]));
    throw InputError(fmt::format("{}\nSee `warpscope {}--help`.", error.what(),
                                 chosen.empty() ? "" : chosen.front()->get_name() + " "));
  }
  if (!app.get_subcommands().empty()) return exitStatus;
  std::fputs(app.help().c_str(), stderr);
  return kExitUsage;
}

}  // namespace
}  // namespace warpscope

int main(int argc, char** argv) {
  try {
    return warpscope::runCommandLine(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "warpscope: error: %s\n", error.what());
    return warpscope::kExitUsage;
  }
}
