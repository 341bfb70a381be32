#include "sim/jit/instructions/elements.hpp"

#include <algorithm>
#include <array>

#include "sim/jit/instructions/double_nans.hpp"
#include "sim/jit/instructions/halves.hpp"
#include "sim/jit/instructions/narrow_floats.hpp"

namespace warpscope::jit {
namespace {

Value formatOf(Emitter& e, ptx::Type type) { return e.ir.i32(static_cast<int64_t>(narrowFormatOf(type))); }

int64_t exponentMask(ptx::Type type) {
  if (type == ptx::kF16) return 0x7c00;
  if (type == ptx::kBF16) return 0x7f80;
  return type == ptx::kF64 ? 0x7ff0000000000000 : 0x7f800000;
}

Value readElement(Emitter& e, size_t index, ptx::Type type, unsigned element) {
  const Value whole = e.read(index, type);
  return type.elements == 1 ? whole : fieldOf(whole, element, type.elementBits);
}

}  // namespace

size_t modifierAmong(const Emitter& e, std::initializer_list<std::string_view> names) {
  return std::ranges::find_if(names, [&](std::string_view name) { return e.has(name); }) - names.begin();
}

Value fieldOf(Value packed, unsigned index, unsigned bits) { return (packed >> int64_t{index} * bits).resized(bits); }

Value packFields(unsigned count, const std::function<Value(unsigned)>& field) {
  Value packed = field(0);
  if (count == 1) return packed;
  const unsigned bits = packed.bits();
  packed = packed.resized(count * bits);
  for (unsigned i = 1; i < count; ++i) packed = packed | field(i).resized(count * bits) << int64_t{i} * bits;
  return packed;
}

Value readWide(Emitter& e, size_t index, unsigned bits) { return e.read(index).resized(bits, e.type().isSigned()); }

Value unsignedMin(Emitter& e, Value value, int64_t limit) {
  return e.ir.intrinsic("llvm.umin", {value, value.constant(limit)});
}

Value saturateInteger(Emitter& e, Value value, ptx::Type type) {
  const Value most = (value.constant(1) << (type.bits() - (type.isSigned() ? 1 : 0))) - 1;
  const Value least = type.isSigned() ? ~most : value.constant(0);
  return e.ir.intrinsic("llvm.smax", {e.ir.intrinsic("llvm.smin", {value, most}), least}).resized(type.bits());
}

Rounding roundingOf(const ptx::Instruction& instruction) {
  // The manual has only `fma.rn` for these. ptxas takes the other modes too, and ignores them.
  if (instruction.opcode == ptx::Opcode::Fma && instruction.type().elementBits == 16) return Rounding::NearestEven;
  if (instruction.has("rz")) return Rounding::TowardZero;
  return instruction.has("rm") ? Rounding::Down : instruction.has("rp") ? Rounding::Up : Rounding::NearestEven;
}

Value isNan(Value value) { return value.compare(LLVMRealUNO, value); }

Value magnitudeOf(Emitter& e, Value value) { return e.ir.intrinsic("llvm.fabs", {value}); }

Value floatOfBits(Emitter& e, int64_t bits, ptx::Type type) {
  return e.ir.bitcast(e.ir.integer(type.bits(), bits), type);
}

Value withDoubleNan(Emitter& e, Value result, std::initializer_list<Value> sources) {
  if (e.type() != ptx::kF64 || !e.resultBitsAreSeen()) return result;
  Value nan = floatOfBits(e, static_cast<int64_t>(kInvalidDouble), ptx::kF64);
  for (auto source = std::rbegin(sources); source != std::rend(sources); ++source) {
    if (*source) nan = e.ir.select(isNan(*source), *source, nan);
  }
  return e.ir.select(isNan(result), e.ir.bitcast(nan.asInteger() | nan.asInteger().constant(kQuietBit), ptx::kF64),
                     result);
}

Value flushed(Emitter& e, Value value, ptx::Type type) {
  if (!e.has("ftz") || (type == ptx::kF64 && !e.has("approx"))) return value;
  const Value bits = value.asInteger();
  const Value sign = bits & bits.constant(1) << (type.bits() - 1);
  return e.ir.bitcast(e.ir.select((bits & exponentMask(type)).compare(LLVMIntEQ, 0), sign, bits), type);
}

Value widenedFloat(Emitter& e, Value value, ptx::Type type) {
  if (value.isFloat()) return value;
  if (type.bits() == 16) return singleOfHalf(e.ir, value, type);
  return e.ir.callHost("fromNarrow", fromNarrow, {value.resized(32), formatOf(e, type)});
}

Value readFloat(Emitter& e, size_t index, ptx::Type type, unsigned element) {
  return widenedFloat(e, flushed(e, readElement(e, index, type, element), type.element()), type.element());
}

Value finishFloat(Emitter& e, Value value, ptx::Type type) {
  const Value zero = value.constant(0), one = value.constant(1);
  if (e.has("sat")) {  // NaN becomes zero.
    value =
        e.ir.select(value.compare(LLVMRealOGT, zero), e.ir.select(value.compare(LLVMRealOLT, one), value, one), zero);
  }
  if (e.has("relu")) value = e.ir.select(value.compare(LLVMRealOLE, zero), zero, value);

  if (type.bits() == 16) return roundedToHalf(e.ir, value, type, roundingOf(e.instruction));
  if (type.bits() < 16) {
    const Value wide = value.convert(LLVMFPExt, e.ir.typeOf(ptx::kF64));
    const Value rounding = e.ir.i32(static_cast<int64_t>(roundingOf(e.instruction)));
    value = e.ir.callHost("toNarrow", toNarrow, {wide, formatOf(e, type), rounding}).resized(type.bits());
  } else if (type == ptx::kF32 && e.resultBitsAreSeen()) {
    value = e.ir.select(isNan(value), floatOfBits(e, kSingleNan, type), value);
  }
  return value;
}

void computeElements(Emitter& e, const Formula& formula) {
  const ptx::Type type = e.type(), scalar = type.element();
  e.write(packFields(type.elements, [&](unsigned element) {
    std::array<Value, 3> sources;
    for (size_t i = 1; i < e.instruction.operands.size(); ++i) {
      sources.at(i - 1) = type.isFloat() ? readFloat(e, i, type, element) : readElement(e, i, type, element);
    }
    const Value result = formula(sources[0], sources[1], sources[2]);
    return type.isFloat() ? flushed(e, finishFloat(e, result, scalar), scalar) : result;
  }));
}

}  // namespace warpscope::jit
