#pragma once

#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

namespace warpscope::passes {

inline llvm::SmallVector<llvm::Function*> kernelsOf(const llvm::Module& module) {
  llvm::SmallVector<llvm::Function*> kernels;
  const llvm::NamedMDNode* annotations = module.getNamedMetadata("nvvm.annotations");
  if (annotations == nullptr) return kernels;
  for (const llvm::MDNode* annotation : annotations->operands()) {
    auto* kernel = llvm::mdconst::dyn_extract_or_null<llvm::Function>(annotation->getOperand(0));
    if (kernel != nullptr && annotation->getOperand(1).equalsStr("kernel")) kernels.push_back(kernel);
  }
  return kernels;
}

/// Whether the text of an `annotate` attribute is `mark`.
inline bool isMark(const llvm::Value& text, llvm::StringRef mark) {
  const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(text.stripPointerCasts());
  if (variable == nullptr) return false;
  const auto* letters = llvm::dyn_cast<llvm::ConstantDataArray>(variable->getInitializer());
  return letters != nullptr && letters->getAsCString() == mark;
}

}  // namespace warpscope::passes
