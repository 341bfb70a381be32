#pragma once

#include "sim/ptx/program.hpp"

namespace warpscope {

/// Whether this is `__syncthreads` or one of its kin: barrier 0, with no thread count. All threads of a block must
/// reach the same one, whereas numbered and counted barriers are made to be reached from different places.
inline bool isSyncThreads(const ptx::Instruction& instruction) {
  if (instruction.opcode != ptx::Opcode::Bar) return false;
  const bool reduces = instruction.hasDestination();
  const ptx::Operand& number = instruction.operands[reduces ? 1 : 0];
  return instruction.operands.size() == (reduces ? 3 : 1) && number.is(ptx::Operand::Integer) && number.value == 0;
}

}  // namespace warpscope
