// Functions of floats. list.inc explains the macros.

// A function of C++ has three spellings, and one that CUDA adds has two.
#define EXTRA(bound, name, ...) NEAR(bound, name##f(__VA_ARGS__)) NEAR(bound, name(__VA_ARGS__))
#define STANDARD(bound, name, ...) EXTRA(bound, name, __VA_ARGS__) NEAR(bound, std::name(__VA_ARGS__))
#define SPELLINGS(name, ...) EXACT(name##f(__VA_ARGS__)) EXACT(name(__VA_ARGS__)) EXACT(std::name(__VA_ARGS__))

GROUP(ofFloat, float, float)
SPELLINGS(ceil, a) SPELLINGS(floor, a) SPELLINGS(trunc, a) SPELLINGS(rint, a) SPELLINGS(nearbyint, a)
SPELLINGS(round, a) SPELLINGS(logb, a) SPELLINGS(frexp, a, &n) SPELLINGS(modf, a, &r)
STANDARD(kSignOnly, fabs, a) NEAR(kSignOnly, abs(a)) NEAR(kSignOnly, std::abs(a)) NEAR(kSignOnly, -a)
EXACT((modff(a, &r), r)) EXACT(__saturatef(a)) EXACT(__frsqrt_rn(a))
EXACT(nanf("")) ROUNDINGS(__frcp, a) ROUNDINGS(__fsqrt, a)
NEAR(fastOr(ulps(1), ulps(0)), 1 / a)
STANDARD(fastOr(ulps(1), ulps(0)), sqrt, a)
STANDARD(ulps(2), acos, a) STANDARD(ulps(4), acosh, a) STANDARD(ulps(2), asin, a) STANDARD(ulps(3), asinh, a)
STANDARD(ulps(2), atan, a) STANDARD(ulps(3), atanh, a) STANDARD(ulps(1), cbrt, a) STANDARD(ulps(2), cosh, a)
STANDARD(ulps(2), erf, a) STANDARD(ulps(4), erfc, a) STANDARD(ulps(2), exp2, a) STANDARD(ulps(1), expm1, a)
STANDARD(ulps(1), log1p, a) STANDARD(ulps(3), sinh, a) STANDARD(ulps(5), tgamma, a)
STANDARD(logGamma(a, 6), lgamma, a)
STANDARD(fastOr(kFastSine, ulps(2)), sin, a) STANDARD(fastOr(kFastSine, ulps(2)), cos, a)
STANDARD(fastOr(fastTangent(result), ulps(4)), tan, a) STANDARD(fastOr(kFastTanh, ulps(2)), tanh, a)
STANDARD(fastOr(fastPower(1.173 * a), ulps(2)), exp, a) EXTRA(fastOr(fastPower(2.97 * a), ulps(2)), exp10, a)
STANDARD(fastOr(kFastLogarithm, ulps(1)), log, a) STANDARD(fastOr(kFastLogarithm, ulps(1)), log2, a)
STANDARD(fastOr(kFastLogarithm, ulps(2)), log10, a)
EXTRA(ulps(2), rsqrt, a) EXTRA(ulps(1), rcbrt, a) EXTRA(ulps(1), sinpi, a) EXTRA(ulps(1), cospi, a)
EXTRA(ulps(2), erfinv, a) EXTRA(ulps(4), erfcinv, a) EXTRA(ulps(4), erfcx, a)
EXTRA(ulps(5), normcdf, a) EXTRA(ulps(5), normcdfinv, a)
NEAR(ulps(6), cyl_bessel_i0f(a)) NEAR(ulps(6), cyl_bessel_i0(a))
NEAR(ulps(6), cyl_bessel_i1f(a)) NEAR(ulps(6), cyl_bessel_i1(a))
EXTRA(kBessel, j0, a) EXTRA(kBessel, j1, a) EXTRA(kBessel, y0, a) EXTRA(kBessel, y1, a)
EXTRA(ofOrder(a, kBessel), jn, 3, a) EXTRA(ofOrder(a, kBessel), yn, 3, a) EXACT(jnf(-1, a)) EXACT(ynf(-1, a))
NEAR(fastOr(kFastSine, ulps(2)), (sincosf(a, &r, &s), r)) NEAR(fastOr(kFastSine, ulps(2)), (sincos(a, &r, &s), r))
NEAR(fastOr(kFastSine, ulps(2)), (sincosf(a, &r, &s), s)) NEAR(fastOr(kFastSine, ulps(2)), (sincos(a, &r, &s), s))
NEAR(ulps(1), (sincospif(a, &r, &s), r)) NEAR(ulps(1), (sincospi(a, &r, &s), r))
NEAR(ulps(1), (sincospif(a, &r, &s), s)) NEAR(ulps(1), (sincospi(a, &r, &s), s))
NEAR(kFastSine, __sinf(a)) NEAR(kFastSine, (__sincosf(a, &r, &s), r))
NEAR(kFastSine, __cosf(a)) NEAR(kFastSine, (__sincosf(a, &r, &s), s))
NEAR(fastTangent(result), __tanf(a)) NEAR(kFastTanh, __tanhf(a))
NEAR(fastPower(1.173 * a), __expf(a)) NEAR(fastPower(2.97 * a), __exp10f(a))
NEAR(kFastLogarithm, __logf(a)) NEAR(kFastLogarithm, __log2f(a)) NEAR(kFastLogarithm, __log10f(a))
// Compilers rewrite these.
NEAR(fastOr(kFastPow, ulps(4)), powf(a, 2)) NEAR(fastOr(kFastPow, ulps(4)), powf(a, 0.5f))
NEAR(fastOr(kFastPow, ulps(4)), powf(2, a)) NEAR(fastOr(ulps(2), ulps(0)), a / 3)
NEAR(fastOr(ulps(2), ulps(0)), 1 / sqrtf(a))
END

