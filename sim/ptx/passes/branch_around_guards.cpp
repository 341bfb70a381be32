#include "sim/ptx/copy_groups.hpp"
#include "sim/ptx/engine_parts.hpp"
#include "sim/ptx/passes/passes.hpp"

namespace warpscope::ptx {
namespace {

/// Some hints matter to the checks, which have to know the lanes that execute them.
bool isFollowed(const Instruction& hint) {
  return groupsCopies(hint) || ordersEngine(hint) || hint.opcode == Opcode::Griddepcontrol ||
         hint.opcode == Opcode::Setmaxnreg;
}

bool needsBranch(const Instruction& instruction) {
  const Role role = instruction.role();
  const bool isPrivate =
      role == Role::Compute || role == Role::Effect || (role == Role::Hint && !isFollowed(instruction));
  return instruction.guard && (!isPrivate || instruction.readsClock()) && instruction.opcode != Opcode::Bra;
}

void renumber(Operand& operand, const std::vector<uint32_t>& newIndices) {
  if (operand.is(Operand::Label)) operand.index = newIndices[operand.index];
  for (Operand& part : operand.parts) renumber(part, newIndices);
}

}  // namespace

void renumberLabels(Instruction& instruction, const std::vector<uint32_t>& newIndices) {
  for (Operand& operand : instruction.operands) renumber(operand, newIndices);
}

void branchAroundGuards(FunctionPlan& function) {
  std::vector<Instruction> body;
  std::vector<uint32_t> newIndices;
  for (Instruction& instruction : function.body) {
    newIndices.push_back(body.size());
    if (needsBranch(instruction)) {
      instruction.guard->negated = !instruction.guard->negated;
      body.push_back({.opcode = Opcode::Bra,
                      .synthetic = true,
                      .spelling = "bra",
                      .operands = {{.kind = Operand::Label, .index = static_cast<uint32_t>(newIndices.size())}},
                      .guard = instruction.guard,
                      .location = instruction.location,
                      .ptxLine = instruction.ptxLine});
      instruction.guard.reset();
    }
    body.push_back(std::move(instruction));
  }
  for (Instruction& instruction : body) renumberLabels(instruction, newIndices);
  function.body = std::move(body);
}

}  // namespace warpscope::ptx
