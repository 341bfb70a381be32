// nvcc loads through a `const __restrict__` parameter once, however many stores and barriers lie between its uses.
// LLVM gives up looking after a hundred instructions, and moves nothing past a barrier.

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>

#include "frontend/toolchain/passes/passes.hpp"

namespace warpscope::passes {
namespace {

using namespace llvm;

bool readsConstantData(const LoadInst& load) {
  const auto* parameter = dyn_cast<Argument>(getUnderlyingObject(load.getPointerOperand()));
  return load.isSimple() && parameter != nullptr && parameter->hasNoAliasAttr() && parameter->onlyReadsMemory();
}

/// Only from a block that every thread in the loop reaches, so that no load runs ahead of its guard.
void hoist(LoadInst& load, const LoopInfo& loops, const DominatorTree& dominators) {
  for (const Loop* loop = loops.getLoopFor(load.getParent()); loop != nullptr; loop = loop->getParentLoop()) {
    SmallVector<BasicBlock*> ends;
    loop->getExitingBlocks(ends);
    loop->getLoopLatches(ends);
    const auto isPassed = [&](const BasicBlock* end) { return dominators.dominates(load.getParent(), end); };
    bool changed = false;
    if (loop->getLoopPreheader() == nullptr || !all_of(ends, isPassed) ||
        !loop->makeLoopInvariant(load.getPointerOperand(), changed))
      return;
    load.moveBefore(loop->getLoopPreheader()->getTerminator());
  }
}

}  // namespace

void loadConstantDataOnce(Function& function) {
  if (function.isDeclaration() || function.hasOptNone() ||
      none_of(function.args(), [](const Argument& parameter) { return parameter.hasNoAliasAttr(); }))
    return;
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  const DataLayout& layout = function.getDataLayout();
  DenseMap<std::tuple<const Value*, int64_t, const Type*>, SmallVector<LoadInst*>> earlier;
  for (const DomTreeNode* node : depth_first(dominators.getRootNode())) {
    for (Instruction& instruction : make_early_inc_range(*node->getBlock())) {
      auto* load = dyn_cast<LoadInst>(&instruction);
      if (load == nullptr || !readsConstantData(*load)) continue;
      int64_t offset = 0;
      const Value* base = GetPointerBaseWithConstantOffset(load->getPointerOperand(), offset, layout);
      SmallVector<LoadInst*>& alike = earlier[{base, offset, load->getType()}];
      auto* const first = find_if(alike, [&](const LoadInst* other) { return dominators.dominates(other, load); });
      if (first != alike.end()) {
        load->replaceAllUsesWith(*first);
        load->eraseFromParent();
      } else {
        hoist(*load, loops, dominators);
        alike.push_back(load);
      }
    }
  }
}

}  // namespace warpscope::passes
