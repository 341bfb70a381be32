#pragma once

#include <map>
#include <vector>

#include "sim/ptx/kernel_plan.hpp"

namespace warpscope::ptx {

/// What is known of an integer's low bits: it equals `remainder` modulo `modulus`, a power of two up to 16.
struct LowBits {
  uint32_t modulus = 1, remainder = 0;
  bool operator==(const LowBits&) const = default;
};

/// A constant plus multiples of registers.
struct LinearForm {
  std::map<uint32_t, uint32_t> terms;
  uint32_t constant = 0;
};

/// What an assembler can prove about the shared addresses in a function. Like the card, it counts modulo 2^32.
class AddressAlgebra {
 public:
  AddressAlgebra(const KernelPlan& plan, const FunctionPlan& function);

  LowBits lowBitsOf(const Operand& operand) const { return known(operand).value_or(LowBits{}); }
  /// It may know more than the steps that made the sum, as in `4 * i + 4 * i`.
  LowBits lowBitsOf(const LinearForm& form) const;
  LinearForm formOf(const Operand& operand, unsigned depth = 0) const;

 private:
  std::optional<uint32_t> constantOf(const Operand& operand) const;
  /// Empty while no definition of a register has been seen.
  std::optional<LowBits> known(const Operand& operand) const;
  std::optional<LowBits> resultOf(const Instruction& instruction) const;
  std::optional<LinearForm> formOfResult(const Instruction& instruction, unsigned depth) const;

  const KernelPlan& plan_;
  std::vector<std::optional<LowBits>> lowBits_;
  std::vector<const Instruction*> soleDefinitions_;
};

}  // namespace warpscope::ptx
