#pragma once

#include "sim/ptx/program.hpp"

// The tensor memory accelerator (TMA) and `wgmma` move whole tiles by themselves. Here they are called **engines**, and
// the warp model runs them (sim/exec/tensors). Listeners know an access by its site, so the definition of such an
// instruction ends with accesses that no thread ever reaches, and the engine makes its own in their name.

namespace warpscope::ptx {

/// Whether this is a part of a tensor copy or of `wgmma`.
inline bool isPartOfEngine(const Instruction& instruction) {
  const std::optional<Opcode> whole = instruction.partOf;
  return whole == Opcode::TensorCopy || whole == Opcode::TensorReduce || whole == Opcode::Wgmma;
}

/// Whether an engine accesses memory in the name of this instruction. A thread reads the tensor map by itself, through
/// a generic address.
inline bool isEngineAccess(const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  return isPartOfEngine(instruction) && instruction.space != Space::Generic &&
         (opcode == Opcode::Ld || opcode == Opcode::St || opcode == Opcode::Red);
}

/// Whether this orders an engine's work against the thread's own. It changes no value, but the checks follow it.
inline bool ordersEngine(const Instruction& instruction) {
  using enum Opcode;
  const Opcode opcode = instruction.opcode;
  return opcode == WgmmaFence || opcode == WgmmaCommit || opcode == WgmmaWait || opcode == ProxyFence;
}

/// Where among the words of `jit::Operands` a thread hands in its part of a tensor copy.
struct BoxWords {
  /// The result takes the first: the bytes of the box.
  static constexpr unsigned kTile = 0, kTargets = 1, kMapAddress = 2, kCorner = 4, kMap = 9, kCount = kMap + 16;
};

}  // namespace warpscope::ptx
