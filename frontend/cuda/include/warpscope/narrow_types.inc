// A 16-bit floating-point type, its pair, and their conversions. narrow_float.inc explains the macros.

#define __WARPSCOPE_METHOD __host__ __device__ __WARPSCOPE_INLINE

typedef struct __align__(2) {
  unsigned short x;
} __ScalarRaw;
typedef struct __align__(4) {
  unsigned short x, y;
} __PairRaw;

struct __align__(2) __Scalar {
  __Scalar() = default;
  __WARPSCOPE_METHOD constexpr __Scalar(const __ScalarRaw& raw) : __x(raw.x) {}
  __WARPSCOPE_METHOD __Scalar(float value);
  __WARPSCOPE_METHOD __Scalar(double value);
  __WARPSCOPE_METHOD __Scalar(int value);
  __WARPSCOPE_METHOD __Scalar(unsigned value);
  __WARPSCOPE_METHOD __Scalar(long value) : __Scalar((long long)value) {}
  __WARPSCOPE_METHOD __Scalar(unsigned long value) : __Scalar((unsigned long long)value) {}
  __WARPSCOPE_METHOD __Scalar(long long value);
  __WARPSCOPE_METHOD __Scalar(unsigned long long value);

  __WARPSCOPE_METHOD operator float() const;
  __WARPSCOPE_METHOD explicit constexpr operator bool() const { return (__x & 0x7fff) != 0; }
  /// These saturate, where a float would wrap around.
  template <class Integer, typename __warpscope::SmallInteger<Integer>::type = 0>
  __WARPSCOPE_METHOD operator Integer() const;
  __WARPSCOPE_METHOD operator __ScalarRaw() const { return {__x}; }
  __WARPSCOPE_METHOD operator __ScalarRaw() const volatile { return {__x}; }
  __WARPSCOPE_METHOD void operator=(const __ScalarRaw& raw) volatile { __x = raw.x; }

  unsigned short __x;
};

struct __align__(4) __Pair {
  __Pair() = default;
  __WARPSCOPE_METHOD constexpr __Pair(const __Scalar& low, const __Scalar& high) : x(low), y(high) {}
  __WARPSCOPE_METHOD constexpr __Pair(const __PairRaw& raw) : x(__ScalarRaw{raw.x}), y(__ScalarRaw{raw.y}) {}
  __WARPSCOPE_METHOD operator __PairRaw() const { return {x.__x, y.__x}; }

  __Scalar x, y;
};

#undef __WARPSCOPE_METHOD

__WARPSCOPE_HOST_DEVICE short __WARPSCOPE_NAMED(__, _as_short)(__Scalar a) { return a.__x; }
__WARPSCOPE_HOST_DEVICE unsigned short __WARPSCOPE_NAMED(__, _as_ushort)(__Scalar a) { return a.__x; }
__WARPSCOPE_HOST_DEVICE __Scalar __WARPSCOPE_NAMED(__ushort_as_, )(unsigned short bits) { return __ScalarRaw{bits}; }
__WARPSCOPE_HOST_DEVICE __Scalar __WARPSCOPE_NAMED(__short_as_, )(short bits) {
  return __ScalarRaw{(unsigned short)bits};
}

__WARPSCOPE_HOST_DEVICE float __WARPSCOPE_NAMED(__, 2float)(__Scalar a) {
  __WARPSCOPE_PTX_OR(float, __Format::decode(a.__x), "cvt.f32." __WARPSCOPE_PTX_TYPE " %0, %1;", "=f", "h"(a.__x));
}

#define __WARPSCOPE_NARROW(name, From, rounding, ptxRounding, ptxFrom, constraint)                                   \
  __WARPSCOPE_HOST_DEVICE __Scalar name(From value) {                                                                \
    __WARPSCOPE_PTX_OR(__Scalar, __ScalarRaw{__Format::encode(value, __warpscope::rounding)},                        \
                       "cvt." ptxRounding "." __WARPSCOPE_PTX_TYPE "." ptxFrom " %0, %1;", "=h", constraint(value)); \
  }
#define __WARPSCOPE_TO_INTEGER(name, To, rounding, ptxRounding, ptxTo, constraint)                                     \
  __WARPSCOPE_HOST_DEVICE To name(__Scalar a) {                                                                        \
    __WARPSCOPE_PTX_OR(To, __warpscope::toInteger<To>(a, __warpscope::rounding),                                       \
                       "cvt." ptxRounding "i." ptxTo "." __WARPSCOPE_PTX_TYPE " %0, %1;", "=" constraint, "h"(a.__x)); \
  }
