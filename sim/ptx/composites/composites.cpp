#include "sim/ptx/composites/composites.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warpscope::ptx {
namespace {

/// Each element is updated atomically, but not the vector as a whole.
std::string defineVectorAtomic(const Composite& c) {
  const auto sizes =
      std::ranges::count_if(c.instruction.modifiers, [](std::string_view word) { return word[0] == 'v'; });
  if (!c.has("add") || sizes > 1) return {};
  std::string scalar(c.instruction.spelling);
  scalar.erase(scalar.find(c.has("v4") ? ".v4" : ".v2"), 3);
  const size_t address = c.instruction.hasDestination() ? 1 : 0;
  std::string text = c.takeAddress("%d0", address);
  for (unsigned i = 0; i < c.instruction.vectorSize(); ++i) {
    text += fmt::format("{} {} [%d0+{}], ${}_{};", scalar, address == 1 ? fmt::format("$0_{},", i) : "",
                        i * c.instruction.type().bytes(), address + 1, i);
  }
  return text;
}

}  // namespace

bool isComposite(const Instruction& instruction) {
  return instruction.role() == Role::Composite || (instruction.role() == Role::Atomic && instruction.vectorSize() > 1);
}

std::string_view Composite::space() const {
  return instruction.space == Space::Shared ? ".shared" : instruction.space == Space::Global ? ".global" : "";
}

// A 32-bit base may be negative, until its offset is added.
std::string Composite::takeAddress(std::string_view to, size_t index) const {
  const Operand& address = operand(index);
  const bool isShort = address.is(Operand::Address) && address.parts[0].is(Operand::Register) &&
                       function.registers[address.parts[0].index].bits() == 32;
  return fmt::format("{1} {0}, ${2}_0; add.s64 {0}, {0}, {3};", to, isShort ? "cvt.s64.s32" : "mov.u64", index,
                     address.value);
}

std::string definitionOf(const Instruction& instruction, const Function& function) {
  const Composite composite{instruction, function};
  switch (instruction.opcode) {
    case Opcode::Atom:
    case Opcode::Red: return defineVectorAtomic(composite);
    case Opcode::AsyncCopy: return defineAsyncCopy(composite);
    case Opcode::BulkCopy:
    case Opcode::BulkReduction: return defineBulkCopy(composite);
    case Opcode::AsyncStore:
    case Opcode::AsyncRed: return defineAsyncStore(composite);
    case Opcode::TensorCopy:
    case Opcode::TensorReduce: return defineTensorCopy(composite);
    case Opcode::TensormapReplace: return defineTensormapReplace(composite);
    case Opcode::TensormapCopy: return defineTensormapCopy(composite);
    case Opcode::Wgmma: return defineWgmma(composite);
    case Opcode::WmmaLoad:
    case Opcode::WmmaStore: return defineWmmaTransfer(composite);
    case Opcode::Ldmatrix:
    case Opcode::Stmatrix: return defineTileTransfer(composite);
    case Opcode::Movmatrix: return defineMovmatrix(composite);
    default: return defineMbarrier(composite);
  }
}

}  // namespace warpscope::ptx
