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

/// Whether this is part of an operation that goes on after its thread has gone on.
inline bool isPartOfCopy(const Instruction& instruction) {
  using enum Opcode;
  const std::optional<Opcode> whole = instruction.partOf;
  return whole == AsyncCopy || whole == BulkCopy || whole == BulkReduction || whole == AsyncStore || whole == AsyncRed;
}

}  // namespace warpscope::ptx
