#pragma once

#include <functional>
#include <memory>
#include <string_view>

namespace warpscope {

class Analysis;
struct Finding;
struct Launch;

/// Why the blocks of a launch cannot go on by themselves.
enum class Stall {
  KeepsPolling,  ///< They go on reading the same value from global memory, and may yet give up.
  Stuck,         ///< They will never finish unless something outside the launch writes to global memory.
  StillStuck,    ///< The same, and they have done nothing since the last stall.
};

/// How the caller of a launch takes part in it. Each may be empty.
struct LaunchHooks {
  /// Gives an analysis of the caller's own, or null.
  std::function<std::unique_ptr<Analysis>(const Launch&)> observe;
  /// Other launches may run until this returns. It gives true to try again, and false to end the launch as a deadlock.
  /// Any of the launch's host threads may call it.
  std::function<bool(Stall)> stalled;
  /// Adds to the finding of a deadlock what the caller knows of it.
  std::function<void(Finding&)> explainDeadlock;
  /// Takes the text of each `printf`, in place of stdout.
  std::function<void(std::string_view)> print;
};

}  // namespace warpscope
