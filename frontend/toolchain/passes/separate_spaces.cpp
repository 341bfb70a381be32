// nvcc knows that a kernel's parameters never point to shared memory, so a store to one kind of memory does not make it
// load from the other again. LLVM works out the spaces only after it has optimised.

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/MDBuilder.h>

#include "frontend/toolchain/passes/annotations.hpp"
#include "frontend/toolchain/passes/passes.hpp"

namespace warpscope::passes {

void separateSharedFromGlobal(llvm::Function& function) {
  using namespace llvm;
  constexpr unsigned kSharedSpace = 3, kAnyDepth = 0;
  if (function.hasOptNone() || !is_contained(kernelsOf(*function.getParent()), &function)) return;
  MDBuilder builder(function.getContext());
  MDNode* const domain = builder.createAliasScopeDomain("spaces");
  MDNode* const shared = MDNode::get(function.getContext(), builder.createAliasScope("shared", domain));
  for (Instruction& instruction : instructions(function)) {
    const auto* update = dyn_cast<AtomicRMWInst>(&instruction);
    const Value* address = update != nullptr ? update->getPointerOperand() : getLoadStorePointerOperand(&instruction);
    if (address == nullptr) continue;
    const Value* const object = getUnderlyingObject(address, kAnyDepth);
    const auto add = [&](unsigned kind) {
      instruction.setMetadata(kind, MDNode::concatenate(instruction.getMetadata(kind), shared));
    };
    if (object->getType()->getPointerAddressSpace() == kSharedSpace) add(LLVMContext::MD_alias_scope);
    if (isa<Argument>(object) && object->getType()->getPointerAddressSpace() == 0) add(LLVMContext::MD_noalias);
  }
}

}  // namespace warpscope::passes
