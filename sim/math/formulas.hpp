#pragma once

// The commonest math functions as formulas without branches or tables, which a compiler can turn into vector code.
// They use only operations that IEEE 754 defines to the bit, so one lane and 32 get the same result on any host.
//
// Each gives NaN for the arguments that it leaves to the C library. A float's result is computed in doubles, with an
// error below a thousandth of its last place. A double's result is within one unit of its last place.

#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

#include "sim/base/host_vectors.hpp"

namespace warpscope::formulas {

inline constexpr double kLeftToLibrary = std::numeric_limits<double>::quiet_NaN();

/// Estrin's scheme, whose chain of dependent operations is short. The constant coefficient comes first.
template <size_t Count>
WARPSCOPE_INLINE double polynomial(double x, const std::array<double, Count>& coefficients) {
  if constexpr (Count == 1) {
    return coefficients[0];
  } else {
    std::array<double, (Count + 1) / 2> pairs;
    pairs.back() = coefficients.back();
#pragma GCC unroll 16
    for (size_t i = 0; i < Count / 2; ++i) pairs[i] = coefficients[2 * i] + coefficients[2 * i + 1] * x;
    return polynomial(x * x, pairs);
  }
}

/// 1 / first!, 1 / (first + step)! and so on.
template <size_t Count>
constexpr std::array<double, Count> inverseFactorials(size_t first, size_t step) {
  std::array<double, Count> terms;
  for (size_t i = 0; i < Count; ++i) {
    double factorial = 1;
    for (size_t n = 2; n <= first + i * step; ++n) factorial *= static_cast<double>(n);
    terms[i] = 1 / factorial;
  }
  return terms;
}

/// The whole number nearest to one below 2^51 in size. It is found by an addition that leaves no room for a fraction.
class NearestWhole {
 public:
  WARPSCOPE_INLINE explicit NearestWhole(double x) : shifted_(x + kShift) {}
  WARPSCOPE_INLINE double value() const { return shifted_ - kShift; }
  WARPSCOPE_INLINE double powerOfTwo() const { return std::bit_cast<double>((bits() + 1023) << 52); }
  WARPSCOPE_INLINE double negatedIfOdd(double x) const {
    return std::bit_cast<double>(std::bit_cast<uint64_t>(x) ^ bits() << 63);
  }

