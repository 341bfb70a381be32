#pragma once

#include "sim/ptx/kernel_plan.hpp"

namespace warpscope::ptx {

/// Each thread's registers on a card, judged by how many values are live at once.
struct RegisterEstimate {
  uint32_t needed = 0;  ///< With fewer, values are spilled.
  uint32_t taken = 0;   ///< If nothing limits the assembler.
};

RegisterEstimate estimateRegisters(const KernelPlan& plan);

}  // namespace warpscope::ptx
