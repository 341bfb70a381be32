// Arithmetic and comparisons on a 16-bit floating-point type and its pair. narrow_float.inc explains the macros.

// The host computes in a wider type, which is exact or as good as exact before the one rounding to 16 bits.
#define __WARPSCOPE_BINARY(scalarName, pairName, opcode, onHost)                                                \
  __WARPSCOPE_HOST_DEVICE __Scalar scalarName(__Scalar a, __Scalar b) {                                         \
    __WARPSCOPE_PTX_OR(__Scalar, onHost, opcode "." __WARPSCOPE_PTX_TYPE " %0, %1, %2;", "=h", "h"(a), "h"(b)); \
  }                                                                                                             \
  __WARPSCOPE_HOST_DEVICE __Pair pairName(__Pair a, __Pair b) {                                                 \
    __WARPSCOPE_PTX_OR(__Pair, __Pair(scalarName(a.x, b.x), scalarName(a.y, b.y)),                              \
                       opcode "." __WARPSCOPE_PTX_TYPE "x2 %0, %1, %2;", "=r", "r"(a), "r"(b));                 \
  }

__WARPSCOPE_HOST_DEVICE bool __hisnan(__Scalar a) { return (a.__x & 0x7fff) > __Format::kInfinity; }
__WARPSCOPE_HOST_DEVICE __Pair __hisnan2(__Pair a) { return {int(__hisnan(a.x)), int(__hisnan(a.y))}; }
__WARPSCOPE_HOST_DEVICE int __hisinf(__Scalar a) {
  return (a.__x & 0x7fff) != __Format::kInfinity ? 0 : a.__x >> 15 ? -1 : 1;
}

// Equal values differ at most in the sign of zero, and the card orders -0 below +0.
__WARPSCOPE_BINARY(__hmin, __hmin2, "min", float(a) == float(b) ? (a.__x > b.__x ? a : b) : __Scalar(fminf(a, b)))
__WARPSCOPE_BINARY(__hmax, __hmax2, "max", float(a) == float(b) ? (a.__x < b.__x ? a : b) : __Scalar(fmaxf(a, b)))
__WARPSCOPE_BINARY(__hmin_nan, __hmin2_nan, "min.NaN", __hisnan(a) || __hisnan(b) ? __Scalar(NAN) : __hmin(a, b))
__WARPSCOPE_BINARY(__hmax_nan, __hmax2_nan, "max.NaN", __hisnan(a) || __hisnan(b) ? __Scalar(NAN) : __hmax(a, b))

namespace __warpscope {
__WARPSCOPE_HOST_DEVICE __Scalar saturate(__Scalar a) { return __hmin(__hmax(a, __Scalar(0)), __Scalar(1)); }
__WARPSCOPE_HOST_DEVICE __Pair saturate(__Pair a) { return __hmin2(__hmax2(a, __Pair(0, 0)), __Pair(1, 1)); }
}  // namespace __warpscope

// A sum and a product that state no rounding may be fused, as ptxas would fuse them. The compiler's plugin does that.
#ifdef __WARPSCOPE_NO_FMAD
#define __WARPSCOPE_PLAIN(opcode) opcode ".rn"
#else
#define __WARPSCOPE_PLAIN(opcode) opcode
#endif
#define __WARPSCOPE_ARITHMETIC(name, operation)                                                        \
  __WARPSCOPE_BINARY(__h##name, __h##name##2, __WARPSCOPE_PLAIN(#name), double(a) operation double(b)) \
  __WARPSCOPE_BINARY(__h##name##_rn, __h##name##2_rn, #name ".rn", double(a) operation double(b))      \
  __WARPSCOPE_HOST_DEVICE __Scalar __h##name##_sat(__Scalar a, __Scalar b) {                           \
    return __warpscope::saturate(__h##name(a, b));                                                     \
  }                                                                                                    \
  __WARPSCOPE_HOST_DEVICE __Pair __h##name##2_sat(__Pair a, __Pair b) {                                \
    return __warpscope::saturate(__h##name##2(a, b));                                                  \
  }

__WARPSCOPE_ARITHMETIC(add, +)
__WARPSCOPE_ARITHMETIC(sub, -)
__WARPSCOPE_ARITHMETIC(mul, *)

// A bfloat16 keeps its subnormal numbers under -ftz=true, so no plain operation on floats may touch it on the device.
__WARPSCOPE_HOST_DEVICE __Scalar __hdiv(__Scalar a, __Scalar b) {
#ifdef __CUDA_ARCH__
  return __nvvm_div_rn_f(a, b);
#else
  return float(a) / float(b);
#endif
}
__WARPSCOPE_HOST_DEVICE __Pair __h2div(__Pair a, __Pair b) { return {__hdiv(a.x, b.x), __hdiv(a.y, b.y)}; }

#define __WARPSCOPE_UNARY(name, onHost)                                                                             \
  __WARPSCOPE_HOST_DEVICE __Scalar __h##name(__Scalar a) {                                                          \
    __WARPSCOPE_PTX_OR(__Scalar, onHost, #name "." __WARPSCOPE_PTX_TYPE " %0, %1;", "=h", "h"(a));                  \
  }                                                                                                                 \
  __WARPSCOPE_HOST_DEVICE __Pair __h##name##2(__Pair a) {                                                           \
    __WARPSCOPE_PTX_OR(__Pair, __Pair(__h##name(a.x), __h##name(a.y)), #name "." __WARPSCOPE_PTX_TYPE "x2 %0, %1;", \
                       "=r", "r"(a));                                                                               \
  }

__WARPSCOPE_UNARY(neg, -float(a))
__WARPSCOPE_UNARY(abs, fabsf(a))

#define __WARPSCOPE_COMPARISON(name, holds)                                                                         \
  namespace __warpscope {                                                                                           \
  __WARPSCOPE_HOST_DEVICE unsigned compare_##name(__Scalar left, __Scalar right) {                                  \
    __attribute__((__unused__)) const float a = left, b = right;                                                    \
    __WARPSCOPE_PTX_OR(unsigned, holds, "set." #name ".u32." __WARPSCOPE_PTX_TYPE " %0, %1, %2;", "=r", "h"(left),  \
                       "h"(right));                                                                                 \
  }                                                                                                                 \
  }                                                                                                                 \
  __WARPSCOPE_HOST_DEVICE bool __h##name(__Scalar a, __Scalar b) { return __warpscope::compare_##name(a, b) != 0; } \
  __WARPSCOPE_HOST_DEVICE bool __hb##name##2(__Pair a, __Pair b) {                                                  \
    return __h##name(a.x, b.x) & int(__h##name(a.y, b.y));                                                          \
  }                                                                                                                 \
  __WARPSCOPE_HOST_DEVICE __Pair __h##name##2(__Pair a, __Pair b) {                                                 \
    return {int(__h##name(a.x, b.x)), int(__h##name(a.y, b.y))};                                                    \
  }                                                                                                                 \
  __WARPSCOPE_HOST_DEVICE unsigned __h##name##2_mask(__Pair a, __Pair b) {                                          \
    return __h##name(a.x, b.x) * 0xffffu | __h##name(a.y, b.y) * 0xffff0000u;                                       \
  }
