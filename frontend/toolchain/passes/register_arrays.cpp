// nvcc unrolls a loop much further than others if that makes the indices of a thread's array constants, so that the
// array can live in registers. A register tile of 8 x 16 sums needs no `#pragma unroll` there.

#include <llvm/Analysis/CodeMetrics.h>
#include <llvm/Analysis/LoopAnalysisManager.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "frontend/toolchain/passes/passes.hpp"

namespace warpscope::passes {
namespace {

using namespace llvm;

/// Whether the access goes to an array of the thread's, at a place that only the counts of loops decide.
bool stepsThroughOwnArray(Instruction& access, const Loop& loop, ScalarEvolution& evolution) {
  Value* const pointer = getLoadStorePointerOperand(&access);
  if (pointer == nullptr || !isa<AllocaInst>(getUnderlyingObject(pointer))) return false;
  const SCEV* offset = evolution.removePointerBase(evolution.getSCEV(pointer));
  return evolution.hasComputableLoopEvolution(offset, &loop) &&
         !SCEVExprContains(offset, [](const SCEV* part) { return isa<SCEVUnknown>(part); });
}

}  // namespace

void unrollOverOwnArrays(Loop& loop, LoopStandardAnalysisResults& analyses) {
  // Fitted to where nvcc 13.0 stops, for arrays of 4 to 256 elements and bodies of 1 to 64 operations.
  constexpr int64_t kLargestUnrolledSize = 3000;
  const int64_t rounds = analyses.SE.getSmallConstantTripCount(&loop);
  if (rounds == 0 || hasUnrollTransformation(&loop) != TM_Unspecified) return;
  CodeMetrics metrics;
  bool gains = false;
  for (BasicBlock* block : loop.blocks()) {
    metrics.analyzeBasicBlock(block, analyses.TTI, SmallPtrSet<const Value*, 1>());
    for (Instruction& instruction : *block) gains = gains || stepsThroughOwnArray(instruction, loop, analyses.SE);
  }
  if (!gains || !(metrics.NumInsts * rounds <= kLargestUnrolledSize)) return;
  LLVMContext& context = loop.getHeader()->getContext();
  MDNode* const inFull = MDNode::get(context, MDString::get(context, "llvm.loop.unroll.full"));
  loop.setLoopID(makePostTransformationMetadata(context, loop.getLoopID(), {}, {inFull}));
}

}  // namespace warpscope::passes
