// A thread only hands in its operands here. The warp computes the results, in sim/exec/collectives.cpp.

#include "sim/jit/function_compiler.hpp"

namespace warpscope::jit {
namespace {

using ptx::Operand;

void handIn(Emitter& e, size_t slot, Value value) {
  e.ir.store(value.resized(64), e.function().request(offsetof(Operands, values) + slot * sizeof(uint64_t)));
}

/// Hands in the operands from 1 on as `types`, and then the member mask. Forms older than Volta have none.
void execute(Emitter& e, std::initializer_list<ptx::Type> types) {
  const bool hasMask = e.has("sync");
  const size_t first = e.instruction.hasDestination() ? 1 : 0;
  if (e.instruction.operands.size() != first + types.size() + (hasMask ? 1 : 0)) throw UnsupportedForm{};
  for (size_t slot = 0; const ptx::Type type : types) {
    handIn(e, slot, e.read(first + slot, type));
    ++slot;
  }
  if (hasMask) {
    e.ir.store(e.read(e.instruction.operands.back(), ptx::kB32), e.function().request(offsetof(Operands, members)));
  }
  e.function().stop();
}

/// Writes the result to `d`, or to `d|p`.
void takeResult(Emitter& e) {
  const Operand& destination = e.operand(0);
  const auto field = [&](size_t offset) { return e.ir.load(e.ir.integerType(32), e.function().request(offset)); };
  const bool isPair = destination.is(Operand::Pair);
  e.write(isPair ? destination.parts[0] : destination, field(offsetof(Operands, values)), ptx::kB32);
  if (isPair) e.write(destination.parts[1], field(offsetof(Operands, predicate)), ptx::kB32);
}

}  // namespace

void lowerBar(Emitter& e) {
  if (e.function().compilation.logging == Logging::None) return e.function().stop();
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
  const Registers& registers = e.function().registers();
  const auto mark = [&] { return e.function().request(offsetof(Operands, undefinedSince)); };
  const Value since = registers.undefinedIn(e.operand(1));
  e.ir.store(since ? since : e.ir.i32(0), mark());
  execute(e, {ptx::kB32, ptx::kB32, ptx::kB32});
  takeResult(e);
  const Operand& result = e.operand(0).is(Operand::Pair) ? e.operand(0).parts[0] : e.operand(0);
  if (result.is(Operand::Register)) registers.setUndefined(result.index, e.ir.load(e.ir.integerType(32), mark()));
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
