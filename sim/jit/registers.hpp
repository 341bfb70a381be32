#pragma once

#include <vector>

#include "sim/jit/emitter.hpp"
#include "sim/ptx/kernel_plan.hpp"

namespace warpscope::jit {

/// A function's PTX registers, which start at zero.
///
/// Correct reductions often shuffle from an absent lane and never use what they get. So such a value is not reported
/// when it is read. It is marked undefined, as is whatever is computed from it, and is reported if it is stored.
class Registers {
 public:
  Registers(Ir& ir, const ptx::KernelPlan& plan, const ptx::FunctionPlan& function, bool tracksUndefined);

  LLVMTypeRef typeOf(uint32_t index) const { return ir_.typeOf(types_[index]); }
  Value get(uint32_t index) const { return ir_.load(typeOf(index), slots_[index]); }
  void set(uint32_t index, Value value) const { ir_.store(value, slots_[index]); }
  Value carry() const { return carry_; }

  /// The variables that hold the values of `indices`, with all that goes along with them.
  std::vector<Value> variablesOf(std::span<const uint32_t> indices) const;

  bool bitsAreSeen(uint32_t index) const { return bitsSeen_[index]; }

  /// As in `Operands::undefinedSince`. Nothing if the operand can never be undefined.
  Value undefinedIn(const ptx::Operand& operand) const;
  /// The same for what the instruction is about to write. A shuffle's handler sees to its own.
  Value undefinedInResultOf(Emitter& e) const;
  void setUndefined(uint32_t index, Value since) const;

 private:
  Ir& ir_;
  const std::vector<ptx::Type>& types_;
  std::vector<Value> slots_, undefined_;
  std::vector<bool> bitsSeen_;
  Value carry_;
  bool usesCarry_;
};

}  // namespace warpscope::jit
