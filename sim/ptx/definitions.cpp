#include "sim/ptx/definitions.hpp"

#include <set>

namespace warpscope::ptx {
namespace {

/// The operands that may be the pointer, if the result is one.
std::span<const Operand> pointerSourcesOf(const Instruction& instruction) {
  const std::span<const Operand> operands = instruction.operands;
  if (instruction.type().isFloat()) return {};
  switch (instruction.opcode) {
    case Opcode::Mov:
    case Opcode::Cvta:
    case Opcode::Shfl:
    case Opcode::Sub: return operands.subspan(1, 1);
    case Opcode::Add:
    case Opcode::Or:
    case Opcode::Selp: return operands.subspan(1, 2);
    case Opcode::Mad: return operands.subspan(3, 1);
    default: return {};
  }
}

}  // namespace

Definitions::Definitions(const FunctionPlan& function) : byRegister_(function.source->registers.size()) {
  for (const Instruction& instruction : function.body)
    instruction.forEachWritten([&](uint32_t index) { byRegister_[index].push_back(&instruction); });
}

std::span<const Instruction* const> Definitions::of(const Operand& operand) const {
  return operand.is(Operand::Register) ? byRegister_[operand.index] : std::span<const Instruction* const>();
}

const Instruction* Definitions::soleOf(const Operand& operand) const {
  const std::span<const Instruction* const> all = of(operand);
  return all.size() == 1 && !all.front()->guard ? all.front() : nullptr;
}

void Definitions::traceAddress(const Operand& address, const std::function<bool(const Instruction&)>& visit) const {
  std::set<uint32_t> seen;
  std::vector<uint32_t> pending;
  const auto add = [&](uint32_t index) {
    if (seen.insert(index).second) pending.push_back(index);
  };
  for (address.forEachRegister(add); !pending.empty();) {
    const uint32_t index = pending.back();
    pending.pop_back();
    for (const Instruction* definition : byRegister_[index]) {
      if (!visit(*definition)) continue;
      for (const Operand& source : pointerSourcesOf(*definition)) source.forEachRegister(add);
    }
  }
}

}  // namespace warpscope::ptx
