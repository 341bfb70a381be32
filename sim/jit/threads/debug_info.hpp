#pragma once

#include <llvm-c/DebugInfo.h>

#include <optional>

#include "sim/base/source_location.hpp"
#include "sim/jit/ir.hpp"
#include "sim/jit/threads/debug_types.hpp"
#include "sim/ptx/source_variables.hpp"

namespace warpscope::jit {

/// Tells a debugger the source line of the code that is being built, and where its variables are.
class DebugInfo {
 public:
  /// A variable for the debugger, whose bytes are in the frame, or else wherever a pointer in the frame says.
  struct Shown {
    std::string name;
    const ptx::SourceType* type = nullptr;
    Value place;
    bool isIndirect = false;
    bool hasHostPointers = false;  ///< As for `DebugTypes::describe`.
    uint32_t argument = 0;         ///< From 1.
  };

  DebugInfo(Ir& ir, const ptx::KernelPlan& plan);
  ~DebugInfo();
  DebugInfo(const DebugInfo&) = delete;
  DebugInfo& operator=(const DebugInfo&) = delete;

  const ptx::SourceVariables variables;

  void startFunction(LLVMValueRef function, const std::string& name, const SourceLocation& where);
  /// Makes a copy of the `Dim3` at `source` a variable of the current function.
  void showDim3(std::string_view name, Value source);
  void showThroughout(const Shown& shown) { declare(shown, function_); }
  /// `variable` is an index into `variables`.
  void showInScope(uint32_t variable, Shown shown) { scoped_.emplace(variable, std::move(shown)); }

  void moveTo(const SourceLocation& where) { moveTo(where, function_); }
  void moveTo(const ptx::Instruction& instruction);

 private:
  LLVMMetadataRef fileNamed(const std::string& path);
  void declare(const Shown& shown, LLVMMetadataRef scope);
  void moveTo(const SourceLocation& where, LLVMMetadataRef scope);

  Ir& ir_;
  const ptx::Program& program_;
  LLVMDIBuilderRef builder_;
  LLVMMetadataRef function_ = nullptr;
  std::optional<DebugTypes> types_;
  ptx::SourceType unsigned_{ptx::SourceType::Kind::Unsigned, sizeof(uint32_t), "unsigned"}, dim3_;
  std::map<uint32_t, Shown> scoped_;
  /// Inlining and optimisation have mixed the source's scopes. So each set of visible variables gets one of its own.
  std::map<std::vector<uint32_t>, LLVMMetadataRef> scopes_;
};

}  // namespace warpscope::jit
