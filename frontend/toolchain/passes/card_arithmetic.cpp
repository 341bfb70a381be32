// Arithmetic that C++ leaves to the compiler, done as NVIDIA's does it, since programs' results depend on it.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Local.h>

#include "frontend/toolchain/passes/passes.hpp"

namespace warpscope::passes {
namespace {

using namespace llvm;

/// The PTX type, if `value` is an instruction of cuda_fp16.h or cuda_bf16.h that states no rounding. Otherwise empty.
StringRef plainNarrowType(const Value& value, StringRef opcode) {
  const auto* call = dyn_cast<CallInst>(&value);
  if (call == nullptr || !call->isInlineAsm()) return {};
  StringRef text = cast<InlineAsm>(call->getCalledOperand())->getAsmString();
  if (!text.consume_front(opcode) || !text.consume_back(" $0, $1, $2;")) return {};
  return text == ".f16" || text == ".f16x2" || text == ".bf16" || text == ".bf16x2" ? text : "";
}

Value* negatedNarrow(IRBuilder<>& builder, Value* bits) {
  const unsigned width = bits->getType()->getIntegerBitWidth();
  return builder.CreateXor(bits, APInt::getSplat(width, APInt::getSignMask(16)));
}

/// The call that computes `value`, if nothing else uses its result. protectBugs leaves freezes between the two.
CallInst* soleSourceOf(Value* value) {
  while (value->hasOneUse() && isa<FreezeInst>(value)) value = cast<FreezeInst>(value)->getOperand(0);
  return value->hasOneUse() ? dyn_cast<CallInst>(value) : nullptr;
}

void fuseIntoSum(CallInst& sum, StringRef type, bool subtracts) {
  for (const unsigned side : {0, 1}) {
    Value* term = sum.getArgOperand(side);
    const CallInst* product = soleSourceOf(term);
    if (product == nullptr || plainNarrowType(*product, "mul") != type) continue;
    if (!sum.getType()->isIntegerTy() || product->getParent() != sum.getParent()) continue;
    IRBuilder<> builder(&sum);
    Value *factor = product->getArgOperand(0), *addend = sum.getArgOperand(1 - side);
    if (subtracts) (side == 0 ? addend : factor) = negatedNarrow(builder, side == 0 ? addend : factor);
    Type* bits = sum.getType();
    InlineAsm* fma =
        InlineAsm::get(FunctionType::get(bits, {bits, bits, bits}, false), ("fma.rn" + type + " $0, $1, $2, $3;").str(),
                       type.ends_with("x2") ? "=r,r,r,r" : "=h,h,h,h", false);
    sum.replaceAllUsesWith(builder.CreateCall(fma, {factor, product->getArgOperand(1), addend}));
    sum.eraseFromParent();
    RecursivelyDeleteTriviallyDeadInstructions(term);
    return;
  }
}

}  // namespace

void convertThroughInt(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    Type* type = instruction.getType();
    if (!isa<FPToSIInst, FPToUIInst>(instruction) || !(type->isIntegerTy(8) || type->isIntegerTy(16))) continue;
    IRBuilder<> builder(&instruction);
    Value* wide =
        builder.CreateCast(cast<CastInst>(instruction).getOpcode(), instruction.getOperand(0), builder.getInt32Ty());
    instruction.replaceAllUsesWith(builder.CreateTrunc(wide, type));
    instruction.eraseFromParent();
  }
}

void fuseNarrowProducts(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    const StringRef added = plainNarrowType(instruction, "add"), subtracted = plainNarrowType(instruction, "sub");
    if (added.empty() && subtracted.empty()) continue;
    fuseIntoSum(cast<CallInst>(instruction), added.empty() ? subtracted : added, added.empty());
  }
}

}  // namespace warpscope::passes
