#pragma once

#include <vector>

#include "sim/ptx/kernel_plan.hpp"

// A card gives each thread a small stack, which recursion overflows long before the simulator's own is full.

namespace warpscope {

class Block;

/// For each function of the plan, an estimate of the bytes that a call takes on a card. It is 0 unless the function
/// can call itself, or is the kernel. Empty if the plan is not recursive, since the card then makes room by itself.
std::vector<uint32_t> cardFramesOf(const ptx::KernelPlan& plan);

/// Reports a thread whose frames take an estimated `bytes` once it has entered `function`, which is over the limit.
/// True if they are so far over that the thread faults, whatever the error of the estimate.
bool reportFullStack(Block& block, uint32_t thread, const ptx::FunctionPlan& function, uint64_t bytes);

}  // namespace warpscope
