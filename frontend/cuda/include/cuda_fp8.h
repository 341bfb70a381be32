// The 8-bit floating-point formats: E4M3, which has no infinity, and E5M2, which is the upper byte of a half.
#ifndef __CUDA_FP8_H__
#define __CUDA_FP8_H__

#include "cuda_bf16.h"
#include "cuda_fp16.h"

#define __CUDA_FP8_TYPES_EXIST__

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;
typedef enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE } __nv_saturation_t;
typedef enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 } __nv_fp8_interpretation_t;

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 890
#define __WARPSCOPE_CONVERTS_FP8
#endif

/// Rounds to the nearest, and to even at a tie.
__WARPSCOPE_HOST_DEVICE __nv_fp8_storage_t __nv_cvt_double_to_fp8(double value, __nv_saturation_t saturation,
                                                                  __nv_fp8_interpretation_t format) {
  const bool isE4 = format == __NV_E4M3;
  const int fractionBits = isE4 ? 3 : 2, lowestExponent = isE4 ? -6 : -14, largest = isE4 ? 0x7e : 0x7b;
  unsigned long long bits;
  __builtin_memcpy(&bits, &value, sizeof bits);
  if (value != value) return 0x7f;
  const int sign = int(bits >> 63) << 7, exponent = int(bits >> 52 & 0x7ff) - 1023;
  const int scale = exponent < lowestExponent ? lowestExponent : exponent;
  const int dropped = 52 - fractionBits + scale - exponent;
  if (dropped > 53) return sign;
  const unsigned long long whole = (bits & ((1ull << 52) - 1)) | 1ull << 52;
  const int units = (whole + (1ull << (dropped - 1)) - 1 + (whole >> dropped & 1)) >> dropped;
  // The leading one of a normal number, and a carry out of the fraction, add to the exponent's field.
  const int magnitude = ((scale - lowestExponent) << fractionBits) + units;
  // The code after the largest number is a NaN in E4M3, and infinity in E5M2.
  return sign | (magnitude <= largest ? magnitude : saturation == __NV_SATFINITE ? largest : largest + 1);
}

__WARPSCOPE_HOST_DEVICE __nv_fp8x2_storage_t __nv_cvt_double2_to_fp8x2(double2 pair, __nv_saturation_t saturation,
                                                                       __nv_fp8_interpretation_t format) {
  return __nv_cvt_double_to_fp8(pair.y, saturation, format) << 8 | __nv_cvt_double_to_fp8(pair.x, saturation, format);
}

__WARPSCOPE_HOST_DEVICE __nv_fp8x2_storage_t __nv_cvt_float2_to_fp8x2(float2 pair, __nv_saturation_t saturation,
                                                                      __nv_fp8_interpretation_t format) {
#ifdef __WARPSCOPE_CONVERTS_FP8
  if (saturation == __NV_SATFINITE) {
    __nv_fp8x2_storage_t both;
    if (format == __NV_E4M3) {
      asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2;" : "=h"(both) : "f"(pair.y), "f"(pair.x));
    } else {
      asm("cvt.rn.satfinite.e5m2x2.f32 %0, %1, %2;" : "=h"(both) : "f"(pair.y), "f"(pair.x));
    }
    return both;
  }
#endif
  return __nv_cvt_double2_to_fp8x2(double2{pair.x, pair.y}, saturation, format);
}

__WARPSCOPE_HOST_DEVICE __nv_fp8_storage_t __nv_cvt_float_to_fp8(float value, __nv_saturation_t saturation,
                                                                 __nv_fp8_interpretation_t format) {
  return __nv_cvt_float2_to_fp8x2(float2{value, 0}, saturation, format);
}

#define __WARPSCOPE_FROM_NARROW(name, Scalar, Pair)                                          \
  __WARPSCOPE_HOST_DEVICE __nv_fp8_storage_t __nv_cvt_##name##raw_to_fp8(                    \
      Scalar##_raw value, __nv_saturation_t saturation, __nv_fp8_interpretation_t format) {  \
    return __nv_cvt_float_to_fp8(Scalar(value), saturation, format);                         \
  }                                                                                          \
  __WARPSCOPE_HOST_DEVICE __nv_fp8x2_storage_t __nv_cvt_##name##raw2_to_fp8x2(               \
      Pair##_raw pair, __nv_saturation_t saturation, __nv_fp8_interpretation_t format) {     \
    return __nv_cvt_float2_to_fp8x2(float2{Pair(pair).x, Pair(pair).y}, saturation, format); \
  }
__WARPSCOPE_FROM_NARROW(half, __half, __half2)
__WARPSCOPE_FROM_NARROW(bfloat16, __nv_bfloat16, __nv_bfloat162)
#undef __WARPSCOPE_FROM_NARROW

/// Every 8-bit float is a half.
__WARPSCOPE_HOST_DEVICE __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t bits, __nv_fp8_interpretation_t format) {
#ifdef __WARPSCOPE_CONVERTS_FP8
  unsigned both;
  if (format == __NV_E4M3) {
    asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(both) : "h"((unsigned short)bits));
  } else {
    asm("cvt.rn.f16x2.e5m2x2 %0, %1;" : "=r"(both) : "h"((unsigned short)bits));
  }
  return __half_raw{(unsigned short)both};
#else
  const int magnitude = bits & 0x7f;
  if (magnitude > (format == __NV_E4M3 ? 0x7e : 0x7c)) return __half_raw{0x7fff};
  if (format == __NV_E5M2) return __half_raw{(unsigned short)(bits << 8)};
  // Read as a half with the same fields, it is too small by the difference of the exponents' biases.
  return __half(256 * float(__half(__half_raw{(unsigned short)((bits & 0x80) << 8 | magnitude << 7)})));
