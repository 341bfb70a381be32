// `cvt`, whose name gives the destination's type and then the source's.

#include "sim/jit/instructions/elements.hpp"
#include "sim/jit/instructions/narrow_floats.hpp"

namespace warpscope::jit {
namespace {

template <typename To, typename From>
To convertDirected(From value, Rounding rounding) {
  // The host converts an unsigned number by a subtraction, which gives -0 when it rounds down.
  if (value == 0) return static_cast<To>(value);
  const RoundingScope scope(rounding);
  return pinned(static_cast<To>(pinned(value)));
}

template <typename From>
Value convertDirected(Emitter& e, const std::string& from, Value value, ptx::Type to) {
  const std::vector<Value> arguments{value, e.ir.i32(static_cast<int64_t>(roundingOf(e.instruction)))};
  return to == ptx::kF32 ? e.ir.callHost(from + "ToSingle", convertDirected<float, From>, arguments)
                         : e.ir.callHost(from + "ToDouble", convertDirected<double, From>, arguments);
}

/// `.ftz` applies to singles only.
Value flushedIfSingle(Emitter& e, Value value, ptx::Type type) {
  return type == ptx::kF32 ? flushed(e, value, type) : value;
}

Value roundedToInteger(Emitter& e, Value value) {
  constexpr std::string_view kIntrinsics[] = {"llvm.rint", "llvm.trunc", "llvm.floor", "llvm.ceil"};
  const size_t mode = modifierAmong(e, {"rni", "rzi", "rmi", "rpi"});
  return mode == std::size(kIntrinsics) ? value : e.ir.intrinsic(kIntrinsics[mode], {value});
}

Value integerToInteger(Emitter& e, Value value, ptx::Type to, ptx::Type from) {
  if (!e.has("sat")) return value.resized(to.bits(), from.isSigned());
  return saturateInteger(e, value.resized(128, from.isSigned()), to);
}

/// An integer as a double. Where bits would be lost, one sticky bit stands for them, so that rounding again is right.
Value integerToOddDouble(Emitter& e, Value value, bool isSigned) {
  const LLVMOpcode conversion = isSigned ? LLVMSIToFP : LLVMUIToFP;
  if (value.bits() < 64) return value.convert(conversion, e.ir.typeOf(ptx::kF64));
  const Value fits = isSigned ? (value + (int64_t{1} << 53)).compare(LLVMIntULT, int64_t{1} << 54)
                              : value.compare(LLVMIntULT, int64_t{1} << 53);
  const Value sticky = (value | ((value & 0x7ff) + 0x7ff)) & ~int64_t{0x7ff};
  return e.ir.select(fits, value, sticky).convert(conversion, e.ir.typeOf(ptx::kF64));
}

Value integerToFloat(Emitter& e, Value value, ptx::Type to, ptx::Type from) {
  if (to.bits() == 16) return integerToOddDouble(e, value, from.isSigned());
  if (roundingOf(e.instruction) == Rounding::NearestEven) {
    return value.convert(from.isSigned() ? LLVMSIToFP : LLVMUIToFP, e.ir.typeOf(to));
  }
  return from.isSigned() ? convertDirected<int64_t>(e, "signed", value.resized(64, true), to)
                         : convertDirected<uint64_t>(e, "unsigned", value.resized(64), to);
}

/// Always saturates. NaN gives zero, or the top bit alone when either type has 64 bits.
Value floatToInteger(Emitter& e, Value value, ptx::Type to, ptx::Type from) {
  const Value whole = e.has("rzi") ? value : roundedToInteger(e, value);
  // LLVM's saturating conversions would take a vector apart.
  const unsigned magnitudeBits = to.bits() - (to.isSigned() ? 1 : 0);
  const Value limit = e.ir.wrap(LLVMConstReal(whole.type(), powerOfTwo(static_cast<int>(magnitudeBits))));
  const Value zero = e.ir.integer(to.bits(), 0), topBit = zero.constant(1) << (to.bits() - 1);
  const Value least = to.isSigned() ? topBit : zero;
  Value result = whole.convert(to.isSigned() ? LLVMFPToSI : LLVMFPToUI, zero.type());
  result = e.ir.select(whole.compare(LLVMRealOGT, limit * (to.isSigned() ? -1 : 0)), result, least);
  result = e.ir.select(whole.compare(LLVMRealOGE, limit), ~least, result);
  return e.ir.select(isNan(value), from.bits() < 64 && to.bits() < 64 ? zero : topBit, result);
}

/// NaN stays NaN.
Value heldFinite(Emitter& e, Value value, double largest) {
  const Value limit = e.ir.wrap(LLVMConstReal(value.type(), largest));
  return e.ir.select(magnitudeOf(e, value).compare(LLVMRealOGT, limit), e.ir.intrinsic("llvm.copysign", {limit, value}),
                     value);
}

Value floatToFloat(Emitter& e, Value value, ptx::Type to) {
  value = roundedToInteger(e, value);
  if (to.bits() <= 16) return e.has("satfinite") ? heldFinite(e, value, largestNarrow(narrowFormatOf(to))) : value;
  if (to.bits() >= value.bits()) return value.convert(LLVMFPExt, e.ir.typeOf(to));
  if (roundingOf(e.instruction) == Rounding::NearestEven) return value.convert(LLVMFPTrunc, e.ir.typeOf(to));
  return convertDirected<double>(e, "double", value, to);
}

/// A single with its low 13 bits rounded away. The card has no instruction for `.rna`: that is done on the bits.
Value singleToTensorFloat(Emitter& e, Value value) {
  constexpr int64_t kDropped = 0x1fff, kExponent = 0x7f800000;
  const auto isSpecial = [](Value bits) { return (bits & kExponent).compare(LLVMIntEQ, kExponent); };
  if (e.has("rna")) {
    const Value bits = value.asInteger(), rounded = e.ir.select(isSpecial(bits), bits, bits + 0x1000) & ~kDropped;
    return e.has("satfinite") ? e.ir.select(isSpecial(rounded), rounded - e.ir.i32(kDropped + 1), rounded) : rounded;
  }
  if (e.has("satfinite")) value = heldFinite(e, value, 0x1.ffcp127);
  const Value bits = finishFloat(e, value, ptx::kF32).asInteger();
  return e.ir.select(isNan(value), bits, e.has("rn") ? bits + 0xfff + (bits >> 13 & 1) : bits) & ~kDropped;
}

/// A double's NaN keeps its sign and the top of its payload.
Value narrowedNan(Emitter& e, Value nan, ptx::Type to) {
  if (to == ptx::kF32) return nan.convert(LLVMFPTrunc, e.ir.typeOf(to));
  const Value format = e.ir.i32(static_cast<int64_t>(narrowFormatOf(to)));
  return e.ir.callHost("nanToNarrow", nanToNarrow, {nan, format}).resized(to.bits());
}

Value converted(Emitter& e, Value value, ptx::Type to, ptx::Type from) {
  // These two only move bits, so even a NaN keeps its own.
  if (to == ptx::kF32 && from == ptx::kF32 && e.instruction.modifiers.empty()) return value;
  if (to == ptx::kF32 && from == ptx::kBF16 && !e.has("ftz") && !e.has("sat")) {
    return e.ir.bitcast(value.resized(32) << 16, to);
  }
  if (from.isFloat()) value = widenedFloat(e, to == ptx::kF16 ? value : flushedIfSingle(e, value, from), from);
  // The card flushes by an operation on singles, which gives their one NaN.
  if (from == ptx::kF32 && to == ptx::kF64 && e.has("ftz")) {
    value = e.ir.select(isNan(value), floatOfBits(e, kSingleNan, from), value);
  }
  if (!to.isFloat()) return (from.isFloat() ? floatToInteger : integerToInteger)(e, value, to, from);
  if (to.kind == ptx::Type::TensorFloat) return singleToTensorFloat(e, value);
  const Value number = from.isFloat() ? floatToFloat(e, value, to) : integerToFloat(e, value, to, from);
  const Value result = flushedIfSingle(e, finishFloat(e, number, to), to);
  const bool keepsPayload = from == ptx::kF64 && to != ptx::kF64 && !e.has("sat") && e.resultBitsAreSeen();
  return keepsPayload ? e.ir.select(isNan(value), narrowedNan(e, value, to), result) : result;
}

}  // namespace

// A packed destination has a packed source, or two sources of which the first goes into the upper half.
void lowerCvt(Emitter& e) {
  const ptx::Type to = e.type(0), from = e.type(1);
  const bool involvesTensorFloat = to.kind == ptx::Type::TensorFloat || from.kind == ptx::Type::TensorFloat;
  if (from.elements > to.elements || (involvesTensorFloat && from != ptx::kF32) ||
      (to.elements > 1 && !from.isFloat())) {
    throw UnsupportedForm{};
  }
  e.write(packFields(to.elements, [&](unsigned i) {
    const Value source =
        from.elements > 1 ? fieldOf(e.read(1, from), i, from.elementBits) : e.read(to.elements - i, from);
    return converted(e, source, to.element(), from.element());
  }));
}

// Two bytes leave room for the low half of a third source above them.
void lowerCvtPack(Emitter& e) {
  const ptx::Type to = e.type(0);
  if (to.bits() > 16) throw UnsupportedForm{};
  const Value pair = packFields(2, [&](unsigned i) { return saturateInteger(e, e.read(2 - i, ptx::kS32), to); });
  e.write(to.bits() == 16 ? pair : pair.resized(32) | e.read(3, ptx::kB32) << 16, ptx::kB32);
}

}  // namespace warpscope::jit
