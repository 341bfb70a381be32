#pragma once

#include "sim/ptx/kernel_plan.hpp"

namespace warpscope::ptx {

// For `Probe::operand`.
inline constexpr uint32_t kProbeOfGuard = kNone;
inline constexpr uint32_t kProbeOfTexels = kNone - 1;  ///< Whether the instruction has read an unwritten texel.

inline bool readsTexels(const Instruction& instruction) {
  return instruction.opcode == Opcode::Tex || instruction.opcode == Opcode::Tld4 || instruction.opcode == Opcode::Suld;
}

/// Of any other probe: a register. The probe is its value, whether or not the operand is negated; of 64 bits, both
/// halves or-ed together.
inline const Operand& operandOf(const Probe& probe) {
  const Instruction& instruction = *probe.instruction;
  return probe.operand == kProbeOfGuard && instruction.guard ? *instruction.guard : instruction.operands[probe.operand];
}

/// Must follow `listSites`.
void listProbes(KernelPlan& plan, const FunctionPlan& function);

}  // namespace warpscope::ptx
