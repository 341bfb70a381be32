#pragma once

#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

#include <memory>
#include <string>

namespace warpscope::opencl {

using ModulePointer = std::unique_ptr<llvm::Module>;

/// Reads and links bitcode. LLVM's errors, which would end the process, become a `BuildFailure`.
class Workspace {
 public:
  Workspace();

  ModulePointer read(const std::string& bitcode);
  /// Reads each function only if it is linked.
  ModulePointer open(const std::string& path);
  void link(llvm::Module& into, ModulePointer part, unsigned flags);

 private:
  std::string log_;
  llvm::LLVMContext context_;
};

}  // namespace warpscope::opencl
