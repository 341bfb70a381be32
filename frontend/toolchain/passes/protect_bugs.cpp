#include <llvm/IR/Constants.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "frontend/toolchain/passes/passes.hpp"

namespace warpscope::passes {
namespace {

using namespace llvm;

constexpr unsigned kGlobalAddressSpace = 1, kSharedAddressSpace = 3;
constexpr StringRef kEndlessFlag = "__a_value_read_only_once";

bool isShared(const GlobalVariable& variable) { return variable.getAddressSpace() == kSharedAddressSpace; }

/// A barrier or a warp collective, or inline PTX that may be one.
bool gathersThreads(const CallBase& call) {
  if (const auto* assembly = dyn_cast<InlineAsm>(call.getCalledOperand())) return assembly->hasSideEffects();
  const Function* callee = call.getCalledFunction();
  return callee != nullptr && callee->isIntrinsic() && callee->isConvergent();
}

}  // namespace

void protectBugs(Module& module) {
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    // With this attribute LLVM runs no load ahead of its guard, where it would look like a race or an uninitialised
    // read.
    function.addFnAttr(Attribute::SanitizeThread);
    // Barriers on the two sides of a branch are a bug, which merging them would cure.
    for (Instruction& instruction : instructions(function)) {
      auto* call = dyn_cast<CallBase>(&instruction);
      if (call != nullptr && gathersThreads(*call)) call->setCannotMerge();
    }
  }
  // LLVM deletes the accesses to a variable that is never written or never read, unless it may have other users.
  SmallVector<GlobalValue*> shared;
  for (GlobalVariable& variable : module.globals()) {
    if (isShared(variable) && !variable.isDeclaration()) shared.push_back(&variable);
  }
  if (!shared.empty()) appendToCompilerUsed(module, shared);
}

void exposeEndlessLoops(Function& function) {
  for (BasicBlock& block : function) {
    const auto acts = [](const Instruction& instruction) { return instruction.mayHaveSideEffects(); };
    if (block.getSingleSuccessor() != &block || any_of(block, acts)) continue;
    Module& module = *function.getParent();
    Type* word = Type::getInt32Ty(module.getContext());
    Constant* flag = module.getOrInsertGlobal(kEndlessFlag, word, [&] {
      return new GlobalVariable(module, word, false, GlobalValue::InternalLinkage, Constant::getNullValue(word),
                                kEndlessFlag, nullptr, GlobalValue::NotThreadLocal, kGlobalAddressSpace);
    });
    Instruction* jump = block.getTerminator();
    IRBuilder<> builder(jump);
    BasicBlock* never = BasicBlock::Create(module.getContext(), "", &function);
    builder.CreateCondBr(builder.CreateIsNull(builder.CreateLoad(word, flag, /*isVolatile=*/true)), &block, never);
    builder.SetInsertPoint(never);
    builder.CreateIntrinsic(Intrinsic::trap, {}, {});
    builder.CreateUnreachable();
    jump->eraseFromParent();
  }
}

void releaseVariables(Module& module) {
  removeFromUsedLists(module, [](Constant* used) {
    const auto* variable = dyn_cast<GlobalVariable>(used);
    return variable != nullptr && isShared(*variable);
  });
  for (GlobalVariable& variable : make_early_inc_range(module.globals())) {
    variable.removeDeadConstantUsers();
    if (isShared(variable) && variable.use_empty()) variable.eraseFromParent();
  }
}

}  // namespace warpscope::passes
