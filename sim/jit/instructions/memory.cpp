#include "sim/jit/instructions/clusters.hpp"
#include "sim/jit/instructions/elements.hpp"
#include "sim/jit/lowering.hpp"
#include "sim/ptx/passes/passes.hpp"

namespace warpscope::jit {
namespace {

using ptx::Operand;
using ptx::Space;

std::span<const Operand> elementsOf(const Emitter& e, const Operand& data) {
  const std::span<const Operand> elements = data.is(Operand::Vector) ? data.parts : std::span(&data, 1);
  if (elements.size() != e.instruction.vectorSize() || elements.size() * e.type().bytes() > kWidestAccess) {
    throw UnsupportedForm{};
  }
  return elements;
}

/// A 32-bit base may be negative, until its offset is added.
Value baseOf(Emitter& e) {
  const Operand& base = e.instruction.address().parts[0];
  const bool isShort = base.is(Operand::Register) && e.function().function.source->registers[base.index].bits() == 32;
  return isShort ? e.read(base, ptx::kS32).resized(64, true) : e.read(base, ptx::kU64);
}

/// A variable's name in a generic access stands for its generic address.
Value genericBaseOf(Emitter& e) {
  const Operand& base = e.instruction.address().parts[0];
  if (!base.is(Operand::Variable) || e.instruction.space != Space::Generic) return baseOf(e);
  return baseOf(e) + static_cast<int64_t>(windowBaseOf(e.function().plan.program->variables[base.index].space));
}

/// Where an access that names a parameter starts within it.
uint32_t offsetInParameter(Emitter& e) {
  const Operand& address = e.instruction.address();
  const size_t size = e.function().plan.program->variables[address.parts[0].index].size;
  const size_t bytes = size_t{e.type().bytes()} * e.instruction.vectorSize();
  // Compilers round the last access to a struct up to its alignment.
  if (address.value < 0 ||
      address.value + bytes > (size + kParameterPadding - 1) / kParameterPadding * kParameterPadding) {
    throw UnsupportedForm{};
  }
  return address.value;
}

Value readNamedParameter(Emitter& e, size_t element) {
  Lowering& function = e.function();
  const uint32_t variable = e.instruction.address().parts[0].index;
  const uint32_t offset = offsetInParameter(e) + element * e.type().bytes();
  const auto ofKernel = function.plan.parameterOffsets.find(variable);
  if (ofKernel == function.plan.parameterOffsets.end())
    return function.readParameter(variable, offset, e.type().bits());
  const Value parameters = function.blockField<void*>(offsetof(BlockContext, parameters));
  return e.ir.loadInvariant(e.ir.typeOf(e.type()), e.ir.offset(parameters, ofKernel->second + offset));
}

bool isKernelParameter(Emitter& e) {
  return e.instruction.space == Space::Parameter && e.function().function.source->isKernel &&
         (ptx::isSite(e.instruction) ||
          e.function().plan.parameterOffsets.contains(e.instruction.address().parts[0].index));
}

void checkDefined(Emitter& e, const Operand& data) {
  Lowering& function = e.function();
  const Value since = function.registers.undefinedIn(data);
  if (since && e.instruction.space <= Space::Shared) function.checkDefined(function.siteOf(e.instruction), since);
}

/// Has the warp make an ordered access, once its data has been handed in.
void accessInOrder(Emitter& e) {
  Lowering& function = e.function();
  function.handIn(offsetof(Operands, bases), genericBaseOf(e));
  if (function.siteOf(e.instruction).mayWait) function.handIn(offsetof(Operands, loopStates), function.loopState());
  function.stop();
}

void executeAtomic(Emitter& e, size_t firstSource) {
  const size_t sources = e.has("cas") ? 2 : 1;
  const bool suitsType = e.type().bits() <= 64 && (!e.type().isFloat() || e.has("add"));
  if (!suitsType || e.instruction.operands.size() != firstSource + sources) throw UnsupportedForm{};
  for (size_t i = 0; i < sources; ++i) {
    const Value source = e.read(firstSource + i);
    e.function().handInWords(2 * i, {&source, 1});
  }
  checkDefined(e, e.instruction.operands.back());
  accessInOrder(e);
}

/// Hands in a count of arrivals or a parity, and a count of bytes. sim/exec/mbarriers.cpp does the rest.
void useMbarrier(Emitter& e, Value count, Value bytes) {
  e.function().handInWords(0, std::array{count, bytes});
  accessInOrder(e);
}

Value stackTop(Emitter& e) { return e.function().stackTop(); }

void moveStackTop(Emitter& e, Value top) {
  const Value place = stackTop(e);
  e.ir.rarely(top.compare(LLVMIntUGT, kRecursionBytes), [&] { e.function().fail(Failure::StackOverflow); });
  e.ir.store(top.resized(32), place);
}

}  // namespace

void lowerLd(Emitter& e) {
  Lowering& function = e.function();
  const std::span<const Operand> results = elementsOf(e, e.operand(0));
  std::vector<Value> values(results.size());
  if (!ptx::isSite(e.instruction)) {
    for (size_t i = 0; i < values.size(); ++i) values[i] = readNamedParameter(e, i);
  } else if (ptx::isOrdered(e.instruction)) {
    accessInOrder(e);
    for (size_t i = 0; i < values.size(); ++i)
      values[i] = function.handedBackWords(i * e.type().bytes(), e.type().bits());
  } else {
    values = function.load(function.siteOf(e.instruction), genericBaseOf(e));
  }
  for (size_t i = 0; i < values.size(); ++i) e.write(results[i], values[i], e.type());
}

void lowerLdu(Emitter& e) { lowerLd(e); }

void lowerSt(Emitter& e) {
  if (isKernelParameter(e) || e.instruction.space == Space::Constant) throw UnsupportedForm{};
  Lowering& function = e.function();
  std::vector<Value> values;
  for (const Operand& source : elementsOf(e, e.operand(1))) values.push_back(e.read(source, e.type()));
  if (!ptx::isSite(e.instruction)) {
    for (uint32_t offset = offsetInParameter(e); const Value& value : values) {
      function.writeParameter(e.instruction.address().parts[0].index, offset, value.asInteger());
      offset += e.type().bytes();
    }
  } else if (ptx::isOrdered(e.instruction)) {
    function.handInWords(0, values);
    checkDefined(e, e.operand(1));
    accessInOrder(e);
  } else {
    function.store(function.siteOf(e.instruction), genericBaseOf(e), values);
    checkDefined(e, e.operand(1));
  }
}

void lowerAtom(Emitter& e) {
  executeAtomic(e, 2);
  e.write(e.function().handedBackWords(0, e.type().bits()));
}

void lowerRed(Emitter& e) { executeAtomic(e, 1); }

void lowerMbarrierArrive(Emitter& e) {
  const Value one = e.ir.i32(1), given = e.instruction.operands.size() == 3 ? e.read(2, ptx::kU32) : one;
  useMbarrier(e, e.has("expect_tx") ? one : given, e.has("expect_tx") ? given : e.ir.i32(0));
  e.write(e.function().handedBackWords(0, 64));
}

void lowerMbarrierArriveDrop(Emitter& e) { lowerMbarrierArrive(e); }

// The copies are over already. Without `.noinc` the arrival cancels out, and only publishes them.
void lowerArriveAfterCopies(Emitter& e) { useMbarrier(e, e.ir.i32(e.has("noinc") ? 1 : 0), e.ir.i32(0)); }

void lowerMbarrierExpectTx(Emitter& e) { useMbarrier(e, e.ir.i32(0), e.read(1, ptx::kU32)); }

void lowerMbarrierCompleteTx(Emitter& e) { lowerMbarrierExpectTx(e); }

void lowerMbarrierTestWait(Emitter& e) {
  useMbarrier(e, e.has("parity") ? e.read(2, ptx::kU32) : (e.read(2) >> 32).resized(32), e.ir.i32(0));
  e.write(e.function().handedBackWords(0, 32).compare(LLVMIntNE, 0), ptx::kPred);
}

void lowerMbarrierTryWait(Emitter& e) { lowerMbarrierTestWait(e); }

void lowerCvta(Emitter& e) {
  const auto window = static_cast<int64_t>(windowBaseOf(e.instruction.space));
  const Value address = e.read(1).resized(64);
  if (e.has("to")) return e.write(address - window, ptx::kU64);
  e.write(address + window, ptx::kU64);
}

void lowerIsspacep(Emitter& e) {
  const Value address = e.read(1, ptx::kU64);
  const Value window = (address + (int64_t{1} << (kWindowBits - 1))) >> kWindowBits;
  if (const DeviceAddress base = windowBaseOf(e.instruction.space); base != 0) {
    const Value inWindow = window.compare(LLVMIntEQ, static_cast<int64_t>(windowOf(base)));
    const bool meansOwnBlock = e.instruction.space == Space::Shared && !e.has("shared::cluster");
    return e.write(meansOwnBlock ? inWindow & ~isInOtherBlock(e.function(), address) : inWindow, ptx::kPred);
  }
  constexpr auto isConstant = +[](const BlockContext* block, DeviceAddress generic) -> uint32_t {
    const Region& region = block->globalRegions[granuleOf(generic)];
    return generic - region.base < region.size && region.allocation->kind == MemoryKind::Constant ? 1 : 0;
  };
  const Value constant = e.ir.callHost("isConstant", isConstant, {e.function().block(), address}).compare(LLVMIntNE, 0);
  const Value global = (window - static_cast<int64_t>(Window::Shared)).compare(LLVMIntUGT, 1) & ~constant;
  e.write(e.instruction.space == Space::Constant ? constant : global, ptx::kPred);
}

// A fence ends its segment, which is how the warp model learns of it. The host needs none: the accesses that a fence
// orders are ordered between host threads already.
void lowerMembar(Emitter& /*e*/) {}
void lowerFence(Emitter& /*e*/) {}

// A cache policy only goes into hints.
void lowerCreatepolicy(Emitter& e) { e.write(e.ir.i64(0)); }

void lowerStacksave(Emitter& e) { e.write(e.ir.load(e.ir.integerType(32), stackTop(e)), ptx::kU32); }

void lowerStackrestore(Emitter& e) { moveStackTop(e, e.read(0).resized(64)); }

void lowerAlloca(Emitter& e) {
  const int64_t alignment = e.instruction.operands.size() == 3 ? e.operand(2).value : 8;
  if (alignment <= 0 || alignment > kRecursionBytes) throw UnsupportedForm{};
  const Value start = (e.ir.load(e.ir.integerType(32), stackTop(e)).resized(64) + (alignment - 1)) & -alignment;
  // The frames of later calls need the top to be aligned for any access.
  const Value size = unsignedMin(e, e.read(1).resized(64), 2 * int64_t{kRecursionBytes});
  moveStackTop(e, (start + size + 15) & -16);
  e.write(start + kFirstAddress, ptx::kU64);
}

}  // namespace warpscope::jit
