#pragma once

#include "frontend/system/process.hpp"

namespace warpscope::learn {

struct ContainedResult : ProcessResult {
  bool timedOut = false;
};

/// Runs a command that may hang, crash, flood its output or start other processes, and ends all of them in time.
/// Only the start of its output is kept. This contains accidents, and is no defence against an attack.
ContainedResult runContained(Command command, double seconds);

}  // namespace warpscope::learn
