// What only the device can do with a 16-bit floating-point type. narrow_float.inc explains the macros.

#define __WARPSCOPE_FMA(Type, name, modifier, ptxType, constraint) \
  __WARPSCOPE_DEVICE Type name(Type a, Type b, Type c) {           \
    Type result;                                                   \
    asm("fma.rn." modifier ptxType " %0, %1, %2, %3;"              \
        : "=" constraint(result)                                   \
        : constraint(a), constraint(b), constraint(c));            \
    return result;                                                 \
  }
#define __WARPSCOPE_SHUFFLE(Type, Bits, name, Lane)                                                               \
  __WARPSCOPE_DEVICE Type name##_sync(unsigned mask, Type value, Lane lane, int width = 32) {                     \
    return __builtin_bit_cast(Type,                                                                               \
                              (Bits)(name##_sync(mask, unsigned(__builtin_bit_cast(Bits, value)), lane, width))); \
  }                                                                                                               \
  __WARPSCOPE_WITHOUT_MASK(Type, name, (Type value, Lane lane, int width = 32), value, lane, width)

#define __WARPSCOPE_ON_DEVICE(Type, Bits, two, ptxType, constraint)                      \
  __WARPSCOPE_FMA(Type, __hfma##two, "", ptxType, constraint)                            \
  __WARPSCOPE_FMA(Type, __hfma##two##_relu, "relu.", ptxType, constraint)                \
  __WARPSCOPE_DEVICE Type __hfma##two##_sat(Type a, Type b, Type c) {                    \
    return __warpscope::saturate(__hfma##two(a, b, c));                                  \
  }                                                                                      \
  __WARPSCOPE_SHUFFLE(Type, Bits, __shfl, int)                                           \
  __WARPSCOPE_SHUFFLE(Type, Bits, __shfl_up, unsigned)                                   \
  __WARPSCOPE_SHUFFLE(Type, Bits, __shfl_down, unsigned)                                 \
  __WARPSCOPE_SHUFFLE(Type, Bits, __shfl_xor, int)                                       \
  __WARPSCOPE_REPLACEABLE __WARPSCOPE_DEVICE Type atomicAdd(Type* address, Type value) { \
    Type old;                                                                            \
    asm volatile("/* any card */ atom.add.noftz." ptxType " %0, [%1], %2;"                              \
                 : "=" constraint(old)                                                   \
                 : "l"(address), constraint(value)                                       \
                 : "memory");                                                            \
    return old;                                                                          \
  }

__WARPSCOPE_ON_DEVICE(__Scalar, unsigned short, , __WARPSCOPE_PTX_TYPE, "h")
__WARPSCOPE_ON_DEVICE(__Pair, unsigned, 2, __WARPSCOPE_PTX_TYPE "x2", "r")

/// a * b + c, where each pair is a complex number.
__WARPSCOPE_DEVICE __Pair __hcmadd(__Pair a, __Pair b, __Pair c) {
  return {__hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)), __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))};
}

// These name builtins and the simulator's library, so that -ftz=true leaves a bfloat16's subnormal numbers alone.
#define __WARPSCOPE_PAIRED(name) \
  __WARPSCOPE_DEVICE __Pair h2##name(__Pair a) { return {h##name(a.x), h##name(a.y)}; }
#define __WARPSCOPE_THROUGH_FLOAT(name, function)                                \
  __WARPSCOPE_DEVICE __Scalar h##name(__Scalar a) { return function(float(a)); } \
  __WARPSCOPE_PAIRED(name)
/// --use_fast_math approximates a bfloat16's sine and cosine, and not a half's.
#define __WARPSCOPE_CIRCULAR(name)                                         \
  __WARPSCOPE_DEVICE __Scalar h##name(__Scalar a) {                        \
    return __Format::kInfinity == 0x7c00 ? __nv_##name##f(a) : name##f(a); \
  }                                                                        \
  __WARPSCOPE_PAIRED(name)

__WARPSCOPE_THROUGH_FLOAT(ceil, __nvvm_ceil_f)
__WARPSCOPE_THROUGH_FLOAT(exp, __nv_expf)
__WARPSCOPE_THROUGH_FLOAT(exp10, __nv_exp10f)
__WARPSCOPE_THROUGH_FLOAT(exp2, __nvvm_ex2_approx_f)
__WARPSCOPE_THROUGH_FLOAT(floor, __nvvm_floor_f)
__WARPSCOPE_THROUGH_FLOAT(log, __nv_logf)
__WARPSCOPE_THROUGH_FLOAT(log10, __nv_log10f)
__WARPSCOPE_THROUGH_FLOAT(log2, __nvvm_lg2_approx_f)
__WARPSCOPE_THROUGH_FLOAT(rcp, __nvvm_rcp_rn_f)
__WARPSCOPE_THROUGH_FLOAT(rint, rintf)
__WARPSCOPE_THROUGH_FLOAT(rsqrt, __nvvm_rsqrt_approx_f)
__WARPSCOPE_THROUGH_FLOAT(sqrt, __nvvm_sqrt_rn_f)
__WARPSCOPE_THROUGH_FLOAT(tanh, __nv_tanhf)
__WARPSCOPE_THROUGH_FLOAT(tanh_approx, __tanhf)
__WARPSCOPE_THROUGH_FLOAT(trunc, truncf)
__WARPSCOPE_CIRCULAR(cos)
__WARPSCOPE_CIRCULAR(sin)

#undef __WARPSCOPE_CIRCULAR
#undef __WARPSCOPE_PAIRED
#undef __WARPSCOPE_THROUGH_FLOAT
#undef __WARPSCOPE_ON_DEVICE
#undef __WARPSCOPE_SHUFFLE
#undef __WARPSCOPE_FMA
