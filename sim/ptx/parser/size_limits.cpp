#include "sim/ptx/parser/size_limits.hpp"

#include <fmt/core.h>

#include <set>

#include "sim/base/text.hpp"

namespace warpscope::ptx {
namespace {

constexpr size_t kMostConstantBytes = 64 << 10;

void addVariableBytes(size_t& bytes, const Variable& variable) {
  bytes = (bytes + variable.alignment - 1) / variable.alignment * variable.alignment + variable.size;
}

/// With those of the functions that the kernel calls by name.
size_t staticSharedBytesOf(const Program& program, const Function& kernel) {
  std::set<uint32_t> variables, callees;
  for (std::vector<const Function*> left{&kernel}; !left.empty();) {
    const Function& function = *left.back();
    left.pop_back();
    for (const Instruction& instruction : function.body) {
      for (const Operand& operand : instruction.operands) {
        const Operand& named = operand.is(Operand::Address) ? operand.parts[0] : operand;
        if (named.is(Operand::Variable) && program.variables[named.index].space == Space::Shared)
          variables.insert(named.index);
        if (instruction.opcode == Opcode::Call && named.is(Operand::Function) && callees.insert(named.index).second)
          left.push_back(&program.functions[named.index]);
      }
    }
  }
  size_t bytes = 0;
  for (const uint32_t index : variables) {
    if (program.variables[index].defined) addVariableBytes(bytes, program.variables[index]);
  }
  return bytes;
}

std::optional<std::string> oversizeOfKernel(const Program& program, const Function& kernel, const Target& target) {
  const size_t mostParameters = target.version >= 81 && target.architecture >= 70 ? 32764 : 4352;
  const size_t mostShared = (target.isSpecific ? 227 : 48) << 10;
  size_t parameters = 0;
  for (const Operand& parameter : kernel.parameters) addVariableBytes(parameters, program.variables[parameter.index]);
  if (parameters > mostParameters) {
    return fmt::format("the parameters of `{}` take {} bytes, and the most is {}; pass large data by a pointer",
                       demangle(kernel.symbol), grouped(parameters), grouped(mostParameters));
  }
  const size_t shared = staticSharedBytesOf(program, kernel);
  if (shared <= mostShared) return std::nullopt;
  return fmt::format(
      "`{}` declares {} bytes of shared memory, and the most is {}; for more, use an `extern __shared__` array and "
      "raise cudaFuncAttributeMaxDynamicSharedMemorySize",
      demangle(kernel.symbol), grouped(shared), grouped(mostShared));
}

}  // namespace

std::optional<Oversize> findOversize(const Program& program, const Target& target) {
  for (const Function& function : program.functions) {
    if (!function.isKernel || !function.defined) continue;
    if (auto why = oversizeOfKernel(program, function, target)) return Oversize{std::move(*why), &function};
  }
  // Our compiler puts other read-only data there too, and so counts the program's constants by itself.
  if (target.isOfOwnCompiler) return std::nullopt;
  size_t bytes = 0;
  for (const Variable& variable : program.variables) {
    if (variable.space == Space::Constant && variable.defined) addVariableBytes(bytes, variable);
  }
  if (bytes <= kMostConstantBytes) return std::nullopt;
  return Oversize{
      fmt::format("the constants take {} bytes, and a card has {}", grouped(bytes), grouped(kMostConstantBytes))};
}

}  // namespace warpscope::ptx
