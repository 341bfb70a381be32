// Math goes to the simulator's library, as CUDA's does, so that both languages get the same results and counters.
// libclc's own routines would show their tables and branches on the user's line.

#define BY_HALVES_1(T, f, n) \
  BUILTIN T##n f(T##n x) { return (T##n)(f(x.lo), f(x.hi)); }
#define UNARY(T, f, result)                                    \
  BUILTIN T f(T x) { return result; }                          \
  BY_HALVES_1(T, f, 2)                                         \
  BUILTIN T##3 f(T##3 x) { return (T##3)(f(x.s01), f(x.s2)); } \
  BY_HALVES_1(T, f, 4) BY_HALVES_1(T, f, 8) BY_HALVES_1(T, f, 16)

#define BY_HALVES_2(T, f, n) \
  BUILTIN T##n f(T##n x, T##n y) { return (T##n)(f(x.lo, y.lo), f(x.hi, y.hi)); }
#define BINARY(T, f, result)                                                        \
  BUILTIN T f(T x, T y) { return result; }                                          \
  BY_HALVES_2(T, f, 2)                                                              \
  BUILTIN T##3 f(T##3 x, T##3 y) { return (T##3)(f(x.s01, y.s01), f(x.s2, y.s2)); } \
  BY_HALVES_2(T, f, 4) BY_HALVES_2(T, f, 8) BY_HALVES_2(T, f, 16)

#define LIBRARY_1(name)             \
  PURE float __nv_##name##f(float); \
  PURE double __nv_##name(double);  \
  UNARY(float, name, __nv_##name##f(x)) UNARY(double, name, __nv_##name(x))
#define LIBRARY_2(name)                    \
  PURE float __nv_##name##f(float, float); \
  PURE double __nv_##name(double, double); \
  BINARY(float, name, __nv_##name##f(x, y)) BINARY(double, name, __nv_##name(x, y))

LIBRARY_1(acos)
LIBRARY_1(acosh)
LIBRARY_1(asin)
LIBRARY_1(asinh)
LIBRARY_1(atan)
LIBRARY_1(atanh)
LIBRARY_1(cbrt)
LIBRARY_1(cos)
LIBRARY_1(cosh)
LIBRARY_1(cospi)
LIBRARY_1(erf)
LIBRARY_1(erfc)
LIBRARY_1(exp)
LIBRARY_1(exp10)
LIBRARY_1(exp2)
LIBRARY_1(expm1)
LIBRARY_1(lgamma)
LIBRARY_1(log)
LIBRARY_1(log10)
LIBRARY_1(log1p)
LIBRARY_1(log2)
LIBRARY_1(logb)
LIBRARY_1(sin)
LIBRARY_1(sinh)
LIBRARY_1(sinpi)
LIBRARY_1(tan)
LIBRARY_1(tanh)
LIBRARY_1(tgamma)
LIBRARY_2(atan2)
LIBRARY_2(fmod)
LIBRARY_2(hypot)
LIBRARY_2(nextafter)
LIBRARY_2(pow)
LIBRARY_2(remainder)

UNARY(float, rsqrt, __nvvm_rsqrt_approx_f(x))

// The native_ functions are the card's approximate instructions, and the half_ ones need be no better.
#define APPROXIMATE(ARITY, f, result) ARITY(float, native_##f, result) ARITY(float, half_##f, result)

APPROXIMATE(UNARY, sin, __nvvm_sin_approx_f(x))
APPROXIMATE(UNARY, cos, __nvvm_cos_approx_f(x))
APPROXIMATE(UNARY, tan, native_sin(x) / native_cos(x))
APPROXIMATE(UNARY, exp2, __nvvm_ex2_approx_f(x))
APPROXIMATE(UNARY, exp, native_exp2(M_LOG2E_F * x))
APPROXIMATE(UNARY, exp10, native_exp2(M_LN10_F / M_LN2_F * x))
APPROXIMATE(UNARY, log2, __nvvm_lg2_approx_f(x))
APPROXIMATE(UNARY, log, M_LN2_F * native_log2(x))
APPROXIMATE(UNARY, log10, M_LN2_F / M_LN10_F * native_log2(x))
APPROXIMATE(UNARY, rsqrt, rsqrt(x))
APPROXIMATE(BINARY, powr, native_exp2(y * native_log2(x)))

#define SINCOS(T, SPACE)                   \
  BUILTIN T sincos(T x, SPACE T* cosine) { \
    *cosine = cos(x);                      \
    return sin(x);                         \
  }
#define AT_ANY_WIDTH(T)                                                       \
  BUILTIN T fma(T a, T b, T c) { return __builtin_elementwise_fma(a, b, c); } \
  BUILTIN T mad(T a, T b, T c) { return __builtin_elementwise_fma(a, b, c); } \
  BUILTIN T sqrt(T x) { return __builtin_elementwise_sqrt(x); }               \
  SINCOS(T, private) SINCOS(T, local) SINCOS(T, global)

EVERY_WIDTH(AT_ANY_WIDTH, float)
EVERY_WIDTH(AT_ANY_WIDTH, double)

/// Gamma is negative between -1 and 0, between -3 and -2, and so on. At its poles it has no sign.
#define GAMMA_SIGN(T, x) (x > 0 ? (T)1 : x == floor(x) ? (T)0 : floor(x) == 2 * floor(x / 2) ? (T)1 : (T)-1)
#define LGAMMA_R(T, n, SPACE)                         \
  BUILTIN T##n lgamma_r(T##n x, SPACE int##n* sign) { \
    *sign = convert_int##n(GAMMA_SIGN(T##n, x));      \
    return lgamma(x);                                 \
  }
#define LGAMMA_RS(T, SPACE)                                        \
  LGAMMA_R(T, , SPACE) LGAMMA_R(T, 2, SPACE) LGAMMA_R(T, 3, SPACE) \
  LGAMMA_R(T, 4, SPACE) LGAMMA_R(T, 8, SPACE) LGAMMA_R(T, 16, SPACE)
#define IN_WRITABLE_SPACES(DEFINE, T) DEFINE(T, private) DEFINE(T, local) DEFINE(T, global)

IN_WRITABLE_SPACES(LGAMMA_RS, float)
IN_WRITABLE_SPACES(LGAMMA_RS, double)

// A macro in libclc's headers, which clang's do not use.
#define MAD_HI(T) \
  BUILTIN T mad_hi(T a, T b, T c) { return mul_hi(a, b) + c; }
#define MAD_HI_AT_ANY_WIDTH(T) EVERY_WIDTH(MAD_HI, T)

EVERY_INTEGER(MAD_HI_AT_ANY_WIDTH)

// libclc has this form only for floats.
#define SMOOTHSTEP(T)                                      \
  BUILTIN T smoothstep(double low, double high, T x) {     \
    const T t = clamp((x - low) / (high - low), 0.0, 1.0); \
    return t * t * (3 - 2 * t);                            \
  }

EVERY_VECTOR(SMOOTHSTEP, double)
