#pragma once

#include "sim/jit/abi.hpp"

namespace warpscope {

/// Computes a shuffle, vote, match, reduction or matrix product for `lanes`, from and to their operands.
void performCollective(const ptx::Segment& segment, jit::Operands& operands, LaneMask lanes);

}  // namespace warpscope
