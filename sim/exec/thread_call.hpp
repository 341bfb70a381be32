#pragma once

#include "sim/exec/block.hpp"

namespace warpscope {

/// Runs the host's function for a thread that has stopped at `call`. False if that ended the thread.
bool makeSystemCall(const jit::Thread& thread, jit::Operands& operands, const ptx::Instruction& call);

}  // namespace warpscope
