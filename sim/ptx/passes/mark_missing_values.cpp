#include "sim/ptx/passes/mark_missing_values.hpp"

#include <algorithm>
#include <numeric>

#include "sim/ptx/notes.hpp"
#include "sim/ptx/passes/passes.hpp"

namespace warpscope::ptx {
namespace {

constexpr std::string_view kMissingValue = "missing";

bool accumulates(const Instruction& instruction) {
  using enum Opcode;
  constexpr Opcode kOpcodes[] = {Add, Sub, Mul, Mad, Fma, Div, Min, Max, Xor};
  return std::ranges::count(kOpcodes, instruction.opcode) != 0;
}

bool copiesRegister(const Instruction& instruction) {
  return instruction.opcode == Opcode::Mov && instruction.operands[1].is(Operand::Register);
}

/// A register has no value if each instruction that writes it needs the value of one that has none.
std::vector<bool> registersWithValue(const FunctionPlan& function) {
  std::vector<bool> hasValue(function.source->registers.size());
  const auto give = [&](uint32_t index) { hasValue[index] = true; };
  const auto lacksValue = [&](const Operand& source) {
    return source.is(Operand::Register) && !hasValue[source.index];
  };
  std::vector<const Instruction*> waiting;
  waiting.reserve(function.body.size());
  for (const Instruction& instruction : function.body) waiting.push_back(&instruction);
  const auto givesValue = [&](const Instruction* instruction) {
    const bool needsSources = accumulates(*instruction) || copiesRegister(*instruction);
    if (needsSources && std::any_of(instruction->operands.begin() + 1, instruction->operands.end(), lacksValue))
      return false;
    instruction->forEachWritten(give);
    return true;
  };
  while (std::erase_if(waiting, givesValue) != 0) {
  }
  return hasValue;
}

/// The note, which is the variable's name and then "scalar", "array" or "struct", becomes the last modifier.
void markNotedValues(FunctionPlan& function, std::string_view unitText) {
  for (Instruction& instruction : function.body) {
    if (instruction.opcode != Opcode::Mov || !instruction.operands[1].is(Operand::Integer)) continue;
    const std::optional<std::string_view> note = noteOn(instruction, unitText, "unset");
    if (!note) continue;
    instruction.synthetic = true;
    instruction.modifiers = {kMissingValue, *note};
  }
}

void markValuesNeverGiven(FunctionPlan& kernel) {
  std::vector<bool> isSettled = registersWithValue(kernel);
  const std::vector<bool> hasValue = isSettled;
  const auto computesWithout = [&](const Instruction& instruction) {
    return accumulates(instruction) && instruction.operands[0].is(Operand::Register) &&
           !hasValue[instruction.operands[0].index];
  };

  std::vector<Instruction> marks;
  auto use = std::ranges::find_if(kernel.body, computesWithout);
  for (auto reader = kernel.body.begin(); use != kernel.body.end(); ++reader) {
    reader->forEachRead([&](uint32_t index) {
      const Type type = kernel.source->registers[index];
      if (isSettled[index] || type.bits() < kB16.bits() || type.bits() > kB64.bits()) return;
      isSettled[index] = true;
      marks.push_back({.opcode = Opcode::Mov,
                       .synthetic = true,
                       .spelling = "mov",
                       .types = {Type{Type::Bits, static_cast<uint8_t>(type.bits())}},
                       .modifiers = {kMissingValue},
                       .operands = {{.kind = Operand::Register, .index = index}, {.kind = Operand::Integer}},
                       .location = use->location,
                       .ptxLine = use->ptxLine});
    });
    reader->forEachWritten([&](uint32_t index) { isSettled[index] = true; });
    if (reader == use) use = std::find_if(use + 1, kernel.body.end(), computesWithout);
  }
  if (marks.empty()) return;

  std::vector<uint32_t> newIndices(kernel.body.size() + 1);
  std::iota(newIndices.begin(), newIndices.end(), marks.size());
  for (Instruction& instruction : kernel.body) renumberLabels(instruction, newIndices);
  kernel.body.insert(kernel.body.begin(), marks.begin(), marks.end());
}

}  // namespace

void markMissingValues(KernelPlan& plan) {
  for (FunctionPlan& function : plan.functions) markNotedValues(function, unitTextOf(plan, function));
  markValuesNeverGiven(plan.functions.front());
}

MissingValue missingValueOf(const Instruction& mark) {
  if (mark.modifiers.size() < 2) return {};
  const std::string_view note = mark.modifiers.back();
  return {note.substr(0, note.find(' ')), !note.ends_with(" scalar"), note.ends_with(" struct")};
}

bool marksMissingValue(const Instruction& instruction) {
  return instruction.synthetic && instruction.has(kMissingValue);
}

}  // namespace warpscope::ptx
