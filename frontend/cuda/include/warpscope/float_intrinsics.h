// Arithmetic with a stated rounding (__fadd_rz), and the special function unit's approximations (__expf).
#pragma once

#include "../host_defines.h"
#include "flushing.h"

#define __WARPSCOPE_ROUNDED(Real, name, builtin, suffix, FORM, parameters, ...)                                \
  __WARPSCOPE_DEVICE Real name##_rn parameters { return FORM(__nvvm_##builtin##_rn, _##suffix)(__VA_ARGS__); } \
  __WARPSCOPE_DEVICE Real name##_rz parameters { return FORM(__nvvm_##builtin##_rz, _##suffix)(__VA_ARGS__); } \
  __WARPSCOPE_DEVICE Real name##_rd parameters { return FORM(__nvvm_##builtin##_rm, _##suffix)(__VA_ARGS__); } \
  __WARPSCOPE_DEVICE Real name##_ru parameters { return FORM(__nvvm_##builtin##_rp, _##suffix)(__VA_ARGS__); }

#define __WARPSCOPE_ROUNDED_ARITHMETIC(Real, letter, FORM)                               \
  __WARPSCOPE_ROUNDED(Real, __##letter##add, add, letter, FORM, (Real x, Real y), x, y)  \
  __WARPSCOPE_ROUNDED(Real, __##letter##sub, add, letter, FORM, (Real x, Real y), x, -y) \
  __WARPSCOPE_ROUNDED(Real, __##letter##mul, mul, letter, FORM, (Real x, Real y), x, y)  \
  __WARPSCOPE_ROUNDED(Real, __##letter##div, div, letter, FORM, (Real x, Real y), x, y)  \
  __WARPSCOPE_ROUNDED(Real, __##letter##rcp, rcp, letter, FORM, (Real x), x)             \
  __WARPSCOPE_ROUNDED(Real, __##letter##sqrt, sqrt, letter, FORM, (Real x), x)

__WARPSCOPE_ROUNDED_ARITHMETIC(float, f, __WARPSCOPE_FTZ)
__WARPSCOPE_ROUNDED_ARITHMETIC(double, d, __WARPSCOPE_NO_FTZ)
__WARPSCOPE_ROUNDED(float, __fmaf, fma, f, __WARPSCOPE_FTZ, (float x, float y, float z), x, y, z)
__WARPSCOPE_ROUNDED(float, __fmaf_ieee, fma, f, __WARPSCOPE_NO_FTZ, (float x, float y, float z), x, y, z)
__WARPSCOPE_ROUNDED(double, __fma, fma, d, __WARPSCOPE_NO_FTZ, (double x, double y, double z), x, y, z)

#undef __WARPSCOPE_ROUNDED_ARITHMETIC
#undef __WARPSCOPE_ROUNDED

extern "C" __device__ __attribute__((__const__, __nothrow__)) float __WARPSCOPE_FTZ(__nv_frsqrt_rn, )(float);
__WARPSCOPE_DEVICE float __frsqrt_rn(float x) { return __WARPSCOPE_FTZ(__nv_frsqrt_rn, )(x); }

__WARPSCOPE_DEVICE float __saturatef(float x) { return __WARPSCOPE_FTZ(__nvvm_saturate, _f)(x); }
__WARPSCOPE_DEVICE float __fdividef(float x, float y) { return __WARPSCOPE_FTZ(__nvvm_div_approx, _f)(x, y); }

// The card has base-2 exponentials and logarithms only. The factors are log2(e), log2(10) and their reciprocals.
__WARPSCOPE_DEVICE float __expf(float x) { return __WARPSCOPE_FTZ(__nvvm_ex2_approx, _f)(x * 1.44269504f); }
__WARPSCOPE_DEVICE float __exp10f(float x) { return __WARPSCOPE_FTZ(__nvvm_ex2_approx, _f)(x * 3.32192809f); }
__WARPSCOPE_DEVICE float __log2f(float x) { return __WARPSCOPE_FTZ(__nvvm_lg2_approx, _f)(x); }
__WARPSCOPE_DEVICE float __logf(float x) { return __log2f(x) * 0.693147181f; }
__WARPSCOPE_DEVICE float __log10f(float x) { return __log2f(x) * 0.301029996f; }
__WARPSCOPE_DEVICE float __powf(float x, float y) { return __WARPSCOPE_FTZ(__nvvm_ex2_approx, _f)(y * __log2f(x)); }

__WARPSCOPE_DEVICE float __sinf(float x) { return __WARPSCOPE_FTZ(__nvvm_sin_approx, _f)(x); }
__WARPSCOPE_DEVICE float __cosf(float x) { return __WARPSCOPE_FTZ(__nvvm_cos_approx, _f)(x); }
__WARPSCOPE_DEVICE float __tanf(float x) { return __fdividef(__sinf(x), __cosf(x)); }
__WARPSCOPE_DEVICE void __sincosf(float x, float* sine, float* cosine) {
  *sine = __sinf(x);
  *cosine = __cosf(x);
}
__WARPSCOPE_DEVICE float __tanhf(float x) {
  float result;
  asm("tanh.approx.f32 %0, %1;" : "=f"(result) : "f"(x));
  return result;
}