#endif
}

__WARPSCOPE_HOST_DEVICE __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t bits,
                                                               __nv_fp8_interpretation_t format) {
  return {__nv_cvt_fp8_to_halfraw(bits, format).x, __nv_cvt_fp8_to_halfraw(bits >> 8, format).x};
}

#define __WARPSCOPE_EXPLICIT explicit __host__ __device__ __WARPSCOPE_INLINE

// The constructors saturate.
#define __WARPSCOPE_FP8_TYPES(name, format)                                                                            \
  struct __align__(1) __nv_fp8_##name {                                                                                \
    __nv_fp8_##name() = default;                                                                                       \
    __WARPSCOPE_EXPLICIT __nv_fp8_##name(double value) : __x(__nv_cvt_double_to_fp8(value, __NV_SATFINITE, format)) {} \
    template <class Number, class = decltype(float(*(Number*)0))>                                                      \
    __WARPSCOPE_EXPLICIT __nv_fp8_##name(Number value)                                                                 \
        : __x(__nv_cvt_float_to_fp8(float(value), __NV_SATFINITE, format)) {}                                          \
    __WARPSCOPE_EXPLICIT operator __half() const { return __nv_cvt_fp8_to_halfraw(__x, format); }                      \
    __WARPSCOPE_EXPLICIT operator float() const { return operator __half(); }                                          \
    __WARPSCOPE_EXPLICIT operator double() const { return operator float(); }                                          \
    __WARPSCOPE_EXPLICIT operator __nv_bfloat16() const { return operator float(); }                                   \
    __WARPSCOPE_EXPLICIT operator bool() const { return (__x & 0x7f) != 0; }                                           \
    __WARPSCOPE_EXPLICIT operator int() const { return __half2int_rz(operator __half()); }                             \
    __WARPSCOPE_EXPLICIT operator unsigned() const { return __half2uint_rz(operator __half()); }                       \
    __WARPSCOPE_EXPLICIT operator long() const { return __half2ll_rz(operator __half()); }                             \
    __WARPSCOPE_EXPLICIT operator unsigned long() const { return __half2ull_rz(operator __half()); }                   \
    __WARPSCOPE_EXPLICIT operator long long() const { return __half2ll_rz(operator __half()); }                        \
    __WARPSCOPE_EXPLICIT operator unsigned long long() const { return __half2ull_rz(operator __half()); }              \
    template <class Integer, typename __warpscope::SmallInteger<Integer>::type = 0>                                    \
    __WARPSCOPE_EXPLICIT operator Integer() const {                                                                    \
      return operator __half();                                                                                        \
    }                                                                                                                  \
    __nv_fp8_storage_t __x;                                                                                            \
  };                                                                                                                   \
  struct __align__(2) __nv_fp8x2_##name {                                                                              \
    __nv_fp8x2_##name() = default;                                                                                     \
    __WARPSCOPE_EXPLICIT __nv_fp8x2_##name(double2 pair)                                                               \
        : __x(__nv_cvt_double2_to_fp8x2(pair, __NV_SATFINITE, format)) {}                                              \
    __WARPSCOPE_EXPLICIT __nv_fp8x2_##name(float2 pair)                                                                \
        : __x(__nv_cvt_float2_to_fp8x2(pair, __NV_SATFINITE, format)) {}                                               \
    __WARPSCOPE_EXPLICIT __nv_fp8x2_##name(__half2 pair) : __nv_fp8x2_##name(__half22float2(pair)) {}                  \
    __WARPSCOPE_EXPLICIT __nv_fp8x2_##name(__nv_bfloat162 pair) : __nv_fp8x2_##name(__bfloat1622float2(pair)) {}       \
    __WARPSCOPE_EXPLICIT operator __half2() const { return __nv_cvt_fp8x2_to_halfraw2(__x, format); }                  \
    __WARPSCOPE_EXPLICIT operator float2() const { return __half22float2(operator __half2()); }                        \
    __nv_fp8x2_storage_t __x;                                                                                          \
  };                                                                                                                   \
  struct __align__(4) __nv_fp8x4_##name {                                                                              \
    __nv_fp8x4_##name() = default;                                                                                     \
    template <class Pair>                                                                                              \
    __WARPSCOPE_EXPLICIT __nv_fp8x4_##name(Pair low, Pair high)                                                        \
        : __x(unsigned(__nv_fp8x2_##name(high).__x) << 16 | __nv_fp8x2_##name(low).__x) {}                             \
    __WARPSCOPE_EXPLICIT __nv_fp8x4_##name(float4 v) : __nv_fp8x4_##name(float2{v.x, v.y}, float2{v.z, v.w}) {}        \
    __WARPSCOPE_EXPLICIT __nv_fp8x4_##name(double4 v) : __nv_fp8x4_##name(double2{v.x, v.y}, double2{v.z, v.w}) {}     \
    __WARPSCOPE_EXPLICIT operator float4() const {                                                                     \
      const __half2 low = __nv_cvt_fp8x2_to_halfraw2(__x, format),                                                     \
                    high = __nv_cvt_fp8x2_to_halfraw2(__x >> 16, format);                                              \
      return {low.x, low.y, high.x, high.y};                                                                           \
    }                                                                                                                  \
    __nv_fp8x4_storage_t __x;                                                                                          \
  };

__WARPSCOPE_FP8_TYPES(e4m3, __NV_E4M3)
__WARPSCOPE_FP8_TYPES(e5m2, __NV_E5M2)

#undef __WARPSCOPE_FP8_TYPES
#undef __WARPSCOPE_EXPLICIT
#undef __WARPSCOPE_CONVERTS_FP8

#endif
