#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "sim/base/error.hpp"
#include "sim/ptx/passes/passes.hpp"

namespace warpscope::ptx {
namespace {

constexpr uint32_t kWidestAccess = 16;
constexpr size_t kLargestSpace = 1 << 20;
constexpr size_t kMostSharedArrays = 500;

uint32_t alignUp(uint32_t offset, uint32_t alignment) { return (offset + alignment - 1) / alignment * alignment; }

/// Appends `variable` to a space that has `used` bytes so far, and gives its offset.
uint32_t append(const Variable& variable, uint32_t& used) {
  const uint32_t offset = alignUp(used, variable.alignment);
  if (offset + variable.size > kLargestSpace) {
    throw InputError(fmt::format("`{}` has {} bytes, more than any GPU has room for in that kind of memory",
                                 demangle(variable.symbol), variable.size));
  }
  used = offset + variable.size;
  return offset;
}

/// The variables that `function` names, in the order of their declarations.
std::set<uint32_t> variablesOf(const FunctionPlan& function, bool alsoInAddresses) {
  std::set<uint32_t> variables;
  for (const Instruction& instruction : function.body) {
    for (const Operand& operand : instruction.operands) {
      const Operand& named = operand.is(Operand::Address) && alsoInAddresses ? operand.parts[0] : operand;
      if (named.is(Operand::Variable)) variables.insert(named.index);
    }
  }
  return variables;
}

/// Frames lie one after another, so each must keep the next aligned, whichever function that is.
uint32_t frameAlignment(const Program& program) {
  uint32_t alignment = kWidestAccess;
  for (const Variable& variable : program.variables) {
    if (variable.space == Space::Local) alignment = std::max<uint32_t>(alignment, variable.alignment);
  }
  return alignment;
}

void layOutFrame(const KernelPlan& plan, FunctionPlan& function) {
  const std::set<uint32_t> addressTaken = variablesOf(function, false);
  for (const uint32_t index : variablesOf(function, true)) {
    const Variable& variable = plan.program->variables[index];
    // Taking the address of a device function's parameter moves it to local memory (PTX ISA 5.1.6.4).
    const bool moved = variable.space == Space::Parameter && !function.source->isKernel && addressTaken.contains(index);
    if (variable.space == Space::Local || moved) function.frameOffsets[index] = append(variable, function.frameBytes);
  }
  if (function.frameBytes != 0) function.frameBytes = alignUp(function.frameBytes, frameAlignment(*plan.program));

  if (function.source->isKernel) return;
  for (Instruction& instruction : function.body) {
    const bool namesParameter = instruction.accessesMemory() && !isSite(instruction);
    if (instruction.space == Space::Parameter && !namesParameter) instruction.space = Space::Local;
  }
}

void layOutShared(KernelPlan& plan) {
  std::set<uint32_t> named;
  for (const FunctionPlan& function : plan.functions) named.merge(variablesOf(function, true));
  std::erase_if(named, [&](uint32_t index) { return plan.program->variables[index].space != Space::Shared; });
  if (named.size() > kMostSharedArrays) {
    throw InputError(fmt::format("a kernel may have at most {} shared variables", kMostSharedArrays));
  }

  // ptxas puts the kernel's own variables before the module's.
  std::vector<uint32_t> inOrder(named.begin(), named.end()), dynamic;
  std::ranges::sort(inOrder, {}, [&](uint32_t index) {
    return std::pair(!plan.program->variables[index].isDeclaredInKernel, index);
  });
  uint32_t dynamicAlignment = kWidestAccess;
  for (const uint32_t index : inOrder) {
    const Variable& variable = plan.program->variables[index];
    if (variable.defined) {
      plan.sharedArrayOf[index] = plan.sharedArrays.size();
      plan.sharedArrays.push_back(
          {index, append(variable, plan.staticSharedBytes), static_cast<uint32_t>(variable.size)});
    } else {
      dynamic.push_back(index);
      dynamicAlignment = std::max(dynamicAlignment, variable.alignment);
    }
  }
  plan.dynamicSharedOffset = alignUp(plan.staticSharedBytes, dynamicAlignment);
  for (const uint32_t index : dynamic) plan.sharedArrayOf[index] = plan.sharedArrays.size();
  if (!dynamic.empty()) plan.sharedArrays.push_back({dynamic.front(), plan.dynamicSharedOffset, 0, true});
}

}  // namespace

void layOutMemory(KernelPlan& plan) {
  for (const Operand& parameter : plan.functions.front().source->parameters) {
    plan.parameterOffsets[parameter.index] = append(plan.program->variables[parameter.index], plan.parameterBytes);
  }
  layOutShared(plan);
  for (FunctionPlan& function : plan.functions) layOutFrame(plan, function);
}

}  // namespace warpscope::ptx
