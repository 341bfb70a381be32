#pragma once

#include <llvm-c/DebugInfo.h>

#include <map>

#include "sim/ptx/source_types.hpp"

namespace warpscope::jit {

/// Describes the source's types to a debugger.
class DebugTypes {
 public:
  DebugTypes(LLVMDIBuilderRef builder, LLVMMetadataRef file) : builder_(builder), file_(file) {}

  /// A debugger can follow only the pointers that were turned into the host's. Any other is described as `void*`, since
  /// it would seem to point at zeros.
  LLVMMetadataRef describe(const ptx::SourceType& type, bool hasHostPointers);

 private:
  LLVMMetadataRef describeAnew(const ptx::SourceType& type, bool hasHostPointers);
  LLVMMetadataRef describeNumber(std::string_view name, uint64_t bytes, LLVMDWARFTypeEncoding encoding) const;
  LLVMMetadataRef describeArray(LLVMMetadataRef element, uint64_t bytes, uint64_t count) const;

  LLVMDIBuilderRef builder_;
  LLVMMetadataRef file_;
  std::map<std::pair<const ptx::SourceType*, bool>, LLVMMetadataRef> known_;
};

}  // namespace warpscope::jit
