// Some compilers make a whole warp of each of their language's threads. Outside a vector loop its 32 lanes all do the
// same, and count on doing it in step: `++*p` must add one, not 32. Threads here run ahead of each other, so such code
// needs help.

#include <algorithm>

#include "sim/ptx/passes/passes.hpp"

namespace warpscope::ptx {
namespace {

bool mentions(const Program& program, const FunctionPlan& function, std::string_view symbol) {
  const auto isSymbol = [&](const Operand& operand) {
    return operand.is(Operand::Variable) && program.variables[operand.index].symbol == symbol;
  };
  return std::ranges::any_of(function.body, [&](const Instruction& instruction) {
    return std::ranges::any_of(instruction.operands, isSymbol);
  });
}

/// Puts `before` ahead of each chosen instruction, and `after` behind it.
void surround(FunctionPlan& function, auto isChosen, Instruction before, std::optional<Instruction> after) {
  std::vector<Instruction> body;
  std::vector<uint32_t> newIndices;
  for (Instruction& instruction : function.body) {
    newIndices.push_back(body.size());
    const bool chosen = isChosen(instruction);
    const auto add = [&, location = instruction.location](Instruction& added) {
      added.location = location;
      if (chosen) body.push_back(added);
    };
    add(before);
    body.push_back(std::move(instruction));
    if (after) add(*after);
  }
  newIndices.push_back(body.size());
  for (Instruction& instruction : body) renumberLabels(instruction, newIndices);
  function.body = std::move(body);
}

/// With no vector loop anywhere, lane 0 computes all that there is to compute.
void endSpareLanes(FunctionPlan& kernel) {
  // As a predicate it is its lowest bit, which is set in every lane but the first.
  const Operand isSpare{.kind = Operand::Special, .name = "%lanemask_lt"};
  const auto isFirst = [&](const Instruction& instruction) { return &instruction == kernel.body.data(); };
  const Operand end{.kind = Operand::Label, .index = static_cast<uint32_t>(kernel.body.size())};
  surround(kernel, isFirst,
           {.opcode = Opcode::Bra, .synthetic = true, .spelling = "bra", .operands = {end}, .guard = isSpare}, {});
  kernel.body.push_back({.opcode = Opcode::Exit, .synthetic = true, .spelling = "exit"});
}

void meetAroundStores(FunctionPlan& function) {
  const auto othersSeeIt = [](const Instruction& instruction) {
    return instruction.role() == Role::Store && instruction.space <= Space::Shared;
  };
  const Instruction meeting{.opcode = Opcode::WarpSync, .synthetic = true, .spelling = "bar.warp"};
  surround(function, othersSeeIt, meeting, meeting);
}

}  // namespace

void keepInLockstep(KernelPlan& plan) {
  const Conventions& conventions = plan.program->conventions;
  if (!conventions.countsOnLockstep) return;
  const auto usesLanes = [&](const FunctionPlan& function) {
    return mentions(*plan.program, function, conventions.laneVariable);
  };
  if (std::ranges::none_of(plan.functions, usesLanes)) return endSpareLanes(plan.functions.front());
  for (FunctionPlan& function : plan.functions) meetAroundStores(function);
}

}  // namespace warpscope::ptx
