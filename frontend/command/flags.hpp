#pragma once

// Each group of commands has a folder. Only the files beside this one know CLI11, which is slow to compile.

namespace CLI {
class App;
}

namespace warpscope {

/// Errors were found, a budget was broken, or a kernel got worse.
inline constexpr int kExitFailure = 1;
/// The command line or an input was wrong. A command reports this by throwing `InputError`.
inline constexpr int kExitUsage = 2;

// Each adds a group's subcommands, whose callbacks do the work and may set `exitStatus`.
void addViewCommands(CLI::App& app, int& exitStatus);
void addLearnCommand(CLI::App& app, int& exitStatus);

}  // namespace warpscope
