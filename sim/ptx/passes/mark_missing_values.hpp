#pragma once

#include "sim/ptx/kernel_plan.hpp"

namespace warpscope::ptx {

/// Marks each `mov` that stands for a variable without a value. warpscope's compiler leaves those in the code.
///
/// In other code it finds the kernel's variables that are computed with but never get a first value, such as a sum that
/// nothing clears. The kernel then begins with a `mov` for each, at the line of its first use.
void markMissingValues(KernelPlan& plan);

/// Whether an instruction is such a `mov`.
bool marksMissingValue(const Instruction& instruction);

struct MissingValue {
  std::string_view name;  ///< Empty if it is not known.
  bool isPart = false;    ///< Of an array or a struct.
  bool mayBePadding = true;
};
MissingValue missingValueOf(const Instruction& mark);

}  // namespace warpscope::ptx
