#pragma once

#include <vector>

#include "sim/ptx/kernel_plan.hpp"

namespace warpscope::races {

/// What the code does with the value that an ordered access reads.
enum class Polling : uint8_t {
  None,   ///< It is data, or is not used.
  Tests,  ///< It is a flag, which decides a branch.
  Waits,  ///< It is a flag or a status word, which a loop waits for.
};

/// By site.
std::vector<Polling> pollingOf(const ptx::KernelPlan& plan);

}  // namespace warpscope::races
