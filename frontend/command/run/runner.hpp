#pragma once

#include <map>
#include <optional>
#include <string>

#include "frontend/system/process.hpp"
#include "frontend/toolchain/cuda/nvcc_command_line.hpp"

namespace warpscope {

/// What `warpscope run` was asked to do.
struct RunRequest {
  NvccCommandLine build;                       ///< Its inputs are sources and objects, or one built program.
  Words arguments;                             ///< For the program.
  std::map<std::string, std::string> options;  ///< Values of runOptionTable()'s options, by flag.
};

/// Takes the words after `warpscope run`. Empty if they ask for help. Throws InputError.
std::optional<RunRequest> parseRunRequest(const Words& words);
std::string runHelp();

/// Throws InputError if a source is missing, huge or no plain file.
void requireUsableInputs(const RunRequest& request);

/// Builds the program if need be, and gives the command that runs it on the simulator. Throws InputError.
Command simulatorCommand(const RunRequest& request);

struct RunOutcome {
  int status = 0;  ///< The program's own.
  bool foundErrors = false;
};

/// Builds the program if need be, and runs it on the simulator. Throws InputError before anything runs.
RunOutcome runProgram(const RunRequest& request);

/// Takes the words after `warpscope run`. Builds the program if need be, runs it on the simulator, and returns the exit
/// status. Throws InputError, before anything runs, if the request is wrong or the build fails.
int runRunCommand(const Words& words);

}  // namespace warpscope
