// Functions of doubles. list.inc explains the macros.

GROUP(ofDouble, double, double)
EXACT(ceil(a)) EXACT(floor(a)) EXACT(trunc(a)) EXACT(rint(a)) EXACT(nearbyint(a)) EXACT(round(a)) EXACT(fabs(a))
EXACT(abs(a)) EXACT(-a) EXACT(logb(a)) EXACT(frexp(a, &n)) EXACT(modf(a, &r)) EXACT((modf(a, &r), r)) EXACT(sqrt(a))
EXACT(1 / a) EXACT(nan("")) ROUNDINGS(__drcp, a) ROUNDINGS(__dsqrt, a)
NEAR(ulps(2), acos(a)) NEAR(ulps(3), acosh(a)) NEAR(ulps(2), asin(a)) NEAR(ulps(3), asinh(a)) NEAR(ulps(2), atan(a))
NEAR(ulps(2), atanh(a)) NEAR(ulps(1), cbrt(a)) NEAR(ulps(2), cos(a)) NEAR(ulps(1), cosh(a)) NEAR(ulps(2), erf(a))
NEAR(ulps(5), erfc(a)) NEAR(ulps(1), exp(a)) NEAR(ulps(1), exp2(a)) NEAR(ulps(1), exp10(a)) NEAR(ulps(1), expm1(a))
NEAR(logGamma(a, 4), lgamma(a)) NEAR(ulps(1), log(a)) NEAR(ulps(1), log10(a)) NEAR(ulps(1), log1p(a))
NEAR(ulps(1), log2(a)) NEAR(ulps(2), sin(a)) NEAR(ulps(2), sinh(a)) NEAR(ulps(2), tan(a)) NEAR(ulps(1), tanh(a))
NEAR(ulps(10), tgamma(a)) NEAR(ulps(1), rsqrt(a)) NEAR(ulps(1), rcbrt(a)) NEAR(ulps(2), sinpi(a))
NEAR(ulps(2), cospi(a)) NEAR(ulps(5), erfinv(a)) NEAR(ulps(6), erfcinv(a)) NEAR(ulps(4), erfcx(a))
NEAR(ulps(5), normcdf(a)) NEAR(ulps(8), normcdfinv(a)) NEAR(ulps(6), cyl_bessel_i0(a)) NEAR(ulps(6), cyl_bessel_i1(a))
NEAR(kDoubleBessel, j0(a)) NEAR(kDoubleBessel, j1(a)) NEAR(ofOrder(a, kDoubleBessel), jn(3, a)) EXACT(jn(-1, a))
NEAR(kDoubleBessel, y0(a)) NEAR(kDoubleBessel, y1(a)) NEAR(ofOrder(a, kDoubleBessel), yn(3, a)) EXACT(yn(-1, a))
NEAR(ulps(2), (sincos(a, &r, &s), r)) NEAR(ulps(2), (sincos(a, &r, &s), s))
NEAR(ulps(2), (sincospi(a, &r, &s), r)) NEAR(ulps(2), (sincospi(a, &r, &s), s))
NEAR(ulps(2), pow(a, 2)) NEAR(ulps(2), pow(a, 0.5)) NEAR(ulps(2), pow(2, a))
END

GROUP(floatOfDouble, float, double)
ROUNDINGS(__double2float, a) EXACT(float(a))
END

GROUP(integerOfDouble, Integer, double)
ROUNDINGS(__double2int, a) ROUNDINGS(__double2uint, a) ROUNDINGS(__double2ll, a) ROUNDINGS(__double2ull, a)
EXACT(lrint(a)) EXACT(llrint(a)) EXACT(lround(a)) EXACT(llround(a)) EXACT(ilogb(a)) EXACT((frexp(a, &n), n))
EXACT(__double_as_longlong(a)) EXACT(__double2hiint(a)) EXACT(__double2loint(a))
EXACT(isnan(a)) EXACT(isinf(a)) EXACT(isfinite(a)) EXACT(signbit(a))
EXACT(__isnan(a)) EXACT(__isinf(a)) EXACT(__finite(a)) EXACT(__signbit(a))
END

