#include "sim/jit/instructions/float_arithmetic.hpp"

#include <cmath>

#include "sim/jit/instructions/elements.hpp"
#include "sim/jit/instructions/halves.hpp"
#include "sim/jit/instructions/rounding_by_error.hpp"
#include "sim/jit/lowering.hpp"
#include "sim/math/math_library.hpp"

namespace warpscope::jit {
namespace {

template <typename T>
std::optional<T> computeByError(FloatOperation operation, Rounding rounding, T a, T b) {
  switch (operation) {
    case FloatOperation::Add: return directedSum(a, b, rounding);
    case FloatOperation::Subtract: return directedSum(a, -b, rounding);
    case FloatOperation::Multiply: return directedProduct(a, b, rounding);
    case FloatOperation::Divide: return directedQuotient(a, b, rounding);
    default: return std::nullopt;
  }
}

template <typename T>
T computeDirected(FloatOperation operation, Rounding rounding, T a, T b, T c) {
  if (const std::optional<T> result = computeByError(operation, rounding, a, b)) return *result;
  const RoundingScope scope(rounding);
  a = pinned(a);
  switch (operation) {
    case FloatOperation::Add: return pinned(a + b);
    case FloatOperation::Subtract: return pinned(a - b);
    case FloatOperation::Multiply: return pinned(a * b);
    case FloatOperation::Divide: return pinned(a / b);
    case FloatOperation::MultiplyAdd: return pinned(std::fma(a, b, c));
    case FloatOperation::Reciprocal: return pinned(1 / a);
    default: return pinned(std::sqrt(a));
  }
}

Value directed(Emitter& e, FloatOperation operation, Value a, Value b, Value c) {
  const std::vector<Value> arguments{e.ir.i32(static_cast<int64_t>(operation)),
                                     e.ir.i32(static_cast<int64_t>(roundingOf(e.instruction))), a, b ? b : a,
                                     c ? c : a};
  return a.bits() == 32 ? e.ir.callHost("directedSingle", computeDirected<float>, arguments)
                        : e.ir.callHost("directedDouble", computeDirected<double>, arguments);
}

/// `div.approx` multiplies by a reciprocal, and that of a number above 2^126 is flushed to zero.
Value fastDivisor(Emitter& e, Value b) {
  const auto constant = [&](double value) { return e.ir.wrap(LLVMConstReal(b.type(), value)); };
  return e.ir.select(magnitudeOf(e, b).compare(LLVMRealOGT, constant(0x1p126)), b * constant(HUGE_VAL), b);
}

Value nearest(Emitter& e, FloatOperation operation, Value a, Value b, Value c) {
  switch (operation) {
    case FloatOperation::Add: return a + b;
    case FloatOperation::Subtract: return a - b;
    case FloatOperation::Multiply: return a * b;
    case FloatOperation::Divide: return a / (e.has("approx") ? fastDivisor(e, b) : b);
    case FloatOperation::MultiplyAdd:
      if (e.type().elementBits == 16) return multiplyAddOfHalves(e.ir, a, b, c, e.type().element());
      return e.ir.intrinsic("llvm.fma", {a, b, c});
    case FloatOperation::Reciprocal: return a.constant(1) / a;
    default: return e.ir.intrinsic("llvm.sqrt", {a});
  }
}

Value compute(Emitter& e, FloatOperation operation, Value a, Value b, Value c) {
  return (roundingOf(e.instruction) == Rounding::NearestEven ? nearest : directed)(e, operation, a, b, c);
}

/// `.ftz` also flushes a result that became normal only by being rounded to the wider steps of the subnormal numbers.
/// Twice the result is rounded with all its bits, and tells which it is.
Value flushedIfTiny(Emitter& e, FloatOperation operation, Value result, Value a, Value b, Value c) {
  using enum FloatOperation;
  const bool canBeTiny = operation != Add && operation != Subtract && operation != SquareRoot;
  if (!e.has("ftz") || e.has("approx") || e.has("full") || !canBeTiny || e.type() == ptx::kF64) return result;
  const auto constant = [&](double value) { return e.ir.wrap(LLVMConstReal(a.type(), value)); };
  // Halves are still to be rounded.
  const Value leastNormal = constant(e.type() == ptx::kF32 ? 0x1p-125 : 0x1p-13 - 0x1p-25);
  const Value twice = compute(e, operation, a * constant(operation == Reciprocal ? 0.5 : 2), b, c ? c + c : c);
  return e.ir.select(magnitudeOf(e, twice).compare(LLVMRealOLT, leastNormal), result * constant(0), result);
}

/// The approximate instructions are computed by the math library, which is within any error that the manual allows
/// them.
Value approximation(Emitter& e, std::string_view function, Value a) {
  if (a.bits() != 32) throw UnsupportedForm{};
  return e.function().callMath(*findMathFunction(function), a.type(), {a});
}

void approximate(Emitter& e, std::string_view function) {
  computeElements(e, [&](Value a, Value, Value) { return approximation(e, function, a); });
}

}  // namespace

void lowerFloatOperation(Emitter& e, FloatOperation operation) {
  computeElements(e, [&](Value a, Value b, Value c) {
    const Value result = flushedIfTiny(e, operation, compute(e, operation, a, b, c), a, b, c);
    if (e.has("approx")) return result;
    return operation == FloatOperation::Divide ? withDoubleNan(e, result, {a, b}) : withDoubleNan(e, result, {b, c, a});
  });
}

void lowerFma(Emitter& e) {
  if (e.type() != ptx::kBF16 || e.has("rn")) return lowerFloatOperation(e, FloatOperation::MultiplyAdd);
  // The manual has no such form. ptxas takes it, and its code reads the operands as halves.
  const auto source = [&](size_t index) { return singleOfHalf(e.ir, e.read(index), ptx::kF16); };
  const Value sum = multiplyAddOfHalves(e.ir, source(1), source(2), source(3), ptx::kF16);
  e.write(roundedToHalf(e.ir, sum, ptx::kF16, Rounding::NearestEven));
}

void lowerRcp(Emitter& e) { lowerFloatOperation(e, FloatOperation::Reciprocal); }
void lowerSqrt(Emitter& e) { lowerFloatOperation(e, FloatOperation::SquareRoot); }

void lowerRsqrt(Emitter& e) {
  computeElements(e, [&](Value a, Value, Value) { return a.constant(1) / e.ir.intrinsic("llvm.sqrt", {a}); });
}

void lowerSin(Emitter& e) { approximate(e, "__nv_fast_sinf"); }
void lowerCos(Emitter& e) { approximate(e, "__nv_fast_cosf"); }
void lowerLg2(Emitter& e) { approximate(e, "__nv_log2f"); }
void lowerTanh(Emitter& e) { approximate(e, "__nv_tanhf"); }

void lowerEx2(Emitter& e) {
  if (e.type().element() != ptx::kF16) return approximate(e, "__nv_exp2f");
  // The card cuts a power off at the last place of a half.
  computeElements(e, [&](Value a, Value, Value) {
    const Value power = approximation(e, "__nv_exp2f", a);
    const Value cut = singleOfHalf(e.ir, roundedToHalf(e.ir, power, ptx::kF16, Rounding::TowardZero), ptx::kF16);
    return e.ir.select(a.compare(LLVMRealOGE, a.constant(16)), power, cut);
  });
}

// The sign comes first, unlike in C.
void lowerCopysign(Emitter& e) { e.write(e.ir.intrinsic("llvm.copysign", {e.read(2), e.read(1)})); }

void lowerTestp(Emitter& e) {
  // The classes of llvm.is.fpclass. PTX counts zero as normal.
  constexpr int kNan = 0x3, kInfinite = 0x204, kNormal = 0x168, kSubnormal = 0x90, kFinite = kNormal | kSubnormal;
  constexpr int kClasses[] = {kFinite, kInfinite, kFinite | kInfinite, kNan, kNormal, kSubnormal};
  const size_t test = modifierAmong(e, {"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
  if (test == std::size(kClasses)) throw UnsupportedForm{};
  e.write(e.ir.intrinsic("llvm.is.fpclass", {e.read(1), e.ir.i32(kClasses[test])}), ptx::kPred);
}

}  // namespace warpscope::jit