/// The form that ends in "u" also holds when either side is NaN.
#define __WARPSCOPE_COMPARISONS(name, holds) \
  __WARPSCOPE_COMPARISON(name, holds)        \
  __WARPSCOPE_COMPARISON(name##u, __builtin_isunordered(a, b) || (holds))

__WARPSCOPE_COMPARISONS(eq, a == b)
__WARPSCOPE_COMPARISONS(ne, __builtin_islessgreater(a, b))
__WARPSCOPE_COMPARISONS(lt, a < b)
__WARPSCOPE_COMPARISONS(le, a <= b)
__WARPSCOPE_COMPARISONS(gt, a > b)
__WARPSCOPE_COMPARISONS(ge, a >= b)

#define __WARPSCOPE_OPERATOR(Type, symbol, function)                                                    \
  __WARPSCOPE_HOST_DEVICE Type operator symbol(const Type& a, const Type& b) { return function(a, b); } \
  __WARPSCOPE_HOST_DEVICE Type& operator symbol##=(Type & a, const Type & b) { return a = function(a, b); }
#define __WARPSCOPE_STEP(Type, symbol, function, one)                                      \
  __WARPSCOPE_HOST_DEVICE Type& operator symbol(Type & a) { return a = function(a, one); } \
  __WARPSCOPE_HOST_DEVICE Type operator symbol(Type& a, int) {                             \
    const Type before = a;                                                                 \
    a = function(a, one);                                                                  \
    return before;                                                                         \
  }
#define __WARPSCOPE_RELATION(Type, symbol, function) \
  __WARPSCOPE_HOST_DEVICE bool operator symbol(const Type& a, const Type& b) { return function(a, b); }
#define __WARPSCOPE_OPERATORS(Type, two, compare, divide, one)        \
  __WARPSCOPE_OPERATOR(Type, +, __hadd##two)                          \
  __WARPSCOPE_OPERATOR(Type, -, __hsub##two)                          \
  __WARPSCOPE_OPERATOR(Type, *, __hmul##two)                          \
  __WARPSCOPE_OPERATOR(Type, /, divide)                               \
  __WARPSCOPE_STEP(Type, ++, __hadd##two, one)                        \
  __WARPSCOPE_STEP(Type, --, __hsub##two, one)                        \
  __WARPSCOPE_RELATION(Type, ==, compare##eq##two)                    \
  __WARPSCOPE_RELATION(Type, !=, compare##neu##two)                   \
  __WARPSCOPE_RELATION(Type, <, compare##lt##two)                     \
  __WARPSCOPE_RELATION(Type, <=, compare##le##two)                    \
  __WARPSCOPE_RELATION(Type, >, compare##gt##two)                     \
  __WARPSCOPE_RELATION(Type, >=, compare##ge##two)                    \
  __WARPSCOPE_HOST_DEVICE Type operator+(const Type& a) { return a; } \
  __WARPSCOPE_HOST_DEVICE Type operator-(const Type& a) { return __hneg##two(a); }

#ifdef __WARPSCOPE_SCALAR_OPERATORS
__WARPSCOPE_OPERATORS(__Scalar, , __h, __hdiv, __Scalar(1))
#endif
#ifdef __WARPSCOPE_PAIR_OPERATORS
__WARPSCOPE_OPERATORS(__Pair, 2, __hb, __h2div, __Pair(1, 1))
#endif

#undef __WARPSCOPE_OPERATORS
#undef __WARPSCOPE_RELATION
#undef __WARPSCOPE_STEP
#undef __WARPSCOPE_OPERATOR
#undef __WARPSCOPE_COMPARISONS
#undef __WARPSCOPE_COMPARISON
#undef __WARPSCOPE_UNARY
#undef __WARPSCOPE_ARITHMETIC
#undef __WARPSCOPE_PLAIN
#undef __WARPSCOPE_BINARY
