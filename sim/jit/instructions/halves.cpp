#include "sim/jit/instructions/halves.hpp"

namespace warpscope::jit {
namespace {

Value sizeOf(Ir& ir, Value value) { return ir.intrinsic("llvm.fabs", {value}); }

/// Of the two neighbours of an inexact result, takes the one whose last bit is set. Rounding that to a shorter format
/// cannot meet a false tie.
Value roundedToOdd(Value nearest, Value isInexact, Value grew) {
  const unsigned bits = nearest.bits();
  return (nearest.asInteger() - grew.resized(bits) | isInexact.resized(bits)).convert(LLVMBitCast, nearest.type());
}

Value oddSingle(Ir& ir, Value value) {
  if (value.bits() == 32) return value;
  const Value nearest = value.convert(LLVMFPTrunc, ir.typeOf(ptx::kF32));
  const Value back = nearest.convert(LLVMFPExt, value.type());
  return roundedToOdd(nearest, back.compare(LLVMRealONE, value),
                      sizeOf(ir, back).compare(LLVMRealOGT, sizeOf(ir, value)));
}

Value nearestHalf(Ir& ir, Value single, ptx::Type type) {
  if (type == ptx::kF16) return single.convert(LLVMFPTrunc, LLVMHalfTypeInContext(ir.context())).asInteger();
  const Value bits = single.asInteger();
  return (bits + 0x7fff + (bits >> 16 & 1) >> 16).resized(16);
}

}  // namespace

Value singleOfHalf(Ir& ir, Value bits, ptx::Type type) {
  if (type == ptx::kBF16) return ir.bitcast(bits.resized(32) << 16, ptx::kF32);
  return bits.convert(LLVMBitCast, LLVMHalfTypeInContext(ir.context())).convert(LLVMFPExt, ir.typeOf(ptx::kF32));
}

Value roundedToHalf(Ir& ir, Value value, ptx::Type type, Rounding rounding) {
  const Value single = oddSingle(ir, value);
  Value bits = nearestHalf(ir, single, type);
  if (rounding != Rounding::NearestEven) {
    // Where the nearest lies on the wrong side, its neighbour is the result.
    const Value nearest = sizeOf(ir, singleOfHalf(ir, bits, type)), exact = sizeOf(ir, single);
    const Value inward = bits - nearest.compare(LLVMRealOGT, exact).resized(16);
    const Value outward = bits + nearest.compare(LLVMRealOLT, exact).resized(16);
    const Value leadsOutward = bits.compare(rounding == Rounding::Down ? LLVMIntSLT : LLVMIntSGE, 0);
    bits = rounding == Rounding::TowardZero ? inward : ir.select(leadsOutward, outward, inward);
  }
  return ir.select(single.compare(LLVMRealUNO, single), bits.constant(0x7fff), bits);
}

Value multiplyAddOfHalves(Ir& ir, Value a, Value b, Value c, ptx::Type type) {
  // The product has to be exact, and one of `.bf16` may be out of a single's range.
  for (Value* source : {&a, &b, &c}) {
    if (type == ptx::kBF16) *source = source->convert(LLVMFPExt, ir.typeOf(ptx::kF64));
  }
  // Knuth's two-sum gives exactly what the addition lost, or NaN if the sum is not finite.
  const Value product = a * b, sum = product + c, partOfC = sum - product;
  const Value lost = (product - (sum - partOfC)) + (c - partOfC),
              isInexact = lost.compare(LLVMRealONE, lost.constant(0));
  const Value signsDiffer = (lost.asInteger() ^ sum.asInteger()).compare(LLVMIntSLT, 0);
  return oddSingle(ir, roundedToOdd(sum, isInexact, isInexact & signsDiffer));
}

}  // namespace warpscope::jit
