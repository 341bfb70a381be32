#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <cstdio>

#include "frontend/command/cc/nvcc_stand_in.hpp"
#include "frontend/command/flags.hpp"
#include "frontend/command/run/runner.hpp"
#include "frontend/command/tools/tools.hpp"
#include "frontend/command/validate/commands.hpp"
#include "frontend/cuda/clients/hip/hipcc.hpp"
#include "frontend/system/files.hpp"
#include "frontend/system/host_limits.hpp"
#include "frontend/system/output_file.hpp"
#include "sim/base/error.hpp"

namespace warpscope {
namespace {

/// These take nvcc's flags, which CLI11 cannot parse, so each gets the words after its name.
struct BuildCommand {
  const char *name, *help;
  int (*run)(const Words&);
};

constexpr BuildCommand kBuildCommands[] = {
    {"run", "Build a program if need be, run it on the simulated GPU, and report", runRunCommand},
    {"cc", "Compile and link like nvcc", runAsNvcc},
    {"validate", "Compare the simulator with a real device, or with a recording of one", runValidateCommand},
    {"record", "Record a program's run on a real device", runRecordCommand},
};

std::string notACommand(const std::string& word) {
  const std::string hint = fileExists(word) ? "To run that file, put `run` before it." : "See `warpscope --help`.";
  return fmt::format("there is no command '{}'\n{}", word, hint);
}

int runCommandLine(int argc, char** argv) {
  const Words words(argv, argv + argc);
  if (!words.empty() && fileStem(words[0]) == "nvcc") return runAsNvcc({words.begin() + 1, words.end()});
  if (!words.empty() && fileStem(words[0]) == "hipcc") return runAsHipcc({words.begin() + 1, words.end()});
  for (const tools::Tool& tool : tools::kTools) {
    if (!words.empty() && fileStem(words[0]) == tool.name) return tool.run({words.begin() + 1, words.end()});
  }
  for (const BuildCommand& command : kBuildCommands) {
    if (words.size() > 1 && words[1] == command.name) return command.run({words.begin() + 2, words.end()});
  }

  CLI::App app("A GPU in software that explains itself.", "warpscope");
  app.set_version_flag("--version", "warpscope " WARPSCOPE_VERSION);
  app.require_subcommand(0, 1);

  int exitStatus = 0;
  for (const BuildCommand& command : kBuildCommands) app.add_subcommand(command.name, command.help);
  app.add_subcommand("env", "Print shell commands that put warpscope in nvcc's place")
      ->footer("Use it as: eval \"$(warpscope env)\"")
      ->callback([] { printWhole(standInEnvironment()); });
  addViewCommands(app, exitStatus);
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
    std::fprintf(stderr, "warpscope: error: %s\n", warpscope::explainFailure(error).c_str());
    return warpscope::kExitUsage;
  }
}
