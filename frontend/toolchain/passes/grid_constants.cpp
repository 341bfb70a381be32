#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "frontend/toolchain/passes/annotations.hpp"
#include "frontend/toolchain/passes/passes.hpp"

namespace warpscope::passes {
namespace {

using namespace llvm;

/// What host_defines.h gives to `__grid_constant__`.
constexpr StringRef kGridConstantMark = "warpscope.grid_constant";

bool marksGridConstant(const IntrinsicInst& call) {
  return call.getIntrinsicID() == Intrinsic::var_annotation && isMark(*call.getArgOperand(1), kGridConstantMark);
}

/// Removes the marks, and gives the positions of their parameters, counted from 1.
SmallVector<Metadata*> takeGridConstants(Function& kernel) {
  SmallVector<Metadata*> positions;
  for (Instruction& instruction : make_early_inc_range(kernel.getEntryBlock())) {
    auto* call = dyn_cast<IntrinsicInst>(&instruction);
    if (call == nullptr || !marksGridConstant(*call)) continue;
    // A parameter that is no struct has been copied already, and stays so.
    if (const auto* parameter = dyn_cast<Argument>(call->getArgOperand(0)->stripPointerCasts())) {
      positions.push_back(
          ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(kernel.getContext()), parameter->getArgNo() + 1)));
    }
    call->eraseFromParent();
  }
  return positions;
}

/// LLVM has cached the kernel's annotations by its address, and a plugin cannot clear that cache. So the kernel moves
/// to a new object. The old one is never freed, or a later function could get its address and pass for a kernel.
Function& movedToNewObject(Function& old) {
  Function& moved = *Function::Create(old.getFunctionType(), old.getLinkage(), old.getAddressSpace());
  old.getParent()->getFunctionList().insert(old.getIterator(), &moved);
  moved.copyAttributesFrom(&old);
  moved.setComdat(old.getComdat());
  moved.copyMetadata(&old, 0);
  moved.takeName(&old);
  moved.setIsNewDbgInfoFormat(old.IsNewDbgInfoFormat);
  moved.stealArgumentListFrom(old);
  moved.splice(moved.end(), &old);
  old.replaceAllUsesWith(&moved);
  old.setComdat(nullptr);
  old.dropAllReferences();
  old.removeFromParent();
  return moved;
}

}  // namespace

void markGridConstants(Module& module) {
  LLVMContext& context = module.getContext();
  for (Function& function : make_early_inc_range(module)) {
    if (function.isDeclaration()) continue;
    const SmallVector<Metadata*> positions = takeGridConstants(function);
    if (positions.empty()) continue;
    Metadata* const fields[] = {ValueAsMetadata::get(&movedToNewObject(function)),
                                MDString::get(context, "grid_constant"), MDNode::get(context, positions)};
    module.getOrInsertNamedMetadata("nvvm.annotations")->addOperand(MDNode::get(context, fields));
  }
}

}  // namespace warpscope::passes