GROUP(integerOfFloat, Integer, float)
ROUNDINGS(__float2int, a) ROUNDINGS(__float2uint, a) ROUNDINGS(__float2ll, a) ROUNDINGS(__float2ull, a)
SPELLINGS(lrint, a) SPELLINGS(llrint, a) SPELLINGS(lround, a) SPELLINGS(llround, a) SPELLINGS(ilogb, a)
EXACT(__float_as_int(a)) EXACT(__float_as_uint(a)) EXACT((frexpf(a, &n), n))
EXACT(isnan(a)) EXACT(isinf(a)) EXACT(isfinite(a)) EXACT(signbit(a))
EXACT(__isnanf(a)) EXACT(__isinff(a)) EXACT(__finitef(a)) EXACT(__signbitf(a))
END

// C++ leaves these undefined out of range. Programs rely on what the card does.
GROUP(castOfFloat, Integer, float)
EXACT(int(a)) EXACT(unsigned(a)) EXACT(long(a)) EXACT(uint64_t(a))
EXACT(short(a)) EXACT(uint16_t(a)) EXACT(int8_t(a)) EXACT(uint8_t(a))
END

GROUP(doubleOfFloat, double, float)
EXACT(double(a))
END

GROUP(ofTwoFloats, float, float, float)
ROUNDINGS(__fadd, a, b) ROUNDINGS(__fsub, a, b) ROUNDINGS(__fmul, a, b) ROUNDINGS(__fdiv, a, b)
EXACT(a + b) EXACT(a - b) EXACT(a * b) EXACT(min(a, b)) EXACT(max(a, b))
SPELLINGS(fmin, a, b) SPELLINGS(fmax, a, b) SPELLINGS(copysign, a, b) SPELLINGS(fdim, a, b) SPELLINGS(fmod, a, b)
SPELLINGS(remainder, a, b) SPELLINGS(remquo, a, b, &n) SPELLINGS(nextafter, a, b)
NEAR(fastOr(ulps(2), ulps(0)), a / b) NEAR(fastOr(ulps(2), ulps(0)), fdividef(a, b)) NEAR(ulps(2), __fdividef(a, b))
STANDARD(ulps(3), atan2, a, b) STANDARD(ulps(3), hypot, a, b) NEAR(ulps(2), rhypotf(a, b))
STANDARD(fastOr(kFastPow, ulps(4)), pow, a, b) NEAR(kFastPow, __powf(a, b))
NEAR(ulps(3), cuCabsf(make_cuComplex(a, b)))
EXACT(cuCrealf(cuConjf(make_cuFloatComplex(a, b)))) EXACT(cuCimagf(cuConjf(make_cuFloatComplex(a, b))))
EXACT(cuComplexDoubleToFloat(cuComplexFloatToDouble({a, b})).y)
END

GROUP(integerOfTwoFloats, Integer, float, float)
EXACT((remquof(a, b, &n), n)) EXACT(a < b) EXACT(a == b) EXACT(a != b)
END

GROUP(ofFloatAndInt, float, float, int)
SPELLINGS(ldexp, a, b) SPELLINGS(scalbn, a, b) SPELLINGS(scalbln, a, b * 3L)
NEAR(fastOr(kFastPow, ulps(8)), float(pow(a, b % 8)))
END

GROUP(ofThreeFloats, float, float, float, float)
ROUNDINGS(__fmaf, a, b, c) ROUNDINGS(__fmaf_ieee, a, b, c) SPELLINGS(fma, a, b, c)
NEAR(ulps(3), norm3df(a, b, c)) NEAR(ulps(2), rnorm3df(a, b, c))
NEAR(ulps(3), normf(3, Three<float>{a, b, c}.values)) NEAR(ulps(3), rnormf(3, Three<float>{a, b, c}.values))
END

// An operation with a stated rounding is never fused with another. Each row has a product of its own.
GROUP(fusedFloats, Variable<float>, float, float, float)
EXACT(a * b + c) EXACT(__fadd_rn(a * c, b)) EXACT(__fmul_rn(b, c) + a) EXACT(__fsub_rn(__fmul_rn(a, a), b))
END

GROUP(ofFourFloats, float, float, float, float, float)
NEAR(ulps(3), norm4df(a, b, c, d)) NEAR(ulps(2), rnorm4df(a, b, c, d))
EXACT(cuCaddf({a, b}, {c, d}).x) EXACT(cuCaddf({a, b}, {c, d}).y)
EXACT(cuCsubf({a, b}, {c, d}).x) EXACT(cuCsubf({a, b}, {c, d}).y)
END

// Small whole numbers give the same products however the compiler fuses them.
GROUP(complexFloats, float, int, int, int, int)
#define LEFT make_cuComplex(a % 16, b % 16)
#define RIGHT make_cuComplex(c % 16, d % 16)
EXACT(cuCmulf(LEFT, RIGHT).x) EXACT(cuCmulf(LEFT, RIGHT).y)
EXACT(cuCfmaf(LEFT, RIGHT, LEFT).x) EXACT(cuCfmaf(LEFT, RIGHT, LEFT).y)
NEAR(either(8, 1e-6), cuCdivf(LEFT, RIGHT).x) NEAR(either(8, 1e-6), cuCdivf(LEFT, RIGHT).y)
#undef LEFT
#undef RIGHT
END

#undef EXTRA
#undef STANDARD
#undef SPELLINGS
