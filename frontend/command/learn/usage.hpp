#pragma once

#include <sys/types.h>

#include <string>

#include "frontend/command/learn/contained_run.hpp"

namespace warpscope::learn {

/// Which part of the quota `process` and its descendants are over, in words; empty if none.
/// The kernel's own limits on memory count one process each, and count the device's 32 TiB of addresses too.
std::string excessOf(pid_t process, const Quota& quota);

}  // namespace warpscope::learn
