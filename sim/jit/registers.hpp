#pragma once

#include <vector>

#include "sim/jit/emitter.hpp"
#include "sim/ptx/kernel_plan.hpp"

namespace warpscope::jit {

/// What a function does with the values of each register.
struct RegisterUses {
  RegisterUses(const ptx::FunctionPlan& function, bool tracksUndefined);

  std::vector<bool> bitsAreSeen;     ///< By more than float arithmetic, to which one NaN is as good as another.
  std::vector<bool> mayBeUndefined;  ///< It may hold what a shuffle read.
  bool areChecked;                   ///< The checks are on.
};

/// A function's PTX registers, which start at zero.
///
/// Correct reductions often shuffle from an absent lane and never use what they get. So such a value is not reported
/// when it is read. It is marked undefined, as is whatever is computed from it, and is reported if it is stored.
class Registers {
 public:
  Registers(Lowering& function, const RegisterUses& uses) : function_(function), uses_(uses) {}

  LLVMTypeRef typeOf(uint32_t index) const;
  Value get(uint32_t index) const;
  void set(uint32_t index, Value value) const;
  Value carry() const;
  void setCarry(Value value) const;

  /// The register that a cell holds or goes along with. None for the carry flag.
  uint32_t ownerOf(uint32_t cell) const { return cell == carryCell() ? ptx::kNone : cell % count(); }
  /// All cells are numbered below this.
  uint32_t cellCount() const { return carryCell() + 1; }

  bool bitsAreSeen(uint32_t index) const { return uses_.bitsAreSeen[index]; }

  bool areChecked() const { return uses_.areChecked; }

  /// As in `Operands::undefinedSince`. Nothing if the operand can never be undefined.
  Value undefinedIn(const ptx::Operand& operand) const;
  /// The same for what the instruction is about to write. A shuffle's handler sees to its own.
  Value undefinedInResultOf(Emitter& e) const;
  void setUndefined(uint32_t index, Value since) const;

 private:
  // The cells are the registers, then their marks, and last the carry flag.
  uint32_t count() const { return uses_.bitsAreSeen.size(); }
  uint32_t carryCell() const { return 2 * count(); }

  Lowering& function_;
  const RegisterUses& uses_;
};

}  // namespace warpscope::jit
