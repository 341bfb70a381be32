#pragma once

#include <map>
#include <utility>
#include <vector>

#include "sim/jit/compile_options.hpp"
#include "sim/jit/registers.hpp"
#include "sim/jit/warps/abi.hpp"
#include "sim/jit/warps/lane_steps.hpp"
#include "sim/ptx/register_kinds.hpp"

namespace warpscope::jit {

/// What is worked out once for a function, and used by all the code that is made for it.
struct FunctionFacts {
  FunctionFacts(const ptx::KernelPlan& plan, const ptx::FunctionPlan& function, const CompileOptions& options);

  RegisterUses uses;
  ptx::Liveness liveness;
  std::vector<ptx::RegisterKind> kinds;
  LaneStepFacts lanes;
  /// For each parameter variable, the first and the last instruction that name it.
  std::map<uint32_t, std::pair<const ptx::Instruction*, const ptx::Instruction*>> parameterUses;
};

/// Where things are in the memory of a kernel's warps. It grows while the code is made.
class WarpLayout {
 public:
  static constexpr uint32_t kOperands = sizeof(WarpState);

  struct Key {
    enum Kind : uint8_t {
      kCell,       ///< Of a function.
      kParameter,  ///< A word of a parameter variable.
      kModel,      ///< A register's row from the set-up.
      kIndex,      ///< The first lane's index in a register that has a `LaneSteps::scale`.
    };

    Kind kind;
    uint32_t owner, number;
    auto operator<=>(const Key&) const = default;
  };

  explicit WarpLayout(const ptx::KernelPlan& plan) : bytes_(kOperands + Operands::offsetOfWord(operandWordsOf(plan))) {}

  /// The offset of the place in which a value stays between pieces of code.
  uint32_t homeOfRow(Key key, uint32_t bytes);
  uint32_t homeOfScalar(Key key);
  uint32_t warpBytes() const { return bytes_; }

  uint32_t workspaceBytes = sizeof(Workspace);
  uint32_t stepBytes = 0;  ///< Of `WarpState::lastSteps`.
  std::vector<AccessGroup> groups;

 private:
  std::map<Key, uint32_t> homes_;
  uint32_t bytes_;
  uint32_t nextScalar_ = 0, endOfScalars_ = 0;
};

}  // namespace warpscope::jit