GROUP(castOfDouble, Integer, double)
EXACT(int(a)) EXACT(unsigned(a)) EXACT(long(a)) EXACT(uint64_t(a))
EXACT(short(a)) EXACT(uint16_t(a)) EXACT(int8_t(a)) EXACT(uint8_t(a))
END

GROUP(ofTwoDoubles, double, double, double)
ROUNDINGS(__dadd, a, b) ROUNDINGS(__dsub, a, b) ROUNDINGS(__dmul, a, b) ROUNDINGS(__ddiv, a, b)
EXACT(a + b) EXACT(a - b) EXACT(a * b) EXACT(a / b) EXACT(min(a, b)) EXACT(max(a, b))
EXACT(fmin(a, b)) EXACT(fmax(a, b)) EXACT(copysign(a, b)) EXACT(fdim(a, b)) EXACT(fmod(a, b))
EXACT(remainder(a, b)) EXACT(remquo(a, b, &n)) EXACT(nextafter(a, b))
NEAR(ulps(2), atan2(a, b)) NEAR(ulps(2), hypot(a, b)) NEAR(ulps(1), rhypot(a, b)) NEAR(ulps(2), pow(a, b))
NEAR(ulps(3), cuCabs({a, b}))
EXACT(cuCreal(cuConj(make_cuDoubleComplex(a, b)))) EXACT(cuCimag(cuConj(make_cuDoubleComplex(a, b))))
END

GROUP(integerOfTwoDoubles, Integer, double, double)
EXACT((remquo(a, b, &n), n))
END

GROUP(ofFloatAndDouble, double, float, double)
EXACT(min(a, b)) EXACT(max(a, b)) EXACT(min(b, a)) EXACT(max(b, a))
END

GROUP(ofDoubleAndInt, double, double, int)
EXACT(ldexp(a, b)) EXACT(scalbn(a, b)) EXACT(scalbln(a, b * 3L)) NEAR(ulps(2), pow(a, b))
END

GROUP(ofThreeDoubles, double, double, double, double)
ROUNDINGS(__fma, a, b, c) EXACT(fma(a, b, c))
NEAR(ulps(2), norm3d(a, b, c)) NEAR(ulps(1), rnorm3d(a, b, c))
NEAR(ulps(3), norm(3, Three<double>{a, b, c}.values)) NEAR(ulps(3), rnorm(3, Three<double>{a, b, c}.values))
END

GROUP(fusedDoubles, Variable<double>, double, double, double)
EXACT(a * b + c) EXACT(__dadd_rn(a * c, b)) EXACT(__dmul_rn(b, c) + a) EXACT(__dsub_rn(__dmul_rn(a, a), b))
END

GROUP(ofFourDoubles, double, double, double, double, double)
NEAR(ulps(2), norm4d(a, b, c, d)) NEAR(ulps(1), rnorm4d(a, b, c, d))
EXACT(cuCadd({a, b}, {c, d}).x) EXACT(cuCadd({a, b}, {c, d}).y)
EXACT(cuCsub({a, b}, {c, d}).x) EXACT(cuCsub({a, b}, {c, d}).y)
END

GROUP(complexDoubles, double, int, int, int, int)
#define LEFT make_cuDoubleComplex(a % 16, b % 16)
#define RIGHT make_cuDoubleComplex(c % 16, d % 16)
EXACT(cuCmul(LEFT, RIGHT).x) EXACT(cuCmul(LEFT, RIGHT).y)
EXACT(cuCfma(LEFT, RIGHT, LEFT).x) EXACT(cuCfma(LEFT, RIGHT, LEFT).y)
NEAR(either(8, 2e-15), cuCdiv(LEFT, RIGHT).x) NEAR(either(8, 2e-15), cuCdiv(LEFT, RIGHT).y)
#undef LEFT
#undef RIGHT
END
