// The 16-bit floating-point formats in software, for the host.
#pragma once

#include <math.h>

#include "../vector_types.h"

namespace __warpscope {

enum Rounding { kNearestEven, kTowardZero, kDown, kUp };

template <int FractionBits>
struct NarrowFormat {
  enum {
    kSign = 0x8000,
    kNan = 0x7fff,
    kInfinity = kNan >> FractionBits << FractionBits,
    kLowestExponent = 2 - (1 << (14 - FractionBits)),
  };

  static float decode(unsigned short bits) {
    const int magnitude = bits & ~kSign, biased = magnitude >> FractionBits;
    if (magnitude > kInfinity) return NAN;
    const int aboveLowest = biased == 0 ? 0 : biased - 1;
    const float value = magnitude == kInfinity ? INFINITY
                                               : ldexpf(float(magnitude - (aboveLowest << FractionBits)),
                                                        aboveLowest + kLowestExponent - FractionBits);
    return bits & kSign ? -value : value;
  }

  /// A long double holds every float, double and 64-bit integer, so the value is rounded only once.
  static unsigned short encode(long double value, Rounding rounding) {
    if (value != value) return kNan;
    const bool negative = __builtin_signbit(value);
    const int sign = negative ? kSign : 0;
    if (value == 0) return sign;
    if (__builtin_isinf(value)) return sign | kInfinity;

    const int exponent = ilogbl(value) < kLowestExponent ? int(kLowestExponent) : ilogbl(value);
    const long double units = ldexpl(fabsl(value), FractionBits - exponent);
    const bool away = rounding == (negative ? kDown : kUp);
    const long double rounded = rounding == kNearestEven ? rintl(units) : away ? ceill(units) : floorl(units);
    // The leading one of a normal number, and a carry out of the fraction, add to the exponent's field.
    const int magnitude = ((exponent - kLowestExponent) << FractionBits) + int(rounded);
    if (magnitude < kInfinity) return sign | magnitude;
    return sign | (away || rounding == kNearestEven ? kInfinity : kInfinity - 1);
  }
};

/// The integer types that are narrower than an int, with their ranges.
template <class Integer>
struct SmallInteger {};
#define __WARPSCOPE_SMALL(Integer, lowest, highest) \
  template <>                                       \
  struct SmallInteger<Integer> {                    \
    typedef int type;                               \
    enum { kLowest = lowest, kHighest = highest };  \
  };
__WARPSCOPE_SMALL(char, -128, 127)
__WARPSCOPE_SMALL(signed char, -128, 127)
__WARPSCOPE_SMALL(unsigned char, 0, 255)
__WARPSCOPE_SMALL(short, -32768, 32767)
__WARPSCOPE_SMALL(unsigned short, 0, 65535)
#undef __WARPSCOPE_SMALL

/// As the card converts: out of range saturates, and NaN gives 0 or, in 64 bits, the top bit alone.
template <class Integer>
inline Integer toInteger(float value, Rounding rounding) {
  const int bits = 8 * sizeof(Integer);
  if (value != value) return bits == 64 ? Integer(1ull << 63) : 0;
  const Integer highest = Integer(~0ull >> (64 - bits + (Integer(-1) < 0))), lowest = Integer(~highest);
  const long double whole = rounding == kNearestEven  ? rintf(value)
                            : rounding == kTowardZero ? truncf(value)
                            : rounding == kDown       ? floorf(value)
                                                      : ceilf(value);
  return whole >= highest ? highest : whole <= lowest ? lowest : Integer(whole);
}

}  // namespace __warpscope

/// The body of a function that is one PTX instruction on the device and an expression on the host. The comment in it
/// tells the compiler that NVIDIA's headers have this function for older cards too.
#ifdef __CUDA_ARCH__
#define __WARPSCOPE_PTX_OR(Result, onHost, instruction, constraint, ...) \
  Result result;                                                         \
  asm("/* any card */ " instruction : constraint(result) : __VA_ARGS__); \
  return result
#else
#define __WARPSCOPE_PTX_OR(Result, onHost, instruction, constraint, ...) return onHost
#endif
