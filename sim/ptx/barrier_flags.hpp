#pragma once

#include "sim/ptx/kernel_plan.hpp"

// A card's barrier is a fence for all memory, and OpenCL's only for the spaces that its flags name. The compiler leaves
// the others in a comment, such as `bar.sync 0; //@warpscope skips global`.

namespace warpscope::ptx {

/// A pass that reads those comments.
void markBarrierFlags(KernelPlan& plan);

bool fences(const Instruction& barrier, Space space);

}  // namespace warpscope::ptx
