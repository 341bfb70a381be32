#pragma once

#include <llvm-c/DebugInfo.h>

#include "sim/base/source_location.hpp"
#include "sim/jit/ir.hpp"

namespace warpscope::jit {

/// Tells a debugger the source line of the code that is being built, and lets it print `threadIdx` and the like.
class DebugInfo {
 public:
  explicit DebugInfo(Ir& ir);
  ~DebugInfo();
  DebugInfo(const DebugInfo&) = delete;
  DebugInfo& operator=(const DebugInfo&) = delete;

  void startFunction(LLVMValueRef function, const std::string& name, const SourceLocation& where);
  /// Makes a copy of the `Dim3` at `source` a variable of the current function.
  void showDim3(std::string_view name, Value source);
  void moveTo(const SourceLocation& where);

 private:
  LLVMMetadataRef fileNamed(const std::string& path);

  Ir& ir_;
  LLVMDIBuilderRef builder_;
  LLVMMetadataRef unit_ = nullptr, dim3_ = nullptr, function_ = nullptr;
};

}  // namespace warpscope::jit
