// The math library on the device.
//
// What the card does in an instruction or a few stays PTX. The rest calls __nv_NAME, which the simulator computes on
// the host (sim/math/math_library.cpp).
#pragma once

#include "conversions.h"
#include "float_intrinsics.h"

namespace __warpscope {
template <class Real>
struct IfFloat {};
template <>
struct IfFloat<float> {
  typedef int type;
};
}  // namespace __warpscope

/// Makes `Float` a parameter type that takes a float and converts nothing.
#define __WARPSCOPE_ONLY_FLOAT template <class Float, typename __warpscope::IfFloat<Float>::type = 0>

#define __WARPSCOPE_PURE extern "C" __device__ __attribute__((__const__, __nothrow__))

// Each of the macros below defines sinf(float), sin(float) and sin(double) from one line. `parameters` is a macro that
// makes the parameter list for a type.
#define __WARPSCOPE_X(Real) (Real x)
#define __WARPSCOPE_XY(Real) (Real x, Real y)
#define __WARPSCOPE_XYZ(Real) (Real x, Real y, Real z)
#define __WARPSCOPE_XYZW(Real) (Real x, Real y, Real z, Real w)
#define __WARPSCOPE_XN(Real) (Real x, int n)
#define __WARPSCOPE_NX(Real) (int n, Real x)

#define __WARPSCOPE_OVERLOADS(name, parameters, ofFloat, ofDouble)       \
  __WARPSCOPE_DEVICE float name##f parameters(float) { return ofFloat; } \
  __WARPSCOPE_DEVICE float name parameters(float) { return ofFloat; }    \
  __WARPSCOPE_DEVICE double name parameters(double) { return ofDouble; }

