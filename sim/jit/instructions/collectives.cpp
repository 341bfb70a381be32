// Lanes only hand in their operands here. The warp computes the results, in sim/exec/collectives.cpp.

#include "sim/jit/lowering.hpp"

namespace warpscope::jit {
namespace {

using ptx::Operand;

void handIn(Emitter& e, size_t word, Value value) {
  const Value bits = value.bits() < 32 ? value.resized(32) : value;
  e.function().handInWords(word, {&bits, 1});
}

/// Hands in the operands from 1 on as `types`, and then the member mask. Forms older than Volta have none.
void execute(Emitter& e, std::initializer_list<ptx::Type> types) {
  const bool hasMask = e.has("sync");
  const size_t first = e.instruction.hasDestination() ? 1 : 0;
  if (e.instruction.operands.size() != first + types.size() + (hasMask ? 1 : 0)) throw UnsupportedForm{};
  for (size_t word = 0; const ptx::Type type : types) {
    handIn(e, word, e.read(first + word, type));
    ++word;
  }
  if (hasMask) e.function().handIn(offsetof(Operands, members), e.read(e.instruction.operands.back(), ptx::kB32));
  e.function().stop();
}

/// Writes the result to `d`, or to `d|p`.
void takeResult(Emitter& e) {
  const Operand& destination = e.operand(0);
  const bool isPair = destination.is(Operand::Pair);
  e.write(isPair ? destination.parts[0] : destination, e.function().handedBackWords(0, 32), ptx::kB32);
  if (isPair) e.write(destination.parts[1], e.function().handedBack(offsetof(Operands, predicates), 32), ptx::kB32);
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

void lowerWarpSync(Emitter& e) { execute(e, {}); }

void lowerShfl(Emitter& e) {
  Lowering& function = e.function();
  const Value since = function.registers.undefinedIn(e.operand(1));
  function.handIn(offsetof(Operands, undefinedSince), since ? since : e.ir.i32(0));
  execute(e, {ptx::kB32, ptx::kB32, ptx::kB32});
  takeResult(e);
  const Operand& result = e.operand(0).is(Operand::Pair) ? e.operand(0).parts[0] : e.operand(0);
  if (!result.is(Operand::Register)) return;
  function.registers.setUndefined(result.index, function.handedBack(offsetof(Operands, undefinedSince), 32));
}

void lowerVote(Emitter& e) {
  execute(e, {ptx::kPred});
  takeResult(e);
}

void lowerMatch(Emitter& e) {
  execute(e, {e.type()});
  takeResult(e);
}

void lowerRedux(Emitter& e) { lowerMatch(e); }

void lowerElect(Emitter& e) {
  execute(e, {});
  takeResult(e);
}

void lowerActivemask(Emitter& e) { lowerElect(e); }

}  // namespace warpscope::jit
