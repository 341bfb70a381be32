#include "sim/jit/abi.hpp"

#include <algorithm>
#include <cstring>

#include "sim/ptx/engine_parts.hpp"
#include "sim/ptx/matrix_layout.hpp"

namespace warpscope::jit {
namespace {

constexpr size_t kWordBytes = sizeof(uint32_t);

}  // namespace

void Operands::copyOut(size_t first, unsigned lane, std::span<std::byte> to) {
  for (size_t at = 0; at < to.size(); at += kWordBytes) {
    std::memcpy(&to[at], &word(first + at / kWordBytes)[lane], std::min(kWordBytes, to.size() - at));
  }
}

void Operands::copyIn(size_t first, unsigned lane, std::span<const std::byte> from) {
  for (size_t at = 0; at < from.size(); at += kWordBytes) {
    uint32_t bits = 0;
    std::memcpy(&bits, &from[at], std::min(kWordBytes, from.size() - at));
    word(first + at / kWordBytes)[lane] = bits;
  }
}

size_t bytesOfCallOperand(const ptx::Program& program, const ptx::Operand& operand) {
  return operand.is(ptx::Operand::Variable) ? program.variables[operand.index].size : sizeof(uint64_t);
}

uint32_t callStrideOf(const ptx::KernelPlan& plan) {
  size_t widest = 0;
  for (const ptx::Segment& segment : plan.segments) {
    if (segment.last().opcode != ptx::Opcode::Call) continue;
    for (const size_t list : {0, 2}) {
      for (const ptx::Operand& operand : segment.last().operands[list].parts) {
        widest = std::max(widest, std::min<size_t>(bytesOfCallOperand(*plan.program, operand), kRecursionBytes));
      }
    }
  }
  return (widest + kWordBytes - 1) / kWordBytes;
}

size_t localBytesOf(const ptx::KernelPlan& plan) {
  size_t bytes = kParameterPadding + (plan.recursive ? kRecursionBytes : 0);
  for (const ptx::FunctionPlan& function : plan.functions) bytes += function.frameBytes;
  return bytes;
}

uint32_t operandWordsOf(const ptx::KernelPlan& plan) {
  const size_t stride = callStrideOf(plan);
  size_t words = kWidestAccess / kWordBytes;
  for (const ptx::Segment& segment : plan.segments) {
    const ptx::Instruction& last = segment.last();
    if (last.opcode == ptx::Opcode::Call) {
      words = std::max(words, (last.operands[0].parts.size() + last.operands[2].parts.size()) * stride);
    } else if (last.opcode == ptx::Opcode::Mma || last.opcode == ptx::Opcode::WmmaMma) {
      words = std::max<size_t>(words, 4 * Operands::kFragmentWords);
    } else if (last.opcode == ptx::Opcode::WarpgroupMma) {
      words = std::max(words, ptx::WarpgroupProduct::kSums + last.operands[0].parts.size());
    } else if (last.opcode == ptx::Opcode::MoveBox) {
      words = std::max<size_t>(words, ptx::BoxWords::kCount);
    }
  }
  return words + plan.mostProbes;
}

}  // namespace warpscope::jit
