#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "frontend/toolchain/passes/passes.hpp"

namespace warpscope::passes {
namespace {

using namespace llvm;

/// From this size on, LLVM's back end goes one byte at a time.
constexpr uint64_t kSmallestLoopedCopy = 128;

uint64_t wordBytes(const MemIntrinsic& operation) {
  const auto* length = dyn_cast<ConstantInt>(operation.getLength());
  if (length == nullptr || length->getZExtValue() < kSmallestLoopedCopy || isa<MemMoveInst>(operation)) return 1;
  Align alignment = std::min(operation.getDestAlign().valueOrOne(), Align(16));
  if (const auto* copy = dyn_cast<MemCpyInst>(&operation)) {
    alignment = std::min(alignment, copy->getSourceAlign().valueOrOne());
  }
  return commonAlignment(alignment, length->getZExtValue()).value();
}

void replaceWithLoop(MemIntrinsic& operation, uint64_t bytes) {
  IRBuilder<> builder(&operation);
  Type* word = builder.getIntNTy(8 * std::min<uint64_t>(bytes, 8));
  if (bytes > 8) word = FixedVectorType::get(word, bytes / 8);
  Value* value = nullptr;
  if (auto* fill = dyn_cast<MemSetInst>(&operation)) {
    value = builder.CreateBitCast(builder.CreateVectorSplat(bytes, fill->getValue()), word);
  }
  const uint64_t count = cast<ConstantInt>(operation.getLength())->getZExtValue() / bytes;
  const auto [body, index] = SplitBlockAndInsertSimpleForLoop(builder.getInt64(count), &operation);
  builder.SetInsertPoint(body);
  builder.SetCurrentDebugLocation(operation.getDebugLoc());
  if (auto* copy = dyn_cast<MemCpyInst>(&operation)) {
    value = builder.CreateAlignedLoad(word, builder.CreateGEP(word, copy->getRawSource(), index), Align(bytes));
  }
  builder.CreateAlignedStore(value, builder.CreateGEP(word, operation.getRawDest(), index), Align(bytes));
  operation.eraseFromParent();
}

}  // namespace

void copyLargeStructsByWords(Function& function) {
  SmallVector<MemIntrinsic*> operations;
  for (Instruction& instruction : instructions(function)) {
    auto* operation = dyn_cast<MemIntrinsic>(&instruction);
    if (operation != nullptr && !operation->isVolatile() && wordBytes(*operation) > 1) operations.push_back(operation);
  }
  for (MemIntrinsic* operation : operations) replaceWithLoop(*operation, wordBytes(*operation));
}

}  // namespace warpscope::passes
