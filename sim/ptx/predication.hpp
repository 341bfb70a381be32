#pragma once

#include "sim/ptx/kernel_plan.hpp"

namespace warpscope::ptx {

/// Whether ptxas would probably replace the branch that ends `segment` with predicated instructions.
bool isPredicated(const KernelPlan& plan, const Segment& segment);

}  // namespace warpscope::ptx
