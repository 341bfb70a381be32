// Arithmetic on integers, and the instructions that also take floats.

#include "sim/jit/instructions/elements.hpp"
#include "sim/jit/instructions/float_arithmetic.hpp"

namespace warpscope::jit {
namespace {

Value noCarry(Emitter& e) { return e.ir.integer(1, 0); }

/// `a + b + carry`, with `.sat` and `.cc`.
Value sum(Emitter& e, Value a, Value b, Value carry) {
  const unsigned bits = a.bits(), wide = 2 * bits;
  if (e.has("sat")) {
    return saturateInteger(e, a.resized(wide, true) + b.resized(wide, true) + carry.resized(wide), e.type().element());
  }
  if (e.has("cc")) e.setCarry((a.resized(wide) + b.resized(wide) + carry.resized(wide) >> bits).resized(1));
  return a + b + carry.resized(bits);
}

/// `a - b - borrow`. The flag is the carry of `a + ~b + 1`, so it is clear when there is a borrow.
Value difference(Emitter& e, Value noBorrow) { return sum(e, e.read(1), ~e.read(2), noBorrow); }

/// The type of a product's result and of what is added to it.
ptx::Type productType(Emitter& e) { return e.has("wide") ? e.type().widened() : e.type(); }

Value product(Emitter& e) {
  if (!e.has("hi") && !e.has("wide")) return e.read(1) * e.read(2);
  const unsigned bits = e.type().bits();
  const Value whole = readWide(e, 1, 2 * bits) * readWide(e, 2, 2 * bits);
  return e.has("wide") ? whole : fieldOf(whole, 1, bits);
}

/// The low or the high 32 bits of a 48-bit product.
Value product24(Emitter& e) {
  const auto factor = [&](size_t index) { return e.read(index).resized(24).resized(64, e.type().isSigned()); };
  return (factor(1) * factor(2) >> (e.has("hi") ? 16 : 0)).resized(32);
}

/// For lanes that share a divisor of 32 bits. The product with its reciprocal is the quotient, or one less.
Value byReciprocal(Emitter& e, Value a, Value b, bool remainder) {
  const bool isSigned = e.type().isSigned();
  const auto magnitude = [&](Value x) { return isSigned ? e.ir.intrinsic("llvm.abs", {x, e.ir.integer(1, 0)}) : x; };
  const Value dividend = magnitude(a), divisor = magnitude(b);
  const Value guess = (dividend.resized(64) * (e.ir.i32(-1) / divisor).resized(64) >> 32).resized(32);
  const Value rest = dividend - guess * divisor;
  const Value result = remainder ? e.ir.intrinsic("llvm.umin", {rest, rest - divisor})
                                 : guess + rest.compare(LLVMIntUGE, divisor).resized(32);
  if (!isSigned) return result;
  const Value sign = (remainder ? a : a ^ b).apply(LLVMAShr, a.constant(31));
  return (result ^ sign) - sign;
}

/// No processor divides vectors of integers. A quotient of doubles is close enough to be cut to the right one of 32
/// bits.
Value quotientOrRemainder(Emitter& e, Value a, Value b, bool remainder) {
  const bool isSigned = e.type().isSigned();
  if ((!a.isVector() && !b.isVector()) || LLVMIsConstant(b.get()) || a.bits() > 32) {
    return a.apply(isSigned ? (remainder ? LLVMSRem : LLVMSDiv) : (remainder ? LLVMURem : LLVMUDiv), b);
  }
  const auto asDouble = [&](Value x) { return x.convert(isSigned ? LLVMSIToFP : LLVMUIToFP, e.ir.typeOf(ptx::kF64)); };
  const Value quotient = (asDouble(a) / asDouble(b)).convert(isSigned ? LLVMFPToSI : LLVMFPToUI, a.type());
  return remainder ? a - quotient * b : quotient;
}

/// The host would trap on a zero divisor and on the least number over -1. The card gives all ones, and wraps around.
void divide(Emitter& e, bool remainder) {
  const Value a = e.read(1), b = e.read(2), one = b.constant(1);
  const Value byZero = b.compare(LLVMIntEQ, 0);
  if (a.isVector() && !b.isVector() && !LLVMIsConstant(b.get()) && a.bits() == 32)
    return e.write(byReciprocal(e, a, e.ir.select(byZero, one, b), remainder) | byZero.resized(32, true));
  const Value traps = e.type().isSigned()
                          ? e.ir.select(b.compare(LLVMIntEQ, -1), a.compare(LLVMIntEQ, one << (a.bits() - 1)), byZero)
                          : byZero;
  const Value result = quotientOrRemainder(e, a, e.ir.select(traps, one, b), remainder);
  e.write(e.ir.select(byZero, a.constant(-1), result));
}

/// A NaN loses to a number unless the instruction has `.NaN`, and -0 is less than +0.
Value floatExtreme(Emitter& e, Value a, Value b, bool least) {
  const Value tie =
      (least ? a.asInteger() | b.asInteger() : a.asInteger() & b.asInteger()).convert(LLVMBitCast, a.type());
  const Value takeA = a.compare(least ? LLVMRealOLT : LLVMRealOGT, b) | isNan(e.has("NaN") ? a : b);
  return e.ir.select(a.compare(LLVMRealOEQ, b), tie, e.ir.select(takeA, a, b));
}

void extreme(Emitter& e, bool least) {
  computeElements(e, [&](Value a, Value b, Value) {
    if (a.isFloat() && e.has("xorsign")) {
      const Value sign = (a.asInteger() ^ b.asInteger()).convert(LLVMBitCast, a.type());
      return e.ir.intrinsic("llvm.copysign", {floatExtreme(e, magnitudeOf(e, a), magnitudeOf(e, b), least), sign});
    }
    if (a.isFloat()) return withDoubleNan(e, floatExtreme(e, a, b, least), {b, a});
    if (!e.type().isSigned()) return e.ir.intrinsic(least ? "llvm.umin" : "llvm.umax", {a, b});
    const Value result = e.ir.intrinsic(least ? "llvm.smin" : "llvm.smax", {a, b});
    return e.has("relu") ? e.ir.intrinsic("llvm.smax", {result, a.constant(0)}) : result;
  });
}

/// Adds to the third source the products of `count` fields of the first and as many bytes of the second.
void dotProduct(Emitter& e, unsigned count, unsigned firstByte) {
  const Value a = e.read(1), b = e.read(2);
  Value total = e.read(3);
  for (unsigned i = 0; i < count; ++i) {
    total = total + fieldOf(a, i, 32 / count).resized(32, e.type(0).isSigned()) *
                        fieldOf(b, firstByte + i, 8).resized(32, e.type(1).isSigned());
  }
  e.write(total);
}

}  // namespace

void lowerAdd(Emitter& e) {
  if (e.type().isFloat()) return lowerFloatOperation(e, FloatOperation::Add);
  computeElements(e, [&](Value a, Value b, Value) { return sum(e, a, b, noCarry(e)); });
}

void lowerSub(Emitter& e) {
  if (e.type().isFloat()) return lowerFloatOperation(e, FloatOperation::Subtract);
  e.write(e.instruction.modifiers.empty() ? e.read(1) - e.read(2) : difference(e, ~noCarry(e)));
}

void lowerMul(Emitter& e) {
  if (e.type().isFloat()) return lowerFloatOperation(e, FloatOperation::Multiply);
  e.write(product(e), productType(e));
}

void lowerMad(Emitter& e) {
  if (e.type().isFloat()) return lowerFloatOperation(e, FloatOperation::MultiplyAdd);
  if (e.has("sat")) return e.write(product(e) + e.read(3));  // Whatever the manual says, the card wraps around.
  e.write(sum(e, product(e), e.read(3, productType(e)), noCarry(e)), productType(e));
}

void lowerDiv(Emitter& e) {
  if (e.type().isFloat()) return lowerFloatOperation(e, FloatOperation::Divide);
  divide(e, false);
}

void lowerRem(Emitter& e) { divide(e, true); }

// The least integer is its own magnitude.
void lowerAbs(Emitter& e) {
  computeElements(e, [&](Value a, Value, Value) {
    return a.isFloat() ? withDoubleNan(e, magnitudeOf(e, a), {a}) : e.ir.intrinsic("llvm.abs", {a, e.ir.integer(1, 0)});
  });
}

void lowerNeg(Emitter& e) {
  computeElements(e, [&](Value a, Value, Value) {
    if (!a.isFloat()) return a.constant(0) - a;
    return withDoubleNan(e, e.ir.wrap(LLVMBuildFNeg(e.ir.builder(), a.get(), "")), {a});
  });
}

void lowerMin(Emitter& e) { extreme(e, true); }
void lowerMax(Emitter& e) { extreme(e, false); }

void lowerAddc(Emitter& e) { e.write(sum(e, e.read(1), e.read(2), e.carry())); }
void lowerSubc(Emitter& e) { e.write(difference(e, e.carry())); }
void lowerMadc(Emitter& e) { e.write(sum(e, product(e), e.read(3), e.carry())); }
void lowerMul24(Emitter& e) { e.write(product24(e)); }
void lowerMad24(Emitter& e) { e.write(sum(e, product24(e), e.read(3), noCarry(e))); }

void lowerSad(Emitter& e) {
  const Value a = e.read(1), b = e.read(2);
  e.write(e.read(3) + e.ir.select(a.compare(e.type().isSigned() ? LLVMIntSLT : LLVMIntULT, b), b - a, a - b));
}

void lowerDp4a(Emitter& e) { dotProduct(e, 4, 0); }
void lowerDp2a(Emitter& e) { dotProduct(e, 2, e.has("hi") ? 2 : 0); }

}  // namespace warpscope::jit
