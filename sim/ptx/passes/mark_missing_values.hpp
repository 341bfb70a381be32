#pragma once

#include "sim/ptx/kernel_plan.hpp"

namespace warpscope::ptx {

/// Finds the kernel's variables that are computed with but never get a first value, such as a sum that nothing clears.
/// The kernel then begins with a `mov` for each, at the line of its first use.
void markMissingValues(FunctionPlan& kernel);

/// Whether an instruction is such a `mov`.
bool marksMissingValue(const Instruction& instruction);

}  // namespace warpscope::ptx
