#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "frontend/command/commands.hpp"
#include "frontend/command/run/runner.hpp"
#include "frontend/command/validate/commands.hpp"
#include "frontend/system/files.hpp"
#include "frontend/toolchain/cuda/nvcc_stand_in.hpp"

namespace warpscope {

std::optional<int> runBuildCommand(int argc, char** argv) {
  const Words words(argv, argv + argc);
  if (!words.empty() && fileStem(words[0]) == "nvcc") return runAsNvcc({words.begin() + 1, words.end()});
  if (words.size() < 2) return std::nullopt;
  const Words arguments(words.begin() + 2, words.end());
  if (words[1] == "cc") return runAsNvcc(arguments);
  if (words[1] == "record") return runRecordCommand(arguments);
  if (words[1] == "validate") return runValidateCommand(arguments);
  if (words[1] != "run") return std::nullopt;
  const auto request = parseRunRequest(arguments);
  if (request) return runProgram(*request);
  fmt::print("{}", runHelp());
  return 0;
}

void addBuildCommands(CLI::App& app, int& /*exitStatus*/) {
  // These four are here only to be listed.
  app.add_subcommand("run", "Build a program if need be, run it on the simulated GPU, and report");
  app.add_subcommand("cc", "Compile and link like nvcc");
  app.add_subcommand("validate", "Compare the simulator with a real device, or with a recording of one");
  app.add_subcommand("record", "Record a program's run on a real device");
  app.add_subcommand("env", "Print shell commands that put warpscope in nvcc's place")
      ->footer("Use it as: eval \"$(warpscope env)\"")
      ->callback([] { fmt::print("{}", standInEnvironment()); });
}

}  // namespace warpscope