#define __WARPSCOPE_INSTRUCTION(name, parameters, ...) \
  __WARPSCOPE_OVERLOADS(name, parameters, __builtin_##name##f(__VA_ARGS__), __builtin_##name(__VA_ARGS__))

#define __WARPSCOPE_DECLARE(name, parameters)                  \
  __WARPSCOPE_PURE float __nv_##name##f parameters(float);     \
  __WARPSCOPE_PURE float __nv_##name##f_ftz parameters(float); \
  __WARPSCOPE_PURE double __nv_##name parameters(double);
#define __WARPSCOPE_OF_FLOAT(name) __WARPSCOPE_FTZ(__nv_##name##f, )

/// A function of C's library.
#define __WARPSCOPE_STANDARD(name, parameters, ...) \
  __WARPSCOPE_DECLARE(name, parameters)             \
  __WARPSCOPE_OVERLOADS(name, parameters, __WARPSCOPE_OF_FLOAT(name)(__VA_ARGS__), __nv_##name(__VA_ARGS__))

/// One that C++ lacks, so that a program may have its own. Without the standard library's templates to take
/// integers, those must go to the double form.
#define __WARPSCOPE_EXTRA_OVERLOADS(name, parameters, ofFloat, ofDouble)                         \
  __WARPSCOPE_REPLACEABLE __WARPSCOPE_DEVICE float name##f parameters(float) { return ofFloat; } \
  __WARPSCOPE_ONLY_FLOAT __WARPSCOPE_DEVICE float name parameters(Float) { return ofFloat; }     \
  __WARPSCOPE_REPLACEABLE __WARPSCOPE_DEVICE double name parameters(double) { return ofDouble; }
#define __WARPSCOPE_EXTRA(name, parameters, ...) \
  __WARPSCOPE_DECLARE(name, parameters)          \
  __WARPSCOPE_EXTRA_OVERLOADS(name, parameters, __WARPSCOPE_OF_FLOAT(name)(__VA_ARGS__), __nv_##name(__VA_ARGS__))

// Under --use_fast_math, some float functions become the intrinsic of the same name.
#if defined(__USE_FAST_MATH__) || defined(__CLANG_GPU_APPROX_TRANSCENDENTALS__)
#define __WARPSCOPE_FAST_OR(fast, exact) fast
#else
#define __WARPSCOPE_FAST_OR(fast, exact) exact
#endif
#define __WARPSCOPE_APPROXIMABLE(name, parameters, ...)                                                              \
  __WARPSCOPE_DECLARE(name, parameters)                                                                              \
  __WARPSCOPE_OVERLOADS(name, parameters, __WARPSCOPE_FAST_OR(__##name##f, __WARPSCOPE_OF_FLOAT(name))(__VA_ARGS__), \
                        __nv_##name(__VA_ARGS__))

__WARPSCOPE_DEVICE float fdividef(float x, float y) { return __WARPSCOPE_FAST_OR(__fdividef(x, y), x / y); }

__WARPSCOPE_INSTRUCTION(ceil, __WARPSCOPE_X, x)
__WARPSCOPE_INSTRUCTION(fabs, __WARPSCOPE_X, x)
__WARPSCOPE_INSTRUCTION(floor, __WARPSCOPE_X, x)
__WARPSCOPE_INSTRUCTION(fma, __WARPSCOPE_XYZ, x, y, z)
__WARPSCOPE_INSTRUCTION(fmax, __WARPSCOPE_XY, x, y)
__WARPSCOPE_INSTRUCTION(fmin, __WARPSCOPE_XY, x, y)
__WARPSCOPE_INSTRUCTION(nearbyint, __WARPSCOPE_X, x)
__WARPSCOPE_INSTRUCTION(rint, __WARPSCOPE_X, x)
__WARPSCOPE_INSTRUCTION(round, __WARPSCOPE_X, x)
__WARPSCOPE_INSTRUCTION(sqrt, __WARPSCOPE_X, x)
__WARPSCOPE_INSTRUCTION(trunc, __WARPSCOPE_X, x)

// LLVM would make its copysign of arithmetic, which flushes subnormal numbers and drops a NaN's sign.
#define __WARPSCOPE_COPYSIGN(Real, type, constraint)                             \
  __WARPSCOPE_DEVICE Real withSignOf(Real sign, Real x) {                        \
    asm("copysign." type " %0, %1, %0;" : "+" constraint(x) : constraint(sign)); \
    return x;                                                                    \
  }
namespace __warpscope {
__WARPSCOPE_COPYSIGN(float, "f32", "f")
__WARPSCOPE_COPYSIGN(double, "f64", "d")
}  // namespace __warpscope
__WARPSCOPE_OVERLOADS(copysign, __WARPSCOPE_XY, __warpscope::withSignOf(y, x), __warpscope::withSignOf(y, x))

__WARPSCOPE_PURE double __nv_exp2(double);
__WARPSCOPE_OVERLOADS(exp2, __WARPSCOPE_X, __WARPSCOPE_FTZ(__nvvm_ex2_approx, _f)(x), __nv_exp2(x))
__WARPSCOPE_OVERLOADS(fdim, __WARPSCOPE_XY, x <= y ? 0 : x - y, x <= y ? 0 : x - y)
__WARPSCOPE_DECLARE(exp10, __WARPSCOPE_X)
__WARPSCOPE_EXTRA_OVERLOADS(exp10, __WARPSCOPE_X, __WARPSCOPE_FAST_OR(__exp10f, __WARPSCOPE_OF_FLOAT(exp10))(x),
                            __nv_exp10(x))
__WARPSCOPE_EXTRA_OVERLOADS(rsqrt, __WARPSCOPE_X, __WARPSCOPE_FTZ(__nvvm_rsqrt_approx, _f)(x), __nvvm_rsqrt_approx_d(x))

__WARPSCOPE_APPROXIMABLE(cos, __WARPSCOPE_X, x)
__WARPSCOPE_APPROXIMABLE(exp, __WARPSCOPE_X, x)
__WARPSCOPE_APPROXIMABLE(log, __WARPSCOPE_X, x)
__WARPSCOPE_APPROXIMABLE(log10, __WARPSCOPE_X, x)
__WARPSCOPE_APPROXIMABLE(log2, __WARPSCOPE_X, x)
__WARPSCOPE_APPROXIMABLE(pow, __WARPSCOPE_XY, x, y)
__WARPSCOPE_APPROXIMABLE(sin, __WARPSCOPE_X, x)
__WARPSCOPE_APPROXIMABLE(tan, __WARPSCOPE_X, x)
__WARPSCOPE_APPROXIMABLE(tanh, __WARPSCOPE_X, x)

__WARPSCOPE_STANDARD(acos, __WARPSCOPE_X, x)
__WARPSCOPE_STANDARD(acosh, __WARPSCOPE_X, x)
__WARPSCOPE_STANDARD(asin, __WARPSCOPE_X, x)
__WARPSCOPE_STANDARD(asinh, __WARPSCOPE_X, x)
__WARPSCOPE_STANDARD(atan, __WARPSCOPE_X, x)
__WARPSCOPE_STANDARD(atan2, __WARPSCOPE_XY, x, y)
__WARPSCOPE_STANDARD(atanh, __WARPSCOPE_X, x)
__WARPSCOPE_STANDARD(cbrt, __WARPSCOPE_X, x)
__WARPSCOPE_STANDARD(cosh, __WARPSCOPE_X, x)
__WARPSCOPE_STANDARD(erf, __WARPSCOPE_X, x)
__WARPSCOPE_STANDARD(erfc, __WARPSCOPE_X, x)
__WARPSCOPE_STANDARD(expm1, __WARPSCOPE_X, x)
__WARPSCOPE_STANDARD(fmod, __WARPSCOPE_XY, x, y)
__WARPSCOPE_STANDARD(hypot, __WARPSCOPE_XY, x, y)
__WARPSCOPE_STANDARD(ldexp, __WARPSCOPE_XN, x, n)
__WARPSCOPE_STANDARD(lgamma, __WARPSCOPE_X, x)
__WARPSCOPE_STANDARD(log1p, __WARPSCOPE_X, x)
__WARPSCOPE_STANDARD(logb, __WARPSCOPE_X, x)
__WARPSCOPE_STANDARD(nextafter, __WARPSCOPE_XY, x, y)
__WARPSCOPE_STANDARD(remainder, __WARPSCOPE_XY, x, y)
__WARPSCOPE_STANDARD(scalbn, __WARPSCOPE_XN, x, n)
__WARPSCOPE_STANDARD(sinh, __WARPSCOPE_X, x)
__WARPSCOPE_STANDARD(tgamma, __WARPSCOPE_X, x)

__WARPSCOPE_EXTRA(cospi, __WARPSCOPE_X, x)
__WARPSCOPE_EXTRA(cyl_bessel_i0, __WARPSCOPE_X, x)
__WARPSCOPE_EXTRA(cyl_bessel_i1, __WARPSCOPE_X, x)
__WARPSCOPE_EXTRA(erfcinv, __WARPSCOPE_X, x)
__WARPSCOPE_EXTRA(erfcx, __WARPSCOPE_X, x)
__WARPSCOPE_EXTRA(erfinv, __WARPSCOPE_X, x)
__WARPSCOPE_EXTRA(j0, __WARPSCOPE_X, x)
__WARPSCOPE_EXTRA(j1, __WARPSCOPE_X, x)
__WARPSCOPE_EXTRA(jn, __WARPSCOPE_NX, n, x)
__WARPSCOPE_EXTRA(norm3d, __WARPSCOPE_XYZ, x, y, z)
__WARPSCOPE_EXTRA(norm4d, __WARPSCOPE_XYZW, x, y, z, w)
__WARPSCOPE_EXTRA(normcdf, __WARPSCOPE_X, x)
__WARPSCOPE_EXTRA(normcdfinv, __WARPSCOPE_X, x)
__WARPSCOPE_EXTRA(rcbrt, __WARPSCOPE_X, x)
__WARPSCOPE_EXTRA(rhypot, __WARPSCOPE_XY, x, y)
__WARPSCOPE_EXTRA(rnorm3d, __WARPSCOPE_XYZ, x, y, z)
__WARPSCOPE_EXTRA(rnorm4d, __WARPSCOPE_XYZW, x, y, z, w)
__WARPSCOPE_EXTRA(sinpi, __WARPSCOPE_X, x)
__WARPSCOPE_EXTRA(y0, __WARPSCOPE_X, x)
__WARPSCOPE_EXTRA(y1, __WARPSCOPE_X, x)
__WARPSCOPE_EXTRA(yn, __WARPSCOPE_NX, n, x)

// The host computes values only, so a function with a second result is put together from two calls.
__WARPSCOPE_PURE int __WARPSCOPE_OF_FLOAT(ilogb)(float);
__WARPSCOPE_PURE int __nv_ilogb(double);
__WARPSCOPE_PURE int __nv_remquo_quotient(double, double);

#define __WARPSCOPE_COMPOSED(Real, f, toInteger)                                                                     \
  __WARPSCOPE_DEVICE long long llrint##f(Real x) { return toInteger##_rn(x); }                                       \
  __WARPSCOPE_DEVICE long lrint##f(Real x) { return toInteger##_rn(x); }                                             \
  __WARPSCOPE_DEVICE long long llround##f(Real x) { return toInteger##_rz(round(x)); }                               \
  __WARPSCOPE_DEVICE long lround##f(Real x) { return toInteger##_rz(round(x)); }                                     \
  __WARPSCOPE_DEVICE int ilogb##f(Real x) { return sizeof x == 4 ? __WARPSCOPE_OF_FLOAT(ilogb)(x) : __nv_ilogb(x); } \
  __WARPSCOPE_DEVICE Real scalbln##f(Real x, long n) {                                                               \
    return scalbn(x, int(n < -__INT_MAX__ ? -__INT_MAX__ : n > __INT_MAX__ ? __INT_MAX__ : n));                      \
  }                                                                                                                  \
  __WARPSCOPE_DEVICE Real frexp##f(Real x, int* exponent) {                                                          \
    const int power = x != 0 && __builtin_isfinite(x) ? ilogb##f(x) + 1 : 0;                                         \
    *exponent = power;                                                                                               \
    return scalbn(x, -power);                                                                                        \
  }                                                                                                                  \
  __WARPSCOPE_DEVICE Real modf##f(Real x, Real* whole) {                                                             \
    *whole = trunc(x);                                                                                               \
    return copysign(__builtin_isinf(x) ? 0 : x - trunc(x), x);                                                       \
  }                                                                                                                  \
  __WARPSCOPE_DEVICE Real remquo##f(Real x, Real y, int* quotient) {                                                 \
    *quotient = __nv_remquo_quotient(x, y);                                                                          \
    return remainder(x, y);                                                                                          \
  }                                                                                                                  \
  __WARPSCOPE_REPLACEABLE __WARPSCOPE_DEVICE void sincos##f(Real x, Real* sine, Real* cosine) {                      \
    *sine = sin(x);                                                                                                  \
    *cosine = cos(x);                                                                                                \
  }                                                                                                                  \
  __WARPSCOPE_REPLACEABLE __WARPSCOPE_DEVICE void sincospi##f(Real x, Real* sine, Real* cosine) {                    \
    *sine = sinpi(x);                                                                                                \
    *cosine = cospi(x);                                                                                              \
  }                                                                                                                  \
  __WARPSCOPE_REPLACEABLE __WARPSCOPE_DEVICE Real norm##f(int count, const Real* coordinates) {                      \
    Real length = 0;                                                                                                 \
    for (int i = 0; i < count; ++i) length = hypot(length, coordinates[i]);                                          \
    return length;                                                                                                   \
  }                                                                                                                  \
  __WARPSCOPE_REPLACEABLE __WARPSCOPE_DEVICE Real rnorm##f(int count, const Real* coordinates) {                     \
    return 1 / norm##f(count, coordinates);                                                                          \
  }

