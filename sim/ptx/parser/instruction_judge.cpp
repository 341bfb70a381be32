#include "sim/ptx/parser/instruction_judge.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/base/lanes.hpp"

namespace warpscope::ptx {
namespace {

bool isInteger(Type type) { return type.kind == Type::Unsigned || type.kind == Type::Signed; }

/// The manual's "Operand Type Information": bits go with any type of their size, and signed with unsigned integers.
bool holds(Type held, Type wanted, bool mayBeWider) {
  if (held.kind == Type::Predicate || wanted.kind == Type::Predicate) return held == wanted;
  if (held.bits() != wanted.bits() && (!mayBeWider || held.bits() < wanted.bits())) return false;
  return held.kind == Type::Bits || held.elements > 1 || wanted.kind == Type::Bits || held == wanted ||
         (isInteger(held) && wanted.elements == 1 && (isInteger(wanted) || wanted == kBF16));
}

class OperandJudge {
 public:
  OperandJudge(const Instruction& instruction, const Function& function)
      : instruction_(instruction), function_(function) {}

  std::optional<std::string> faultFor(std::string_view signature) const {
    std::string letters(signature);
    const size_t fewest = std::min(letters.find('?'), letters.size()), count = instruction_.operands.size();
    std::erase(letters, '?');
    if (count < fewest || count > letters.size())
      return fmt::format("'{}' cannot take {} operands", instruction_.spelling, count);
    for (size_t i = 0; i < count; ++i) {
      if (!fits(instruction_.operands[i], letters[i]))
        return fmt::format("operand {} of '{}' must be {}", i + 1, instruction_.spelling, describe(letters[i]));
    }
    return std::nullopt;
  }

 private:
  Type typeOf(char letter) const {
    switch (letter) {
      case 'p': return kPred;
      case 'r':
      case 'R': return kU32;
      case 'l': return kU64;
      case 'w': return instruction_.type().widened();
      case '1':
      case 'B': return instruction_.types[1];
      case '2': return instruction_.types[2];
      default: return instruction_.type();
    }
  }

  unsigned lengthOf(char letter) const { return letter == 'V' || letter == 'v' ? instruction_.vectorSize() : 1; }

  std::string describe(char letter) const {
    if (letter == 'a') return "an address in brackets, of 32 or 64 bits";
    if (letter == 'k') return "a constant";
    if (letter == 'R') return "a register of 32 bits";
    const Type type = typeOf(letter);
    if (type == kPred) return "a predicate";
    const std::string_view kind = type.isFloat() ? "float" : isInteger(type) ? "integer" : "value";
    if (lengthOf(letter) > 1) return fmt::format("{} {}s of {} bits, in braces", lengthOf(letter), kind, type.bits());
    return fmt::format("{} {} of {} bits", isInteger(type) ? "an" : "a", kind, type.bits());
  }

  bool fits(const Operand& operand, char letter) const {
    if (letter == '*') return true;
    if (letter == 'k') return operand.is(Operand::Integer);
    if (letter == 'R' && !operand.is(Operand::Register)) return false;
    if (letter == 'a') return operand.is(Operand::Address) && isBase(operand.parts[0]);
    const Type type = typeOf(letter);
    const bool mayBeWider = letter == 'A' || letter == 'B' || letter == 'V';
    if (operand.is(Operand::Pair)) return fitsScalar(operand.parts[0], type) && fitsScalar(operand.parts[1], kPred);
    if (!operand.is(Operand::Vector)) {
      return (lengthOf(letter) == 1 || operand.is(Operand::Sink)) && fitsScalar(operand, type, mayBeWider);
    }
    if (type.kind == Type::BrainFloat && type.elements > 1 && lengthOf(letter) == 1)
      return true;  // ptxas does not look.
    const size_t length = operand.parts.size();
    // `mov` packs the parts of a vector into one value, or unpacks them.
    const bool packs = instruction_.opcode == Opcode::Mov && type.kind == Type::Bits && lengthOf(letter) == 1;
    if (packs ? length != 1 && length != 2 && length != 4 : length != lengthOf(letter)) return false;
    const Type part = packs ? Type{Type::Bits, static_cast<uint8_t>(type.bits() / length)} : type;
    return std::ranges::all_of(operand.parts, [&](const Operand& one) { return fitsScalar(one, part, mayBeWider); });
  }

