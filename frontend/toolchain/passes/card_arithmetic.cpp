// Arithmetic that C++ leaves to the compiler, done as NVIDIA's does it, since programs' results depend on it.
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>

#include "frontend/toolchain/passes/passes.hpp"

namespace warpscope::passes {
namespace {

using namespace llvm;

/// The headers put this before an instruction that they offer on older cards too.
constexpr StringRef kOnAnyCard = "/* any card */ ";

/// Under -fno-strict-float-cast-overflow, each cast of a float to an integer is one of these.
IntrinsicInst* asSaturatingConversion(Instruction& instruction) {
  auto* call = dyn_cast<IntrinsicInst>(&instruction);
  const Intrinsic::ID id = call != nullptr ? call->getIntrinsicID() : Intrinsic::not_intrinsic;
  return id == Intrinsic::fptosi_sat || id == Intrinsic::fptoui_sat ? call : nullptr;
}

/// The PTX type, if `value` is an instruction of cuda_fp16.h or cuda_bf16.h that states no rounding. Otherwise empty.
StringRef plainNarrowType(const Value& value, StringRef opcode) {
  const auto* call = dyn_cast<CallInst>(&value);
  if (call == nullptr || !call->isInlineAsm()) return {};
  StringRef text = cast<InlineAsm>(call->getCalledOperand())->getAsmString();
  if (!text.consume_front(kOnAnyCard) || !text.consume_front(opcode) || !text.consume_back(" $0, $1, $2;")) return {};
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
    InlineAsm* fma = InlineAsm::get(FunctionType::get(bits, {bits, bits, bits}, false),
                                    (kOnAnyCard + "fma.rn" + type + " $0, $1, $2, $3;").str(),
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
    IntrinsicInst* conversion = asSaturatingConversion(instruction);
    if (conversion == nullptr || conversion->getType()->getScalarSizeInBits() >= 32) continue;
    IRBuilder<> builder(conversion);
    Value* wide = builder.CreateIntrinsic(conversion->getType()->getWithNewBitWidth(32), conversion->getIntrinsicID(),
                                          {conversion->getArgOperand(0)});
    conversion->replaceAllUsesWith(builder.CreateTrunc(wide, conversion->getType()));
    conversion->eraseFromParent();
  }
}

void convertInOneInstruction(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    IntrinsicInst* conversion = asSaturatingConversion(instruction);
    if (conversion == nullptr || conversion->getType()->getScalarSizeInBits() < 32) continue;
    // Without optimisation a constant is still here, and a plain conversion of it could be undefined.
    Value* plain = ConstantFoldInstruction(conversion, function.getDataLayout());
    if (plain == nullptr) {
      const bool isSigned = conversion->getIntrinsicID() == Intrinsic::fptosi_sat;
      plain = IRBuilder<>(conversion)
                  .CreateCast(isSigned ? Instruction::FPToSI : Instruction::FPToUI, conversion->getArgOperand(0),
                              conversion->getType());
    }
    conversion->replaceAllUsesWith(plain);
    conversion->eraseFromParent();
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
