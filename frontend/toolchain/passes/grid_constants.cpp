#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "frontend/toolchain/passes/passes.hpp"

namespace warpscope::passes {
namespace {

using namespace llvm;

/// What host_defines.h gives to `__grid_constant__`.
constexpr StringRef kGridConstantMark = "warpscope.grid_constant";

bool marksGridConstant(const IntrinsicInst& call) {
  if (call.getIntrinsicID() != Intrinsic::var_annotation) return false;
  const auto* text = dyn_cast<GlobalVariable>(call.getArgOperand(1)->stripPointerCasts());
  const auto* mark = text == nullptr ? nullptr : dyn_cast<ConstantDataArray>(text->getInitializer());
  return mark != nullptr && mark->getAsCString() == kGridConstantMark;
}

}  // namespace

void markGridConstants(Function& kernel) {
  LLVMContext& context = kernel.getContext();
  SmallVector<Metadata*> positions;
  for (Instruction& instruction : make_early_inc_range(kernel.getEntryBlock())) {
    auto* call = dyn_cast<IntrinsicInst>(&instruction);
    if (call == nullptr || !marksGridConstant(*call)) continue;
    // A parameter that is no struct has been copied already, and stays so.
    if (const auto* parameter = dyn_cast<Argument>(call->getArgOperand(0)->stripPointerCasts()))
      positions.push_back(
          ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), parameter->getArgNo() + 1)));
    call->eraseFromParent();
  }
  if (positions.empty()) return;
  Metadata* const fields[] = {ValueAsMetadata::get(&kernel), MDString::get(context, "grid_constant"),
                              MDNode::get(context, positions)};
  kernel.getParent()->getOrInsertNamedMetadata("nvvm.annotations")->addOperand(MDNode::get(context, fields));
}

}  // namespace warpscope::passes