 private:
  static constexpr double kShift = 0x1.8p52;
  WARPSCOPE_INLINE uint64_t bits() const { return std::bit_cast<uint64_t>(shifted_); }
  double shifted_;
};

/// A positive normal number as `(1 + offset) * 2^exponent`, with the first factor between sqrt(1/2) and sqrt(2).
struct NearOne {
  WARPSCOPE_INLINE explicit NearOne(double x) {
    constexpr auto kLowest = std::bit_cast<uint64_t>(std::numbers::sqrt2 / 2);
    const uint64_t moved = std::bit_cast<uint64_t>(x) + (std::bit_cast<uint64_t>(1.0) - kLowest);
    offset = std::bit_cast<double>((moved << 12 >> 12) + kLowest) - 1;
    exponent = std::bit_cast<double>(moved >> 52 | std::bit_cast<uint64_t>(0x1p52)) - (0x1p52 + 1023);
  }
  double offset, exponent;
};

/// With s = offset / (2 + offset), log(1 + offset) = 2s + s * (2/3 s^2 + 2/5 s^4 + ...). This is the part in brackets.
template <size_t Count>
WARPSCOPE_INLINE double logTail(double s) {
  constexpr auto kTerms = [] {
    std::array<double, Count> terms;
    for (size_t i = 0; i < Count; ++i) terms[i] = 2 / static_cast<double>(2 * i + 3);
    return terms;
  }();
  return s * s * polynomial(s * s, kTerms);
}

/// NaN stays NaN.
WARPSCOPE_INLINE double heldWithin(double bound, double x) {
  const double notAbove = x > bound ? bound : x;
  return notAbove < -bound ? -bound : notAbove;
}

// The steps of the functions of floats, each good to about 36 bits.

/// 2^x - 1, for x from -1/2 to 1/2.
WARPSCOPE_INLINE double exp2LessOne(double x) {
  constexpr auto kTerms = inverseFactorials<9>(1, 1);
  const double natural = x * std::numbers::ln2;
  return natural * polynomial(natural, kTerms);
}

WARPSCOPE_INLINE float exp2AsFloat(double x) {
  const double held = heldWithin(200, x);
  const NearestWhole whole(held);
  return static_cast<float>((1 + exp2LessOne(held - whole.value())) * whole.powerOfTwo());
}

/// Good to 44 bits, since `pow` magnifies its error.
WARPSCOPE_INLINE double log2OfFloat(float x) {
  const NearOne parts(x);
  const double s = parts.offset / (2 + parts.offset);
  return parts.exponent + (s * std::numbers::log2e) * (2 + logTail<7>(s));
}

/// For x from -pi/2 to pi/2.
WARPSCOPE_INLINE double sineNearZero(double x) {
  constexpr auto kTerms = inverseFactorials<8>(1, 2);
  return x * polynomial(-(x * x), kTerms);
}

/// Takes away so many times pi, which is split so that the larger product is exact.
WARPSCOPE_INLINE double lessHalfTurns(double x, double halfTurns) {
  return x - halfTurns * 0x1.921fb544p1 - halfTurns * 0x1.0b4611a626331p-33;
}

WARPSCOPE_INLINE float onlyIf(bool isCovered, double result) {
  return isCovered ? static_cast<float>(result) : static_cast<float>(kLeftToLibrary);
}

WARPSCOPE_INLINE bool isPositiveAndFinite(float x) { return std::bit_cast<uint32_t>(x) - 1 < 0x7f7fffff; }

WARPSCOPE_INLINE float exp2f(float x) { return exp2AsFloat(x); }
WARPSCOPE_INLINE float expf(float x) { return exp2AsFloat(x * std::numbers::log2e); }
WARPSCOPE_INLINE float exp10f(float x) { return exp2AsFloat(x * (std::numbers::ln10 * std::numbers::log2e)); }

WARPSCOPE_INLINE float log2f(float x) { return onlyIf(isPositiveAndFinite(x), log2OfFloat(x)); }
WARPSCOPE_INLINE float logf(float x) { return onlyIf(isPositiveAndFinite(x), log2OfFloat(x) * std::numbers::ln2); }
WARPSCOPE_INLINE float log10f(float x) {
  return onlyIf(isPositiveAndFinite(x), log2OfFloat(x) * (std::numbers::ln2 * std::numbers::log10e));
}

WARPSCOPE_INLINE float powf(float x, float y) {
  const NearestWhole whole(y);
  const auto size = static_cast<double>(exp2AsFloat(y * log2OfFloat(std::abs(x))));
  const double ofNegative = whole.value() == y ? whole.negatedIfOdd(size) : kLeftToLibrary;
  return onlyIf(isPositiveAndFinite(std::abs(x)) && std::abs(y) < 0x1p50F, x < 0 ? ofNegative : size);
}

WARPSCOPE_INLINE float sinf(float x) {
  const NearestWhole halfTurns(x * std::numbers::inv_pi);
  return onlyIf(std::abs(x) < 0x1p19F, halfTurns.negatedIfOdd(sineNearZero(lessHalfTurns(x, halfTurns.value()))));
}

WARPSCOPE_INLINE float cosf(float x) {
  const NearestWhole halfTurns(x * std::numbers::inv_pi + 0.5);
  return onlyIf(std::abs(x) < 0x1p19F, halfTurns.negatedIfOdd(sineNearZero(lessHalfTurns(x, halfTurns.value() - 0.5))));
}

/// (e^2x - 1) / (e^2x + 1)
WARPSCOPE_INLINE float tanhf(float x) {
  const double exponent = heldWithin(40, std::abs(x) * (2 * std::numbers::log2e));
  const NearestWhole whole(exponent);
  const double lessOne = exp2LessOne(exponent - whole.value()) * whole.powerOfTwo() + (whole.powerOfTwo() - 1);
  return std::copysign(static_cast<float>(lessOne / (lessOne + 2)), x);
}

/// From 4 on, the result rounds to 1. The polynomial in x^2 / 8 - 1 meets erf(x) / x at the 22 Chebyshev nodes.
WARPSCOPE_INLINE float erff(float x) {
  constexpr std::array kTerms{0.3535309956441,     -0.17657623330159,    0.13167511672717,    -0.10771044247618,
                              0.090209000799909,   -0.074727867838023,   0.059886801040491,   -0.0457650778812,
                              0.033061459397104,   -0.022473827332349,   0.014345773501263,   -0.0086050226506719,
                              0.0048645444672317,  -0.0025816671673848,  0.0012724411970796,  -0.00060662979615837,
                              0.00029908140855354, -0.00012508938081668, 3.1121307953252e-05, -1.326041430344e-05,
                              1.3246128979885e-05, -4.4672360014995e-06};
  const double held = heldWithin(4, x);
  return static_cast<float>(held * polynomial(held * held / 8 - 1, kTerms));
}

/// For `sin.approx` and `cos.approx`, the card turns an angle into revolutions in single precision, rounding toward
/// zero. So large angles lose digits. This is the part of a revolution that is left, from -1/2 to 1/2.
WARPSCOPE_INLINE double fastRevolutions(float radians) {
  const double product = static_cast<double>(radians) * static_cast<float>(std::numbers::inv_pi / 2);
  // A float as large as the bound is a whole number.
  const double revolutions = heldWithin(0x1p30, std::bit_cast<double>(std::bit_cast<uint64_t>(product) >> 29 << 29));
  return revolutions - NearestWhole(revolutions).value();
}

// Where a quarter of a revolution begins with a zero, the zero has the sign of that quarter.

WARPSCOPE_INLINE float fastSinf(float x) {
  const double part = fastRevolutions(std::abs(x)), size = std::abs(part);
  const double sine = sineNearZero(2 * std::numbers::pi * (size > 0.25 ? 0.5 - size : size));
  return onlyIf(std::isfinite(x), (part < 0 || part == 0.5 ? -sine : sine) * std::copysign(1.0, x));
}

WARPSCOPE_INLINE float fastCosf(float x) {
  const double part = fastRevolutions(std::abs(x));
  const double cosine = sineNearZero(2 * std::numbers::pi * (0.25 - std::abs(part)));
  return onlyIf(std::isfinite(x), part == 0.25 ? -0.0 : cosine);
}

// The functions of doubles keep what each large addition loses, and add it with the small terms.

/// The product of the first part with an exponent is exact.
inline constexpr double kLn2Head = 0x1.62e42feep-1, kLn2Tail = 0x1.a39ef35793c76p-33;

WARPSCOPE_INLINE double exp(double x) {
  constexpr auto kTerms = inverseFactorials<12>(2, 1);
  const NearestWhole whole(x * std::numbers::log2e);
  const double head = x - whole.value() * kLn2Head, tail = whole.value() * kLn2Tail, rest = head - tail;
  const double large = 1 + head, small = (1 - large + head - tail) + rest * rest * polynomial(rest, kTerms);
  const double result = (large + small) * whole.powerOfTwo();
  return std::abs(x) < 700 ? result : x < -750 ? 0 : kLeftToLibrary;
}

WARPSCOPE_INLINE double log(double x) {
  const NearOne parts(x);
  // 2s = f - f^2 / 2 + s * f^2 / 2, in which the first term is exact and the others are small.
  const double f = parts.offset, s = f / (2 + f), halfSquare = f * f / 2;
  const double head = parts.exponent * kLn2Head, large = head + f;
  const double small = (head - large + f) + parts.exponent * kLn2Tail + s * (halfSquare + logTail<10>(s)) - halfSquare;
  return x >= std::numeric_limits<double>::min() && x < HUGE_VAL ? large + small : kLeftToLibrary;
}

}  // namespace warpscope::formulas