  bool isBase(const Operand& base) const {
    if (!base.is(Operand::Register)) return base.is(Operand::Variable) || base.is(Operand::Integer);
    const Type type = function_.registers[base.index];
    return !type.isFloat() && type != kPred;
  }

  bool fitsScalar(const Operand& operand, Type type, bool mayBeWider = false) const {
    switch (operand.kind) {
      case Operand::Register: return holds(function_.registers[operand.index], type, mayBeWider);
      case Operand::Integer: return !type.isFloat() && type.elements == 1;
      case Operand::Single: return type == kB32 || type == kF32 || type == kF64;
      case Operand::Double: return type == kB64 || type == kF32 || type == kF64;
      case Operand::Special:
      case Operand::Variable:
      case Operand::Function:
      case Operand::Sink: return true;
      default: return false;
    }
  }

  const Instruction& instruction_;
  const Function& function_;
};

std::optional<std::string> faultInBarrier(const Instruction& barrier) {
  constexpr int64_t kBarriers = 16;
  const size_t first = barrier.hasDestination() ? 1 : 0;
  const Operand& number = barrier.operands[first];
  if (number.is(Operand::Integer) && (number.value < 0 || number.value >= kBarriers))
    return fmt::format("a block has barriers 0 to {}, and no barrier {}", kBarriers - 1, number.value);
  if (barrier.operands.size() != 2 * first + 2) return std::nullopt;
  const Operand& threads = barrier.operands[first + 1];
  if (!threads.is(Operand::Integer) || threads.value % kWarpSize == 0) return std::nullopt;
  return fmt::format("a barrier counts whole warps, and {} threads are no multiple of {}", threads.value, kWarpSize);
}

/// The rules that a signature cannot state. The operands fit theirs.
std::optional<std::string> faultInValues(const Instruction& instruction) {
  const std::vector<Operand>& operands = instruction.operands;
  if (instruction.opcode == Opcode::Bar) return faultInBarrier(instruction);
  if (instruction.accessesMemory() && instruction.vectorSize() * instruction.type().bits() > 128)
    return fmt::format("'{}' moves more than 16 bytes", instruction.spelling);
  if (instruction.opcode == Opcode::AsyncCopy) {
    const int64_t bytes = operands[2].value;
    if (bytes == 16 || (instruction.has("ca") && (bytes == 4 || bytes == 8))) return std::nullopt;
    return fmt::format("'{}' copies {}16 bytes, and not {}", instruction.spelling,
                       instruction.has("ca") ? "4, 8 or " : "", bytes);
  }
  if (instruction.opcode == Opcode::Ldmatrix || instruction.opcode == Opcode::Stmatrix) {
    const size_t tiles = instruction.has("x4") ? 4 : instruction.has("x2") ? 2 : 1;
    const Operand& data = operands[instruction.opcode == Opcode::Ldmatrix ? 0 : 1];
    if (data.parts.size() != tiles)
      return fmt::format("'{}' needs one register for each matrix, in braces", instruction.spelling);
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> InstructionJudge::faultIn(const Instruction& instruction, const Function& function) {
  const auto [entry, isNew] = syntaxes_.try_emplace(instruction.spelling);
  Syntax& syntax = entry->second;
  if (isNew) {
    if (instruction.opcode != Opcode::Unsupported) syntax = syntaxOf(instruction.spelling);
    if (!syntax.fault) syntax.fault = faultOnTarget(instruction.spelling, target);
  }
  if (syntax.fault) return syntax.fault;
  for (const Operand& operand : instruction.operands) {
    if (!operand.is(Operand::Special) || operand.name.find("cluster") == std::string_view::npos) continue;
    if (auto fault = faultOnTarget(operand.name, target)) return fault;
  }

  std::optional<std::string> fault;
  for (const std::string_view signature : syntax.signatures) {
    fault = OperandJudge(instruction, function).faultFor(signature);
    if (!fault) return faultInValues(instruction);
  }
  return fault;
}

}  // namespace warpscope::ptx
