#pragma once

#include <optional>

namespace CLI {
class App;
}

namespace warpscope {

/// Errors were found, a budget was broken, or a kernel got worse.
inline constexpr int kExitFailure = 1;
/// The command line or an input was wrong. A command reports this by throwing `InputError`.
inline constexpr int kExitUsage = 2;

/// `run`, `cc`, `validate` and `record` take nvcc's flags, which CLI11 cannot parse.
/// Returns the exit status if the command is one of them.
std::optional<int> runBuildCommand(int argc, char** argv);

// Each adds one subcommand, whose callback does the work and may set `exitStatus`.
void addOccupancyCommand(CLI::App& app, int& exitStatus);
void addDevicesCommand(CLI::App& app, int& exitStatus);
void addReportCommand(CLI::App& app, int& exitStatus);
void addDiffCommand(CLI::App& app, int& exitStatus);
void addExplainCommand(CLI::App& app, int& exitStatus);
void addLearnCommand(CLI::App& app, int& exitStatus);
void addBuildCommands(CLI::App& app, int& exitStatus);

}  // namespace warpscope