#define __WARPSCOPE_EACH_ROUNDING(CONVERT, before, after, Type, ...)                    \
  CONVERT(__WARPSCOPE_NAMED(before, after##_rn), Type, kNearestEven, "rn", __VA_ARGS__) \
  CONVERT(__WARPSCOPE_NAMED(before, after##_rz), Type, kTowardZero, "rz", __VA_ARGS__)  \
  CONVERT(__WARPSCOPE_NAMED(before, after##_rd), Type, kDown, "rm", __VA_ARGS__)        \
  CONVERT(__WARPSCOPE_NAMED(before, after##_ru), Type, kUp, "rp", __VA_ARGS__)
#define __WARPSCOPE_BOTH_WAYS(name, ...)                                    \
  __WARPSCOPE_EACH_ROUNDING(__WARPSCOPE_NARROW, __##name##2, , __VA_ARGS__) \
  __WARPSCOPE_EACH_ROUNDING(__WARPSCOPE_TO_INTEGER, __, 2##name, __VA_ARGS__)

__WARPSCOPE_NARROW(__WARPSCOPE_NAMED(__float2, ), float, kNearestEven, "rn", "f32", "f")
__WARPSCOPE_NARROW(__WARPSCOPE_NAMED(__double2, ), double, kNearestEven, "rn", "f64", "d")
__WARPSCOPE_EACH_ROUNDING(__WARPSCOPE_NARROW, __float2, , float, "f32", "f")
__WARPSCOPE_BOTH_WAYS(short, short, "s16", "h")
__WARPSCOPE_BOTH_WAYS(ushort, unsigned short, "u16", "h")
__WARPSCOPE_BOTH_WAYS(int, int, "s32", "r")
__WARPSCOPE_BOTH_WAYS(uint, unsigned, "u32", "r")
__WARPSCOPE_BOTH_WAYS(ll, long long, "s64", "l")
__WARPSCOPE_BOTH_WAYS(ull, unsigned long long, "u64", "l")

#undef __WARPSCOPE_BOTH_WAYS
#undef __WARPSCOPE_EACH_ROUNDING
#undef __WARPSCOPE_TO_INTEGER
#undef __WARPSCOPE_NARROW

template <class Integer, typename __warpscope::SmallInteger<Integer>::type>
__host__ __device__ inline __Scalar::operator Integer() const {
  typedef __warpscope::SmallInteger<Integer> Range;
  const int wide = __WARPSCOPE_NAMED(__, 2int_rz)(*this);
  return Integer(wide < Range::kLowest ? Range::kLowest : wide > Range::kHighest ? Range::kHighest : wide);
}
__WARPSCOPE_HOST_DEVICE signed char __WARPSCOPE_NAMED(__, 2char_rz)(__Scalar a) { return a; }
__WARPSCOPE_HOST_DEVICE unsigned char __WARPSCOPE_NAMED(__, 2uchar_rz)(__Scalar a) { return a; }

__host__ __device__ inline __Scalar::__Scalar(float value) : __Scalar(__WARPSCOPE_NAMED(__float2, )(value)) {}
__host__ __device__ inline __Scalar::__Scalar(double value) : __Scalar(__WARPSCOPE_NAMED(__double2, )(value)) {}
__host__ __device__ inline __Scalar::__Scalar(int value) : __Scalar(__WARPSCOPE_NAMED(__int2, _rn)(value)) {}
__host__ __device__ inline __Scalar::__Scalar(unsigned value) : __Scalar(__WARPSCOPE_NAMED(__uint2, _rn)(value)) {}
__host__ __device__ inline __Scalar::__Scalar(long long value) : __Scalar(__WARPSCOPE_NAMED(__ll2, _rn)(value)) {}
__host__ __device__ inline __Scalar::__Scalar(unsigned long long value)
    : __Scalar(__WARPSCOPE_NAMED(__ull2, _rn)(value)) {}
__host__ __device__ inline __Scalar::operator float() const { return __WARPSCOPE_NAMED(__, 2float)(*this); }

__WARPSCOPE_HOST_DEVICE __Pair __WARPSCOPE_NAMED(make_, 2)(__Scalar low, __Scalar high) { return {low, high}; }
__WARPSCOPE_HOST_DEVICE __Pair __WARPSCOPE_NAMED(__halves2, 2)(__Scalar low, __Scalar high) { return {low, high}; }
__WARPSCOPE_HOST_DEVICE __Pair __WARPSCOPE_NAMED(__floats2, 2_rn)(float low, float high) { return {low, high}; }
__WARPSCOPE_HOST_DEVICE __Pair __WARPSCOPE_NAMED(__float2, 2_rn)(float both) { return {both, both}; }
__WARPSCOPE_HOST_DEVICE __Pair __WARPSCOPE_NAMED(__float22, 2_rn)(float2 a) { return {a.x, a.y}; }
__WARPSCOPE_HOST_DEVICE float2 __WARPSCOPE_NAMED(__, 22float2)(__Pair a) { return {a.x, a.y}; }
__WARPSCOPE_HOST_DEVICE float __low2float(__Pair a) { return a.x; }
__WARPSCOPE_HOST_DEVICE float __high2float(__Pair a) { return a.y; }
__WARPSCOPE_HOST_DEVICE __Scalar __WARPSCOPE_NAMED(__low2, )(__Pair a) { return a.x; }
__WARPSCOPE_HOST_DEVICE __Scalar __WARPSCOPE_NAMED(__high2, )(__Pair a) { return a.y; }
__WARPSCOPE_HOST_DEVICE __Pair __WARPSCOPE_NAMED(__low2, 2)(__Pair a) { return {a.x, a.x}; }
__WARPSCOPE_HOST_DEVICE __Pair __WARPSCOPE_NAMED(__high2, 2)(__Pair a) { return {a.y, a.y}; }
__WARPSCOPE_HOST_DEVICE __Pair __WARPSCOPE_NAMED(__lows2, 2)(__Pair a, __Pair b) { return {a.x, b.x}; }
__WARPSCOPE_HOST_DEVICE __Pair __WARPSCOPE_NAMED(__highs2, 2)(__Pair a, __Pair b) { return {a.y, b.y}; }
__WARPSCOPE_HOST_DEVICE __Pair __lowhigh2highlow(__Pair a) { return {a.y, a.x}; }
