#pragma once

#include "sim/ptx/program.hpp"

namespace warpscope::ptx {

/// Whether this commits asynchronous copies or waits for them. It changes no value, but the checks follow it.
inline bool groupsCopies(const Instruction& instruction) {
  using enum Opcode;
  const Opcode opcode = instruction.opcode;
  return opcode == CommitCopies || opcode == WaitForCopies || opcode == WaitForAllCopies ||
         opcode == CommitBulkCopies || opcode == WaitForBulkCopies;
}

}  // namespace warpscope::ptx
