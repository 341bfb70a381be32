#pragma once

#include "sim/jit/abi.hpp"

namespace warpscope {

/// Executes `mma` or `wmma.mma` for the `lanes` of a warp. Those that are absent count as holding zeros.
void multiplyMatrices(const ptx::Instruction& instruction, jit::Operands& operands, LaneMask lanes);

/// The exchange between lanes in `ldmatrix` and `stmatrix`. In memory, lane 8i + r has row r of tile i, in four words.
/// In a fragment, word i of a lane holds two neighbours in a row of tile i, or with `.trans` in a column.
void exchangeRows(const ptx::Instruction& instruction, jit::Operands& operands, LaneMask lanes);

}  // namespace warpscope
