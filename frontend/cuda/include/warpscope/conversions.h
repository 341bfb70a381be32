// Conversions with a stated rounding (__float2int_rn), and reinterpretations of bits (__float_as_int).
#pragma once

#include "../host_defines.h"
#include "flushing.h"

// CUDA's "down" and "up" are PTX's "minus infinity" and "plus infinity".
#define __WARPSCOPE_FROM_REAL(To, name, From, builtin, FORM)                           \
  __WARPSCOPE_DEVICE To name##_rn(From x) { return FORM(__nvvm_##builtin##_rn, )(x); } \
  __WARPSCOPE_DEVICE To name##_rz(From x) { return FORM(__nvvm_##builtin##_rz, )(x); } \
  __WARPSCOPE_DEVICE To name##_rd(From x) { return FORM(__nvvm_##builtin##_rm, )(x); } \
  __WARPSCOPE_DEVICE To name##_ru(From x) { return FORM(__nvvm_##builtin##_rp, )(x); }

__WARPSCOPE_FROM_REAL(int, __float2int, float, f2i, __WARPSCOPE_FTZ)
__WARPSCOPE_FROM_REAL(unsigned, __float2uint, float, f2ui, __WARPSCOPE_FTZ)
__WARPSCOPE_FROM_REAL(long long, __float2ll, float, f2ll, __WARPSCOPE_FTZ)
__WARPSCOPE_FROM_REAL(unsigned long long, __float2ull, float, f2ull, __WARPSCOPE_FTZ)
__WARPSCOPE_FROM_REAL(float, __double2float, double, d2f, __WARPSCOPE_FTZ)
__WARPSCOPE_FROM_REAL(int, __double2int, double, d2i, __WARPSCOPE_NO_FTZ)
__WARPSCOPE_FROM_REAL(unsigned, __double2uint, double, d2ui, __WARPSCOPE_NO_FTZ)
__WARPSCOPE_FROM_REAL(long long, __double2ll, double, d2ll, __WARPSCOPE_NO_FTZ)
__WARPSCOPE_FROM_REAL(unsigned long long, __double2ull, double, d2ull, __WARPSCOPE_NO_FTZ)

// These are written as PTX, because LLVM turns its builtins that round toward zero into casts, which round to nearest.
#define __WARPSCOPE_DIRECTED(To, name, From, instruction, to, from) \
  __WARPSCOPE_DEVICE To name(From x) {                              \
    To result;                                                      \
    asm(instruction " %0, %1;" : "=" to(result) : from(x));         \
    return result;                                                  \
  }
#define __WARPSCOPE_FROM_INTEGER(To, name, From, types, to, from)      \
  __WARPSCOPE_DEVICE To name##_rn(From x) { return (To)x; }            \
  __WARPSCOPE_DIRECTED(To, name##_rz, From, "cvt.rz." types, to, from) \
  __WARPSCOPE_DIRECTED(To, name##_rd, From, "cvt.rm." types, to, from) \
  __WARPSCOPE_DIRECTED(To, name##_ru, From, "cvt.rp." types, to, from)

__WARPSCOPE_FROM_INTEGER(float, __int2float, int, "f32.s32", "f", "r")
__WARPSCOPE_FROM_INTEGER(float, __uint2float, unsigned, "f32.u32", "f", "r")
__WARPSCOPE_FROM_INTEGER(float, __ll2float, long long, "f32.s64", "f", "l")
__WARPSCOPE_FROM_INTEGER(float, __ull2float, unsigned long long, "f32.u64", "f", "l")
__WARPSCOPE_FROM_INTEGER(double, __ll2double, long long, "f64.s64", "d", "l")
__WARPSCOPE_FROM_INTEGER(double, __ull2double, unsigned long long, "f64.u64", "d", "l")

#undef __WARPSCOPE_FROM_INTEGER
#undef __WARPSCOPE_DIRECTED
#undef __WARPSCOPE_FROM_REAL

__WARPSCOPE_DEVICE double __int2double_rn(int x) { return x; }
__WARPSCOPE_DEVICE double __uint2double_rn(unsigned x) { return x; }

__WARPSCOPE_DEVICE int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
__WARPSCOPE_DEVICE unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
__WARPSCOPE_DEVICE float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
__WARPSCOPE_DEVICE float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
__WARPSCOPE_DEVICE long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
__WARPSCOPE_DEVICE double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
__WARPSCOPE_DEVICE int __double2hiint(double x) { return __nvvm_d2i_hi(x); }
__WARPSCOPE_DEVICE int __double2loint(double x) { return __nvvm_d2i_lo(x); }
__WARPSCOPE_DEVICE double __hiloint2double(int high, int low) { return __nvvm_lohi_i2d(low, high); }
