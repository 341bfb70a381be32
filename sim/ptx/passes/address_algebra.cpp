#include "sim/ptx/passes/address_algebra.hpp"

#include <algorithm>
#include <numeric>

namespace warpscope::ptx {
namespace {

constexpr uint32_t kFullModulus = 16;
constexpr unsigned kDeepestExpression = 8;

LowBits modulo(uint32_t modulus, uint32_t value) {
  modulus = std::gcd(modulus, kFullModulus);
  return {modulus, value % modulus};
}
LowBits either(LowBits a, LowBits b) {
  return modulo(std::gcd(std::min(a.modulus, b.modulus), a.remainder - b.remainder), a.remainder);
}
LowBits plus(LowBits a, LowBits b) { return modulo(std::min(a.modulus, b.modulus), a.remainder + b.remainder); }
LowBits times(LowBits a, LowBits b) {
  const uint32_t modulus = std::gcd(a.modulus * b.modulus, std::gcd(a.modulus * b.remainder, b.modulus * a.remainder));
  return modulo(modulus, a.remainder * b.remainder);
}
/// The largest power of two that is known to divide it.
uint32_t divisorOf(LowBits bits) { return std::gcd(bits.modulus, bits.remainder); }

LinearForm scaled(LinearForm form, uint32_t factor) {
  for (auto& [index, coefficient] : form.terms) coefficient *= factor;
  form.constant *= factor;
  return form;
}
LinearForm plus(LinearForm a, const LinearForm& b) {
  for (const auto& [index, coefficient] : b.terms) a.terms[index] += coefficient;
  std::erase_if(a.terms, [](const auto& term) { return term.second == 0; });
  a.constant += b.constant;
  return a;
}

bool isPlainInteger(const Instruction& instruction) {
  return instruction.role() == Role::Compute && instruction.operands[0].is(Operand::Register) &&
         !instruction.has("hi") && !instruction.has("sat") && std::ranges::none_of(instruction.types, &Type::isFloat);
}

}  // namespace

AddressAlgebra::AddressAlgebra(const KernelPlan& plan, const FunctionPlan& function)
    : plan_(plan), lowBits_(function.source->registers.size()), soleDefinitions_(lowBits_.size()) {
  std::vector<bool> defined(lowBits_.size());
  for (const Instruction& instruction : function.body) {
    instruction.forEachWritten([&](uint32_t index) {
      soleDefinitions_[index] = defined[index] || instruction.guard ? nullptr : &instruction;
      defined[index] = true;
    });
  }
  for (const Operand& parameter : function.source->parameters) {
    parameter.forEachRegister([&](uint32_t index) { lowBits_[index] = LowBits{}; });
  }
  for (bool changed = true; changed;) {
    changed = false;
    for (const Instruction& instruction : function.body) {
      instruction.forEachWritten([&](uint32_t index) {
        std::optional<LowBits> bits = resultOf(instruction);
        if (!bits) return;
        if (lowBits_[index]) bits = either(*bits, *lowBits_[index]);
        // Of a register that changes in a loop, ptxas remembers the alignment alone. A wide one is clang's, which
        // starts it in the middle of the elements that nvcc would address from their start.
        if (soleDefinitions_[index] == nullptr && function.source->registers[index].bits() <= 32)
          bits = modulo(divisorOf(*bits), 0);
        changed |= bits != lowBits_[index];
        lowBits_[index] = bits;
      });
    }
  }
}

std::optional<uint32_t> AddressAlgebra::constantOf(const Operand& operand) const {
  if (operand.is(Operand::Integer)) return operand.value;
  const auto array = plan_.sharedArrayOf.find(operand.index);
  if (!operand.is(Operand::Variable) || array == plan_.sharedArrayOf.end()) return std::nullopt;
  return plan_.sharedArrays[array->second].offset + operand.value;
}

std::optional<LowBits> AddressAlgebra::known(const Operand& operand) const {
  if (const auto constant = constantOf(operand)) return modulo(kFullModulus, *constant);
  return operand.is(Operand::Register) ? lowBits_[operand.index] : LowBits{};
}

std::optional<LowBits> AddressAlgebra::resultOf(const Instruction& instruction) const {
  if (!isPlainInteger(instruction)) return LowBits{};
  LowBits sources[3];
  for (size_t i = 1; i < instruction.operands.size() && i <= std::size(sources); ++i) {
    const std::optional<LowBits> bits = known(instruction.operands[i]);
    if (!bits) return std::nullopt;
    sources[i - 1] = *bits;
  }
  const auto [a, b, c] = sources;
  const uint32_t bothKnown = std::min(a.modulus, b.modulus);
  switch (instruction.opcode) {
    case Opcode::Mov:
    case Opcode::Cvt:
    case Opcode::Cvta: return a;
    case Opcode::Add: return plus(a, b);
    case Opcode::Sub: return modulo(bothKnown, a.remainder - b.remainder);
    case Opcode::Mul: return times(a, b);
    case Opcode::Mad: return plus(times(a, b), c);
    case Opcode::Shl:
      if (const auto shift = constantOf(instruction.operands[2]))
        return times(a, modulo(0, 1U << std::min(*shift, 4U)));
      return modulo(divisorOf(a), 0);
    case Opcode::And: return modulo(std::max({bothKnown, divisorOf(a), divisorOf(b)}), a.remainder & b.remainder);
    case Opcode::Or: return modulo(bothKnown, a.remainder | b.remainder);
    case Opcode::Xor: return modulo(bothKnown, a.remainder ^ b.remainder);
    case Opcode::Selp: return either(a, b);
    default: return LowBits{};
  }
}

LowBits AddressAlgebra::lowBitsOf(const LinearForm& form) const {
  LowBits sum = modulo(kFullModulus, form.constant);
  for (const auto& [index, coefficient] : form.terms) {
    const LowBits own = index == kNone ? LowBits{} : lowBits_[index].value_or(LowBits{});
    sum = plus(sum, times(own, modulo(kFullModulus, coefficient)));
  }
  return sum;
}

LinearForm AddressAlgebra::formOf(const Operand& operand, unsigned depth) const {
  if (const auto constant = constantOf(operand)) return {{}, *constant};
  if (!operand.is(Operand::Register)) return {{{kNone, 1}}};
  const Instruction* definition = soleDefinitions_[operand.index];
  if (definition != nullptr && depth < kDeepestExpression && isPlainInteger(*definition)) {
    const std::optional<LinearForm> form = formOfResult(*definition, depth + 1);
    if (form && !form->terms.contains(kNone)) return *form;
  }
  return {{{operand.index, 1}}};
}

std::optional<LinearForm> AddressAlgebra::formOfResult(const Instruction& instruction, unsigned depth) const {
  const std::vector<Operand>& operands = instruction.operands;
  const auto source = [&](size_t index) { return formOf(operands[index], depth); };
  const std::optional<uint32_t> constant = operands.size() > 2 ? constantOf(operands[2]) : std::nullopt;
  switch (instruction.opcode) {
    case Opcode::Mov:
    case Opcode::Cvta: return source(1);
    case Opcode::Cvt:
      if (std::ranges::all_of(instruction.types, [](Type type) { return type.bits() >= 32; })) return source(1);
      break;
    case Opcode::Add: return plus(source(1), source(2));
    case Opcode::Sub: return plus(source(1), scaled(source(2), -1));
    case Opcode::Mul:
      if (constant) return scaled(source(1), *constant);
      break;
    case Opcode::Mad:
      if (constant) return plus(scaled(source(1), *constant), source(3));
      break;
    case Opcode::Shl:
      if (constant && *constant < 32) return scaled(source(1), 1U << *constant);
      break;
    case Opcode::Or:  // Compilers write a sum like this where no bits overlap.
      if (constant && *constant < divisorOf(lowBitsOf(operands[1]))) return plus(source(1), source(2));
      break;
    default: break;
  }
  return std::nullopt;
}

}  // namespace warpscope::ptx
