// Lanes only hand in their operands here. The warp computes the results, in sim/exec/collectives.cpp.

#include "sim/jit/lowering.hpp"

namespace warpscope::jit {
namespace {

using ptx::Operand;

void handIn(Emitter& e, size_t word, Value value) {
  const Value bits = value.bits() < 32 ? value.resized(32) : value;
  e.function().handInWords(word, {&bits, 1});
}

/// Hands in the member mask, which follows `count` sources, and stops. Forms older than Volta have no mask.
void executeAfter(Emitter& e, size_t count) {
  const bool hasMask = e.has("sync");
  const size_t first = e.instruction.hasDestination() ? 1 : 0;
  if (e.instruction.operands.size() != first + count + (hasMask ? 1 : 0)) throw UnsupportedForm{};
  if (hasMask) e.function().handIn(offsetof(Operands, members), e.read(e.instruction.operands.back(), ptx::kB32));
  e.function().stop();
}

/// Holds a shuffle's predicate until it is done. In `Operands::predicates` it would be lost when the warp goes over the
/// branches that a fiber took on its way here.
constexpr unsigned kInRangeWord = 2;

/// Hands in the lane that each lane reads from, as in the PTX manual's "shfl.sync". If that is outside its part of the
/// warp, a lane reads its own value.
void handInShuffleSource(Emitter& e) {
  const Value lane = e.function().lane(), offset = e.read(2, ptx::kB32) & 31, c = e.read(3, ptx::kB32);
  const Value partMask = c >> 8 & 31, first = lane & partMask, bound = first | (c & 31 & ~partMask);
  const Value source = e.has("up")     ? lane - offset
                       : e.has("down") ? lane + offset
                       : e.has("bfly") ? lane ^ offset
                                       : first | (offset & ~partMask);
  const Value inRange = source.compare(e.has("up") ? LLVMIntSGE : LLVMIntSLE, bound);
  handIn(e, 1, e.ir.select(inRange, source, lane));
  if (e.operand(0).is(Operand::Pair)) handIn(e, kInRangeWord, inRange.resized(32));
}

/// Writes the result to `d`, or to `d|p`.
void takeResult(Emitter& e, size_t predicateOffset = offsetof(Operands, predicates)) {
  const Operand& destination = e.operand(0);
  const bool isPair = destination.is(Operand::Pair);
  e.write(isPair ? destination.parts[0] : destination, e.function().handedBackWords(0, 32), ptx::kB32);
  if (isPair) e.write(destination.parts[1], e.function().handedBack(predicateOffset, 32), ptx::kB32);
}

}  // namespace

void lowerBar(Emitter& e) {
  if (e.function().segment().endsAtPlainBarrier) return e.function().stop();
  const bool reduces = e.has("red");
  const size_t first = reduces ? 1 : 0, end = e.instruction.operands.size() - first;
  if (end <= first || end > first + 2) throw UnsupportedForm{};
  handIn(e, 0, e.read(first, ptx::kU32));
  handIn(e, 1, end == first + 2 ? e.read(first + 1, ptx::kU32) : e.ir.i32(0));
  if (reduces) handIn(e, 2, e.read(end, ptx::kPred));
  e.function().stop();
  if (reduces) takeResult(e);
}

void lowerWarpSync(Emitter& e) { executeAfter(e, 0); }

void lowerShfl(Emitter& e) {
  Lowering& function = e.function();
  const Value since = function.registers.undefinedIn(e.operand(1));
  function.handIn(offsetof(Operands, undefinedSince), since ? since : e.ir.i32(0));
  handIn(e, 0, e.read(1, ptx::kB32));
  handInShuffleSource(e);
  executeAfter(e, 3);
  takeResult(e, Operands::offsetOfWord(kInRangeWord));
  const Operand& result = e.operand(0).is(Operand::Pair) ? e.operand(0).parts[0] : e.operand(0);
  if (!result.is(Operand::Register)) return;
  function.registers.setUndefined(result.index, function.handedBack(offsetof(Operands, undefinedSince), 32));
}

void lowerVote(Emitter& e) {
  handIn(e, 0, e.read(1, ptx::kPred));
  executeAfter(e, 1);
  takeResult(e);
}

void lowerMatch(Emitter& e) {
  handIn(e, 0, e.read(1));
  executeAfter(e, 1);
  takeResult(e);
}

void lowerRedux(Emitter& e) { lowerMatch(e); }

void lowerElect(Emitter& e) {
  executeAfter(e, 0);
  takeResult(e);
}

void lowerActivemask(Emitter& e) { lowerElect(e); }

}  // namespace warpscope::jit
