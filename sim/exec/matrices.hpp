#pragma once

#include "sim/jit/abi.hpp"

namespace warpscope {

/// Executes `mma` or `wmma.mma` for the `lanes` of a warp. Those that are absent count as holding zeros.
void multiplyMatrices(const ptx::Instruction& instruction, jit::Operands& operands, LaneMask lanes);

}  // namespace warpscope
