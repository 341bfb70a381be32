#include "sim/ptx/instruction_table.hpp"

#include <algorithm>

#include "sim/base/text.hpp"
#include "sim/ptx/mbarrier.hpp"

namespace warpscope::ptx {
namespace {

constexpr InstructionForm kForms[] = {
#define INSTRUCTION(name, mnemonic, role, fewest, most, types, modifiers) \
  {Opcode::name, mnemonic, Role::role, fewest, most, types, modifiers},
#include "sim/ptx/instructions.inc"
#undef INSTRUCTION
};

/// Whether `word` is the shape `listed`, with a number in place of its N.
bool isShape(std::string_view listed, std::string_view word) {
  const size_t n = listed.find("nNk") + 1;
  if (n == 0 || !word.starts_with(listed.substr(0, n))) return false;
  const size_t end = word.find_first_not_of("0123456789", n);
  return end > n && end != std::string_view::npos && word.substr(end) == listed.substr(n + 1);
}

bool lists(std::string_view words, std::string_view word) {
  while (!words.empty()) {
    const std::string_view listed = takeWord(words, ' ');
    if (listed == word || (word.starts_with("m64n") && isShape(listed, word))) return true;
  }
  return false;
}

/// Removes `mnemonic` from the front of `spelling`, if it is there.
bool takeMnemonic(std::string_view& spelling, std::string_view mnemonic) {
  if (!spelling.starts_with(mnemonic)) return false;
  if (spelling.size() > mnemonic.size() && spelling[mnemonic.size()] != '.') return false;
  spelling.remove_prefix(std::min(spelling.size(), mnemonic.size() + 1));
  return true;
}

/// Spells out what an instruction on an mbarrier leaves unsaid. Libraries signal other blocks with the default scope,
/// `.cta`, and a card orders that, so each counts as `.cluster`.
void addMbarrierSemantics(Instruction& instruction) {
  std::erase(instruction.modifiers, "cta");
  if (!instruction.has("cluster")) instruction.modifiers.emplace_back("cluster");
  if (!instruction.has("relaxed") && instruction.opcode != Opcode::MbarrierExpectTx)
    instruction.modifiers.emplace_back(waitsAtMbarrier(instruction) ? "acquire" : "release");
}

}  // namespace

std::span<const InstructionForm> instructionForms() { return kForms; }

Role roleOf(Opcode opcode) {
  return opcode == Opcode::Unsupported ? Role::Control : kForms[static_cast<size_t>(opcode)].role;
}

const InstructionForm* decode(Instruction& instruction) {
  instruction.opcode = Opcode::Unsupported;
  std::string_view rest = instruction.spelling;
  const auto* form = std::ranges::find_if(kForms, [&](const InstructionForm& row) {
    return takeMnemonic(rest, row.mnemonic) || (row.opcode == Opcode::Bar && takeMnemonic(rest, "barrier"));
  });
  if (form == std::end(kForms)) return nullptr;

  while (!rest.empty()) {
    const std::string_view word = takeWord(rest, '.');
    if (const auto type = typeNamed(word); type && lists(form->types, word)) {
      instruction.types.push_back(*type);
    } else if (lists(form->modifiers, word)) {
      instruction.modifiers.push_back(word);
      if (const auto space = spaceNamed(word)) instruction.space = *space;
    } else {
      return nullptr;
    }
  }
  instruction.opcode = form->opcode;
  if (usesMbarrier(instruction)) addMbarrierSemantics(instruction);
  return form;
}

}  // namespace warpscope::ptx
