#include "sim/analysis/initialization/flow_rules.hpp"

#include <algorithm>

#include "sim/memory/shadow.hpp"

namespace warpscope {
namespace {

using ptx::Opcode;
using ptx::Operand;
using Spread = Flow::Source::Spread;
using Gate = Flow::Source::Gate;

/// Moves `count` bits from one position to another.
Flow::Source movingBits(unsigned count, unsigned from = 0, unsigned to = 0) {
  if (from >= 64 || to >= 64) return {.mask = 0};
  return {.spread = Spread::None,
          .mask = Shadow::lowBits(count) << from,
          .right = static_cast<uint8_t>(from),
          .left = static_cast<uint8_t>(to)};
}

bool hasOnlyIntegers(const ptx::Instruction& instruction) {
  return std::ranges::none_of(instruction.types, &ptx::Type::isFloat) && !instruction.has("sat");
}

}  // namespace

void FlowRules::add(Sources& sources, const Operand& operand, Flow::Source how) const {
  if (how.mask == 0) return;
  operand.forEachRegister([&](uint32_t index) {
    how.slot = firstSlot_ + index;
    sources.push_back(how);
  });
}

Flow::Source FlowRules::gatedBy(const Operand& operand, bool passesIfSet, Flow::Source how) const {
  passesIfSet = passesIfSet != operand.negated;
  if (operand.is(Operand::Integer)) {
    if ((operand.value != 0) != passesIfSet) how.mask = 0;
  } else if (const auto probe = probes_.find(operand.index); operand.is(Operand::Register) && probe != probes_.end()) {
    how.gate = passesIfSet ? Gate::IfProbeIsSet : Gate::IfProbeIsClear;
    how.probe = probe->second;
  } else {
    how.gate = Gate::Unknown;
  }
  return how;
}

void FlowRules::applyGuard(const Operand& guard, uint32_t destination, Sources& sources) const {
  for (Flow::Source& source : sources) source = gatedBy(guard, true, source);
  sources.push_back(gatedBy(guard, false, {destination, Spread::None}));
  add(sources, guard);
}

FlowRules::Sources FlowRules::sourcesOf(const ptx::Instruction& instruction, size_t part, size_t parts) const {
  const std::vector<Operand>& operands = instruction.operands;
  Sources sources;
  switch (instruction.opcode) {
    case Opcode::Mov: return ofMove(instruction, part, parts);
    case Opcode::And:
    case Opcode::Or:
    case Opcode::Xor:
    case Opcode::Not: return ofLogic(instruction);
    case Opcode::Selp:
      add(sources, operands[1], gatedBy(operands[3], true, movingBits(64)));
      add(sources, operands[2], gatedBy(operands[3], false, movingBits(64)));
      add(sources, operands[3]);
      return sources;
    default: return ofShift(instruction).value_or(ofArithmetic(instruction));
  }
}

FlowRules::Sources FlowRules::ofMove(const ptx::Instruction& move, size_t part, size_t parts) const {
  const Operand& from = move.operands[1];
  const unsigned bits = move.type().bits();
  Sources sources;
  if (bits > 64) {
    add(sources, from, {.gate = Gate::Unknown});
  } else if (from.parts.size() == parts && move.operands[0].is(Operand::Vector)) {
    add(sources, from.parts[part], movingBits(64));
  } else if (from.is(Operand::Vector)) {
    const auto width = static_cast<unsigned>(bits / std::max<size_t>(from.parts.size(), 1));
    for (unsigned at = 0; const Operand& element : from.parts)
      add(sources, element, movingBits(width, 0, width * at++));
  } else {
    add(sources, from, parts == 1 ? movingBits(64) : movingBits(bits / parts, bits / parts * part));
  }
  return sources;
}

FlowRules::Sources FlowRules::ofLogic(const ptx::Instruction& instruction) const {
  const bool isAnd = instruction.opcode == Opcode::And, maySettle = isAnd || instruction.opcode == Opcode::Or;
  const unsigned bits = instruction.type().bits();
  Sources sources;
  for (size_t side = 1; side < instruction.operands.size(); ++side) {
    Flow::Source how = instruction.type() == ptx::kPred ? Flow::Source{} : movingBits(bits);
    const Operand& other = instruction.operands[maySettle ? 3 - side : side];
    if (maySettle && instruction.type() == ptx::kPred) {
      how = gatedBy(other, isAnd);
    } else if (maySettle && other.is(Operand::Integer)) {
      how.mask &= isAnd ? other.value : ~other.value;
    } else if (isAnd) {
      how = gatedBy(other, true, how);
      if (how.gate == Gate::IfProbeIsSet && bits <= 32) how.gate = Gate::ProbeIsMask;
    }
    add(sources, instruction.operands[side], how);
  }
  return sources;
}

std::optional<FlowRules::Sources> FlowRules::ofShift(const ptx::Instruction& instruction) const {
  const std::vector<Operand>& operands = instruction.operands;
  const unsigned bits = instruction.type().bits();
  const auto areConstantFrom = [&](size_t first) {
    return std::all_of(operands.begin() + first, operands.end(),
                       [](const Operand& at) { return at.is(Operand::Integer); });
  };
  const auto count = [&](size_t index) { return std::min<unsigned>(operands[index].value & 0xFF, bits); };
  Sources sources;
  if (instruction.opcode == Opcode::Cvt && operands.size() == 2 && hasOnlyIntegers(instruction)) {
    add(sources, operands[1], movingBits(std::min(bits, instruction.types.back().bits())));
  } else if (instruction.opcode == Opcode::Shl && areConstantFrom(2)) {
    add(sources, operands[1], movingBits(bits - count(2), 0, count(2)));
  } else if (instruction.opcode == Opcode::Shr && areConstantFrom(2)) {
    add(sources, operands[1], movingBits(bits - count(2), count(2)));
  } else if (instruction.opcode == Opcode::Bfe && areConstantFrom(2)) {
    add(sources, operands[1], movingBits(count(3), count(2)));
  } else if (instruction.opcode == Opcode::Bfi && areConstantFrom(3)) {
    add(sources, operands[1], movingBits(count(4), 0, count(3)));
    add(sources, operands[2], {.spread = Spread::None, .mask = ~movingBits(count(4), count(3)).mask});
  } else if (instruction.opcode == Opcode::Prmt && instruction.modifiers.empty() && areConstantFrom(3)) {
    for (unsigned byte = 0; byte < 4; ++byte) {
      const unsigned chosen = operands[3].value >> 4 * byte & 7;
      add(sources, operands[1 + chosen / 4], movingBits(8, chosen % 4 * 8, 8 * byte));
    }
  } else {
    return std::nullopt;
  }
  return sources;
}

FlowRules::Sources FlowRules::ofArithmetic(const ptx::Instruction& instruction) const {
  using enum Opcode;
  constexpr Opcode kCarrying[] = {Add, Sub, Neg, Mul, Mad};
  // Which bits these keep depends on values.
  constexpr Opcode kChoosing[] = {Slct, Lop3, Bfi, Bfe, Prmt, Shf, Shr, CvtPack};
  const std::vector<Operand>& operands = instruction.operands;
  const Opcode opcode = instruction.opcode;
  const bool carries =
      std::ranges::count(kCarrying, opcode) != 0 && hasOnlyIntegers(instruction) && !instruction.has("hi");
  const bool chooses =
      std::ranges::count(kChoosing, opcode) != 0 || ((opcode == Setp || opcode == Set) && operands.size() > 3);
  Sources sources;
  if (opcode == Cvt && operands.size() == 3) {
    // Two floats become the halves of one word.
    add(sources, operands[1], {.spread = Spread::None, .mask = 0xFFFF'0000});
    add(sources, operands[2], movingBits(16));
    return sources;
  }
  for (size_t side = 1; side < operands.size(); ++side) {
    Flow::Source how{.spread = carries ? Spread::Upward : Spread::All, .gate = chooses ? Gate::Unknown : Gate::Open};
    if (carries && opcode == Mul && probes_.contains(operands[3 - side].index))
      how = gatedBy(operands[3 - side], true, how);
    add(sources, operands[side], how);
  }
  return sources;
}

}  // namespace warpscope
