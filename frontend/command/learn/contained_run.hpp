#pragma once

#include <cstdint>

#include "frontend/system/process.hpp"

namespace warpscope::learn {

struct ContainedResult : ProcessResult {
  bool timedOut = false;
  std::string excess;  ///< The quota that it was stopped for, as in "more than 4 GiB of memory".
};

/// What a command may use, together with all that it starts.
struct Quota {
  static constexpr unsigned kMostTasks = 128;  ///< Processes and threads.
  static constexpr uint64_t kMostFolderBytes = uint64_t{2} << 30;

  uint64_t memoryBytes = 0;
  std::string folder;  ///< Where it writes.
};

/// Runs a command that may hang, crash, flood its output or start other processes, and ends all of them in time.
/// Only the start of its output is kept. This contains accidents; `Sandbox` adds the defence against an attack.
ContainedResult runContained(Command command, double seconds, const std::optional<Quota>& quota = {});

}  // namespace warpscope::learn