__WARPSCOPE_COMPOSED(float, f, __float2ll)
__WARPSCOPE_COMPOSED(float, , __float2ll)
__WARPSCOPE_COMPOSED(double, , __double2ll)

__WARPSCOPE_DEVICE float nanf(const char*) { return __builtin_nanf(""); }
__WARPSCOPE_DEVICE double nan(const char*) { return __builtin_nan(""); }

// isnan and its kin need nothing: the standard library's are constexpr, which clang takes to mean host and device.
#define __WARPSCOPE_CLASSIFIERS(Real, f)                                       \
  __WARPSCOPE_DEVICE int __isnan##f(Real x) { return __builtin_isnan(x); }     \
  __WARPSCOPE_DEVICE int __isinf##f(Real x) { return __builtin_isinf(x); }     \
  __WARPSCOPE_DEVICE int __finite##f(Real x) { return __builtin_isfinite(x); } \
  __WARPSCOPE_DEVICE int __signbit##f(Real x) { return __builtin_signbit(x); }

__WARPSCOPE_CLASSIFIERS(float, f)
__WARPSCOPE_CLASSIFIERS(double, )

#undef __WARPSCOPE_CLASSIFIERS
#undef __WARPSCOPE_COMPOSED
#undef __WARPSCOPE_APPROXIMABLE
#undef __WARPSCOPE_FAST_OR
#undef __WARPSCOPE_EXTRA
#undef __WARPSCOPE_EXTRA_OVERLOADS
#undef __WARPSCOPE_STANDARD
#undef __WARPSCOPE_COPYSIGN
#undef __WARPSCOPE_OF_FLOAT
#undef __WARPSCOPE_DECLARE
#undef __WARPSCOPE_INSTRUCTION
#undef __WARPSCOPE_OVERLOADS
#undef __WARPSCOPE_NX
#undef __WARPSCOPE_XN
#undef __WARPSCOPE_XYZW
#undef __WARPSCOPE_XYZ
#undef __WARPSCOPE_XY
#undef __WARPSCOPE_X
#undef __WARPSCOPE_PURE
