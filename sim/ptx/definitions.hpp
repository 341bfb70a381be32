#pragma once

#include <functional>
#include <span>
#include <vector>

#include "sim/ptx/kernel_plan.hpp"

namespace warpscope::ptx {

/// The instructions of a function that write each register, wherever they are.
class Definitions {
 public:
  explicit Definitions(const FunctionPlan& function);

  /// None unless the operand is a register.
  std::span<const Instruction* const> of(const Operand& operand) const;
  /// The only one, if that has no guard. Otherwise null.
  const Instruction* soleOf(const Operand& operand) const;

  /// Visits each instruction that an address may come from, through copies, shuffles, sums and
  /// selections. `visit` gives false to go no further back from there.
  void traceAddress(const Operand& address, const std::function<bool(const Instruction&)>& visit) const;

 private:
  std::vector<std::vector<const Instruction*>> byRegister_;
};

}  // namespace warpscope::ptx
