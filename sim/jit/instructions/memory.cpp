#include "sim/jit/bounds_check.hpp"
#include "sim/jit/function_compiler.hpp"
#include "sim/jit/instructions/elements.hpp"
#include "sim/ptx/passes/passes.hpp"

namespace warpscope::jit {
namespace {

using ptx::Operand;
using ptx::Space;

constexpr size_t kValues = offsetof(Operands, values);

std::span<const Operand> elementsOf(const Emitter& e, const Operand& data) {
  const std::span<const Operand> elements = data.is(Operand::Vector) ? data.parts : std::span(&data, 1);
  if (elements.size() != e.instruction.vectorSize() || elements.size() * e.type().bytes() > sizeof(Operands::values)) {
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

Value bytesOfNamedParameter(Emitter& e) {
  const Operand& address = e.instruction.address();
  const size_t size = e.function().plan.program->variables[address.parts[0].index].size;
  const size_t bytes = size_t{e.type().bytes()} * e.instruction.vectorSize();
  // Compilers round the last access to a struct up to its alignment.
  if (address.value < 0 ||
      address.value + bytes > (size + kParameterPadding - 1) / kParameterPadding * kParameterPadding) {
    throw UnsupportedForm{};
  }
  return e.ir.offset(e.function().bytesOfParameter(address.parts[0].index), address.value);
}

/// Where the instruction's data goes or comes from. For an ordered access, that is the thread's request.
Value bytesOfAccess(Emitter& e) {
  if (!ptx::isSite(e.instruction)) return bytesOfNamedParameter(e);
  FunctionCompiler& function = e.function();
  const ptx::Site& site = function.siteOf(e.instruction);
  const Value base = genericBaseOf(e), address = base + site.offset;
  if (!site.ordered) {
    function.logBase(site, base);
    return checkedBytes(function, site, address);
  }
  e.ir.store(address, function.request(offsetof(Operands, address)));
  e.ir.store(checkedBytes(function, site, address), function.request(offsetof(Operands, bytes)));
  if (site.mayWait) e.ir.store(function.loopState(), function.request(offsetof(Operands, loopState)));
  return function.request(kValues);
}

void checkDefined(Emitter& e, const Operand& data) {
  FunctionCompiler& function = e.function();
  const Value since = function.registers().undefinedIn(data);
  if (!since || e.instruction.space > Space::Shared) return;
  e.ir.rarely(since.compare(LLVMIntNE, 0), [&] {
    e.ir.callHost("useUndefined", function.compilation.services.useUndefined,
                  {e.thread(), since, e.ir.i32(function.siteOf(e.instruction).index)});
  });
}

void logValue(Emitter& e, const std::vector<Value>& values) {
  FunctionCompiler& function = e.function();
  if (function.compilation.logging != Logging::Values || !ptx::isSite(e.instruction)) return;
  const uint32_t entry = function.siteOf(e.instruction).valueEntry;
  if (entry == ptx::kNone) return;
  constexpr int64_t kHashFactor = 0x100000001B3;
  Value hash = e.ir.i64(0);
  for (const Value value : values) {
    hash = hash * kHashFactor + value.asInteger().resized(64);
    if (value.bits() > 64) hash = hash * kHashFactor + (value >> 64).resized(64);
  }
  function.logEntry(function.segment().addressEntries + entry, hash);
}

bool isKernelParameter(Emitter& e) {
  return e.instruction.space == Space::Parameter && e.function().function.source->isKernel &&
         (ptx::isSite(e.instruction) ||
          e.function().plan.parameterOffsets.contains(e.instruction.address().parts[0].index));
}

void loadArgument(Emitter& e, std::span<const Operand> results) {
  bytesOfNamedParameter(e);  // Any refusal must come before the builder moves to the entry block.
  for (size_t i = 0; i < results.size(); ++i) {
    const Value value = e.function().perBlock([&] {
      return e.ir.loadInvariant(e.ir.typeOf(e.type()), e.ir.offset(bytesOfNamedParameter(e), i * e.type().bytes()));
    });
    e.write(results[i], value, e.type());
  }
}

void executeAtomic(Emitter& e, size_t firstSource) {
  const size_t sources = e.has("cas") ? 2 : 1;
  const bool suitsType = !e.type().isFloat() || e.has("add");
  if (!suitsType || e.instruction.operands.size() != firstSource + sources) throw UnsupportedForm{};
  const Value values = bytesOfAccess(e);
  for (size_t i = 0; i < sources; ++i) {
    e.ir.store(e.read(firstSource + i).asInteger().resized(64), e.ir.offset(values, i * sizeof(uint64_t)));
  }
  checkDefined(e, e.instruction.operands.back());
  e.function().stop();
}

Value stackTop(Emitter& e) { return e.ir.offset(e.thread(), offsetof(Thread, localBytesInUse)); }

void moveStackTop(Emitter& e, Value top) {
  e.ir.rarely(top.compare(LLVMIntUGT, kRecursionBytes), [&] { e.function().fail(Failure::StackOverflow); });
  e.ir.store(top.resized(32), stackTop(e));
}

}  // namespace

void lowerLd(Emitter& e) {
  const std::span<const Operand> results = elementsOf(e, e.operand(0));
  if (isKernelParameter(e) && !ptx::isSite(e.instruction)) return loadArgument(e, results);
  Value bytes = bytesOfAccess(e);
  if (ptx::isOrdered(e.instruction)) {
    e.function().stop();
    bytes = e.function().request(kValues);
  }

  for (size_t i = 0; i < results.size(); ++i) {
    e.write(results[i], e.ir.load(e.ir.typeOf(e.type()), e.ir.offset(bytes, i * e.type().bytes())), e.type());
  }
}

void lowerLdu(Emitter& e) { lowerLd(e); }

void lowerSt(Emitter& e) {
  if (isKernelParameter(e) || e.instruction.space == Space::Constant) throw UnsupportedForm{};
  std::vector<Value> values;
  for (const Operand& source : elementsOf(e, e.operand(1))) values.push_back(e.read(source, e.type()));
  const Value bytes = bytesOfAccess(e);
  for (size_t i = 0; i < values.size(); ++i) e.ir.store(values[i], e.ir.offset(bytes, i * e.type().bytes()));
  logValue(e, values);
  checkDefined(e, e.operand(1));
  if (ptx::isOrdered(e.instruction)) e.function().stop();
}

void lowerAtom(Emitter& e) {
  executeAtomic(e, 2);
  e.write(e.ir.load(e.ir.typeOf(e.type()), e.function().request(kValues)));
}

void lowerRed(Emitter& e) { executeAtomic(e, 1); }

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
    return e.write(window.compare(LLVMIntEQ, static_cast<int64_t>(windowOf(base))), ptx::kPred);
  }
  constexpr auto isConstant = +[](const Thread* thread, DeviceAddress generic) -> uint32_t {
    const Region& region = thread->block->globalRegions[granuleOf(generic)];
    return generic - region.base < region.size && region.allocation->kind == MemoryKind::Constant ? 1 : 0;
  };
  const Value constant = e.ir.callHost("isConstant", isConstant, {e.thread(), address}).compare(LLVMIntNE, 0);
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
