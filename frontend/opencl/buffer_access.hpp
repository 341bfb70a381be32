#pragma once

#include <vector>

#include "sim/exec/launch_hooks.hpp"

namespace warpscope::opencl {

/// What the flags of an argument's buffer let a kernel do.
enum class BufferAccess { Any, ReadOnly, WriteOnly };

/// Adds to `hooks` a check that the kernel keeps to that. `arguments` has an entry for each, in their order.
LaunchHooks checkingBufferAccess(LaunchHooks hooks, std::vector<BufferAccess> arguments);

}  // namespace warpscope::opencl
