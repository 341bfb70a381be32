#pragma once

#include "sim/jit/abi.hpp"

// The findings about a thread's own instructions, other than its addresses.

namespace warpscope {

/// The thread cannot go on at `instruction`, and the launch fails.
void reportFailure(const jit::Thread& thread, jit::Failure failure, const ptx::Instruction& instruction);

/// The thread stores, at `site`, what a shuffle read from an absent lane.
void reportUndefinedUse(const jit::Thread& thread, uint32_t undefinedSince, uint32_t site);

}  // namespace warpscope
