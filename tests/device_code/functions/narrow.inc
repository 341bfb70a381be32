// Functions of a 16-bit floating-point type and its pair. list.inc explains the macros.
// They are inline PTX, which the compiler cannot fold.

#define ARITHMETIC(name, two) \
  EXACT(name##two(a, b)) EXACT(name##two##_rn(a, b)) EXACT(name##two##_sat(a, b))
#define OPERATIONS(two)                                                                              \
  ARITHMETIC(__hadd, two) ARITHMETIC(__hsub, two) ARITHMETIC(__hmul, two)                            \
  EXACT(__hmin##two(a, b)) EXACT(__hmax##two(a, b)) EXACT(__hmin##two##_nan(a, b))                   \
  EXACT(__hmax##two##_nan(a, b)) EXACT(a + b) EXACT(a - b) EXACT(a * b) EXACT(a / b)                 \
  EXACT((r = a, r += b, r -= a, r *= b, r /= a, r))
#define COMPARISONS(before, after)                                                                       \
  EXACT(before##eq##after(a, b)) EXACT(before##ne##after(a, b)) EXACT(before##lt##after(a, b))           \
  EXACT(before##le##after(a, b)) EXACT(before##gt##after(a, b)) EXACT(before##ge##after(a, b))           \
  EXACT(before##equ##after(a, b)) EXACT(before##neu##after(a, b)) EXACT(before##ltu##after(a, b))        \
  EXACT(before##leu##after(a, b)) EXACT(before##gtu##after(a, b)) EXACT(before##geu##after(a, b))
#define RELATIONS EXACT(a == b) EXACT(a != b) EXACT(a < b) EXACT(a <= b) EXACT(a > b) EXACT(a >= b)
#define FUSED EXACT(a * b - c) EXACT(d - a * c) EXACT(b + a * d) EXACT(b * c + c * d) EXACT(b * d - a * a)
#define MATH(h)                                                                                                 \
  EXACT(h##ceil(a)) EXACT(h##floor(a)) EXACT(h##rint(a)) EXACT(h##trunc(a)) EXACT(h##sqrt(a)) EXACT(h##rsqrt(a)) \
  EXACT(h##rcp(a)) NEAR(ulps(1), h##exp(a)) NEAR(ulps(1), h##exp2(a)) NEAR(ulps(1), h##exp10(a))                \
  NEAR(ulps(1), h##log(a)) NEAR(ulps(1), h##log2(a)) NEAR(ulps(1), h##log10(a)) NEAR(kNarrowSine, h##sin(a))        \
  NEAR(kNarrowSine, h##cos(a)) NEAR(ulps(1), h##tanh(a)) NEAR(ulps(1), h##tanh_approx(a))                           \
  EXACT(+a) EXACT(-a) EXACT((r = a, ++r)) EXACT((r = a, --r)) EXACT((r = a, r++)) EXACT((r = a, r--, r))

GROUP(NAMED(, OfOne), Variable<Scalar>, Scalar)
MATH(h) EXACT(__hneg(a)) EXACT(__habs(a))
END

GROUP(NAMED(, OfPair), Variable<Pair>, Pair)
MATH(h2) EXACT(__hneg2(a)) EXACT(__habs2(a)) EXACT(__hisnan2(a)) EXACT(__lowhigh2highlow(a))
EXACT(NAMED(__low2, 2)(a)) EXACT(NAMED(__high2, 2)(a)) EXACT(BOTH(a.y))
EXACT(NAMED(make_, 2)(NAMED(__high2, )(a), a.x)) EXACT(NAMED(__halves2, 2)(a.y, NAMED(__low2, )(a)))
END

GROUP(NAMED(, ToInteger), Variable<Integer>, Scalar)
ROUNDINGS(NAMED(__, 2short), a) ROUNDINGS(NAMED(__, 2ushort), a) ROUNDINGS(NAMED(__, 2int), a)
ROUNDINGS(NAMED(__, 2uint), a) ROUNDINGS(NAMED(__, 2ll), a) ROUNDINGS(NAMED(__, 2ull), a)
EXACT(NAMED(__, 2char_rz)(a)) EXACT(NAMED(__, 2uchar_rz)(a)) EXACT(NAMED(__, _as_short)(a))
EXACT(NAMED(__, _as_ushort)(a)) EXACT(__hisnan(a)) EXACT(__hisinf(a))
EXACT(bool(a)) EXACT(char(a)) EXACT(int8_t(a)) EXACT(uint8_t(a)) EXACT(short(a)) EXACT(uint16_t(a)) EXACT(int(a))
EXACT(unsigned(a)) EXACT(long(a)) EXACT(Bits(a))
END

GROUP(NAMED(, ToFloat), Variable<float>, Pair)
EXACT(NAMED(__, 2float)(a.x)) EXACT(float(a.x)) EXACT(__low2float(a)) EXACT(__high2float(a))
EXACT(NAMED(__, 22float2)(a).x) EXACT(NAMED(__, 22float2)(a).y)
END

GROUP(NAMED(, OfFloat), Variable<Scalar>, float)
EXACT(NAMED(__float2, )(a)) ROUNDINGS(NAMED(__float2, ), a) EXACT(Scalar(a))
END

GROUP(NAMED(, PairOfFloats), Variable<Pair>, float, float)
EXACT(NAMED(__floats2, 2_rn)(a, b)) EXACT(NAMED(__float2, 2_rn)(a)) EXACT(NAMED(__float22, 2_rn)(make_float2(a, b)))
END

GROUP(NAMED(, OfDouble), Variable<Scalar>, double)
EXACT(NAMED(__double2, )(a)) EXACT(Scalar(a))
END

GROUP(NAMED(, OfInt), Variable<Scalar>, int)
ROUNDINGS(NAMED(__short2, ), a) ROUNDINGS(NAMED(__ushort2, ), a) ROUNDINGS(NAMED(__int2, ), a)
ROUNDINGS(NAMED(__uint2, ), a) EXACT(NAMED(__short_as_, )(a)) EXACT(NAMED(__ushort_as_, )(a))
EXACT(Scalar(a)) EXACT(Scalar(unsigned(a))) EXACT(Scalar(short(a))) EXACT(Scalar(uint16_t(a)))
END

GROUP(NAMED(, OfLong), Variable<Scalar>, long long)
ROUNDINGS(NAMED(__ll2, ), a) ROUNDINGS(NAMED(__ull2, ), a)
EXACT(Scalar(a)) EXACT(Scalar(Bits(a))) EXACT(Scalar(long(a))) EXACT(Scalar(size_t(a)))
END

GROUP(NAMED(, OfTwo), Variable<Scalar>, Scalar, Scalar)
OPERATIONS() EXACT(__hdiv(a, b)) ATOMIC(atomicAdd, Scalar, b)
END

GROUP(NAMED(, OfTwoPairs), Variable<Pair>, Pair, Pair)
OPERATIONS(2) EXACT(__h2div(a, b)) ATOMIC(atomicAdd, Pair, b) COMPARISONS(__h, 2)
EXACT(NAMED(__lows2, 2)(a, b)) EXACT(NAMED(__highs2, 2)(a, b))
END

GROUP(NAMED(, Comparisons), Variable<Integer>, Scalar, Scalar)
COMPARISONS(__h, ) RELATIONS
END

GROUP(NAMED(, PairComparisons), Variable<Integer>, Pair, Pair)
COMPARISONS(__hb, 2) COMPARISONS(__h, 2_mask) RELATIONS
END

// The plain sum of a plain product is fused, and the forms that end in _rn are not.
GROUP(NAMED(, OfThree), Variable<Scalar>, Scalar, Scalar, Scalar)
EXACT(__hfma(a, b, c)) EXACT(__hfma_sat(a, b, c)) EXACT(__hfma_relu(a, b, c))
EXACT(a * b + c) EXACT(__hadd_rn(a * c, b)) EXACT(__hmul_rn(b, c) + a)
END

GROUP(NAMED(, OfThreePairs), Variable<Pair>, Pair, Pair, Pair)
EXACT(__hfma2(a, b, c)) EXACT(__hfma2_sat(a, b, c)) EXACT(__hfma2_relu(a, b, c)) EXACT(__hcmadd(a, b, c))
EXACT(a * b + c) EXACT(__hadd2_rn(a * c, b)) EXACT(__hmul2_rn(b, c) + a)
END

GROUP(NAMED(, Fused), Variable<Scalar>, Scalar, Scalar, Scalar, Scalar)
FUSED
END

GROUP(NAMED(, PairFused), Variable<Pair>, Pair, Pair, Pair, Pair)
FUSED
END

GROUP(NAMED(, Shuffles), Variable<Scalar>, Scalar, int)
SHUFFLES(a, 16)
END

GROUP(NAMED(, PairShuffles), Variable<Pair>, Pair, int)
SHUFFLES(a, 32)
END

#undef ARITHMETIC
#undef OPERATIONS
#undef COMPARISONS
#undef RELATIONS
#undef MATH
#undef FUSED
#undef Scalar
#undef Pair
#undef NAMED
#undef BOTH
