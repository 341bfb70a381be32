#pragma once

#include <array>
#include <cstddef>

#include "sim/base/lanes.hpp"
#include "sim/ptx/program.hpp"

namespace warpscope::jit {

/// Executes `mma` or `wmma.mma` for a warp, given each lane's `Operands::bytes`. A lane that is absent has null.
void multiplyMatrices(const ptx::Instruction& instruction, const std::array<std::byte*, kWarpSize>& lanes);

}  // namespace warpscope::jit
