// How far a result may lie from the card's.
#pragma once

#include <algorithm>
#include <cmath>

#include "operands.cuh"

#ifdef FAST  // The build has --use_fast_math.
constexpr bool kFast = true;
#else
constexpr bool kFast = false;
#endif

/// A result is near enough if it meets either.
struct Bound {
  double ulps = 0, absolute = 0;
  bool anything = false;
};

/// The manual's bounds are on the card's distance from the true value. The host's functions get two more for their own.
constexpr Bound ulps(double count) { return {count == 0 ? 0 : count + 2}; }
constexpr Bound either(double count, double absolute) { return {ulps(count).ulps, absolute}; }
constexpr Bound fastOr(Bound fast, Bound precise) { return kFast ? fast : precise; }

constexpr Bound kFastSine = either(0, 0x1p-21), kFastLogarithm = either(3, 0x1p-21), kFastTanh = either(0, 0x1p-11);
constexpr Bound kBessel = either(9, 2.2e-6), kDoubleBessel = either(7, 5e-12);
constexpr Bound kNarrowSine = fastOr({1, 0x1p-21}, {1});
/// The error of the logarithm is multiplied by the exponent, which is below 128 in size if the result is finite.
constexpr Bound kFastPow = ulps(256);
/// The optimiser may change the sign as an integer's bit, which does not flush.
constexpr Bound kSignOnly = fastOr(either(0, FLT_MIN), ulps(0));

inline Bound fastPower(double scaled) { return ulps(2 + std::min(std::floor(std::fabs(scaled)), 256.0)); }
/// A quotient of two numbers that are each only near, and of which the cosine can be near zero.
inline Bound fastTangent(double result) { return {0, 0x1p-20 * (1 + result * result), std::fabs(result) > 0x1p16}; }
/// The manual gives no bound near the function's zeros.
inline Bound logGamma(double a, double count) { return a > -24 && a < -2.26 ? either(count, 1e-6) : ulps(count); }
/// NVIDIA's recurrence overflows near zero, where jn gives NaN, and gets the sign wrong at -0 and at minus infinity.
inline Bound ofOrder(double a, Bound bound) { return std::fabs(a) < 1e-3 || std::isinf(a) ? Bound{0, 0, true} : bound; }

/// The layout of a floating-point type, or of each half of a pair.
struct Format {
  int width, fractionBits, elements;

  Bits element(Bits bits, int index) const { return bits >> index * width & ~0ull >> (64 - width); }
  Bits magnitude(Bits bits) const { return bits & ~0ull >> (65 - width); }
  Bits infinity() const { return magnitude(~0ull) >> fractionBits << fractionBits; }
  bool isNan(Bits bits) const { return magnitude(bits) > infinity(); }

  double valueOf(Bits bits) const {
    const Bits size = magnitude(bits), aboveLeast = std::max(size >> fractionBits, 1ull) - 1;
    const int leastExponent = 2 - (1 << (width - fractionBits - 2));
    const double value = size >= infinity() ? (isNan(bits) ? NAN : INFINITY)
                                            : std::ldexp(size - (aboveLeast << fractionBits),
                                                         int(aboveLeast) + leastExponent - fractionBits);
    return size == bits ? value : -value;
  }

  bool isNear(Bits ours, Bits cards, Bound bound) const {
    if (ours == cards || bound.anything) return true;
    const Bits x = magnitude(ours), y = magnitude(cards);
    if (isNan(ours) || isNan(cards) || x + y == 0) return false;
    const Bits steps = (x == ours) == (y == cards) ? std::max(x, y) - std::min(x, y) : x + y;
    return steps <= bound.ulps || std::fabs(valueOf(ours) - valueOf(cards)) <= bound.absolute;
  }
};

/// An integer has no elements.
constexpr Format formatOf(Type type) {
  switch (type) {
    case Type::Float: return {32, 23, 1};
    case Type::Double: return {64, 52, 1};
    case Type::Half: return {16, 10, 1};
    case Type::Half2: return {16, 10, 2};
    case Type::Bfloat: return {16, 7, 1};
    case Type::Bfloat2: return {16, 7, 2};
    default: return {64, 0, 0};
  }
}

/// Makes all NaNs the same, since which one a compiler keeps depends on how it orders the operands.
inline Bits withOneNan(Type type, Bits bits) {
  const Format format = formatOf(type);
  for (int i = 0; i < format.elements; ++i) {
    if (format.isNan(format.element(bits, i))) bits |= format.element(~0ull, 0) << i * format.width;
  }
  return bits;
}
