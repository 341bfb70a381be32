// The __nv_atomic functions, which take a memory order and a scope.
#pragma once

#include "../host_defines.h"

enum {
  __NV_ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST
};
enum {
  __NV_THREAD_SCOPE_THREAD,
  __NV_THREAD_SCOPE_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM
};

// Once a call is inlined, its order and scope are constants, and one instruction is left.
#define __WARPSCOPE_IN_SCOPE(before, after, ...)                                                      \
  switch (scope) {                                                                                    \
    case __NV_THREAD_SCOPE_SYSTEM: asm volatile(before ".sys" after : __VA_ARGS__ : "memory"); break; \
    case __NV_THREAD_SCOPE_DEVICE: asm volatile(before ".gpu" after : __VA_ARGS__ : "memory"); break; \
    case __NV_THREAD_SCOPE_CLUSTER:                                                                   \
      asm volatile("/* any card */ " before ".cluster" after : __VA_ARGS__ : "memory");               \
      break;                                                                                          \
    default: asm volatile(before ".cta" after : __VA_ARGS__ : "memory");                              \
  }
#define __WARPSCOPE_IN_ORDER(mnemonic, acquire, release, both, ...)         \
  if (order == __NV_ATOMIC_SEQ_CST) __nv_atomic_thread_fence(order, scope); \
  if (order == __NV_ATOMIC_RELAXED) {                                       \
    __WARPSCOPE_IN_SCOPE(mnemonic ".relaxed", __VA_ARGS__)                  \
  } else if (order <= __NV_ATOMIC_ACQUIRE) {                                \
    __WARPSCOPE_IN_SCOPE(mnemonic acquire, __VA_ARGS__)                     \
  } else if (order == __NV_ATOMIC_RELEASE) {                                \
    __WARPSCOPE_IN_SCOPE(mnemonic release, __VA_ARGS__)                     \
  } else {                                                                  \
    __WARPSCOPE_IN_SCOPE(mnemonic both, __VA_ARGS__)                        \
  }
#define __WARPSCOPE_ORDERED int order, int scope = __NV_THREAD_SCOPE_SYSTEM

__WARPSCOPE_DEVICE void __nv_atomic_thread_fence(__WARPSCOPE_ORDERED) {
  if (order == __NV_ATOMIC_SEQ_CST) {
    __WARPSCOPE_IN_SCOPE("fence.sc", ";", :)
  } else if (order != __NV_ATOMIC_RELAXED) {
    __WARPSCOPE_IN_SCOPE("fence.acq_rel", ";", :)
  }
}

namespace __warpscope {

/// A value's bits in a register. The 8- and 16-bit ones use the lower part of theirs.
template <class Value>
union AtomicBits {
  static_assert(sizeof(Value) <= 8, "warpscope has atomic accesses of up to 8 bytes");
  unsigned long long wide;
  unsigned narrow;
  Value value;
};

template <class Value>
struct Unqualified {
  typedef Value type;
};
template <class Value>
struct Unqualified<const Value> : Unqualified<Value> {};
template <class Value>
struct Unqualified<volatile Value> : Unqualified<Value> {};

}  // namespace __warpscope

#define __WARPSCOPE_VALUE typename __warpscope::Unqualified<Value>::type
#define __WARPSCOPE_BY_SIZE(ACCESS) \
  if (sizeof(Value) == 1) {         \
    ACCESS(".b8", "r", narrow)      \
  }                                 \
  if (sizeof(Value) == 2) {         \
    ACCESS(".b16", "r", narrow)     \
  }                                 \
  if (sizeof(Value) == 4) {         \
    ACCESS(".b32", "r", narrow)     \
  }                                 \
  if (sizeof(Value) == 8) {         \
    ACCESS(".b64", "l", wide)       \
  }

template <class Value>
__WARPSCOPE_DEVICE __WARPSCOPE_VALUE __nv_atomic_load_n(Value* address, __WARPSCOPE_ORDERED) {
  __warpscope::AtomicBits<__WARPSCOPE_VALUE> bits = {};
#define __WARPSCOPE_ACCESS(type, kind, part) \
  __WARPSCOPE_IN_ORDER("ld", ".acquire", ".acquire", ".acquire", type " %0, [%1];", "=" kind(bits.part) : "l"(address))
  __WARPSCOPE_BY_SIZE(__WARPSCOPE_ACCESS)
#undef __WARPSCOPE_ACCESS
  return bits.value;
}

template <class Value>
__WARPSCOPE_DEVICE void __nv_atomic_store_n(Value* address, __WARPSCOPE_VALUE value, __WARPSCOPE_ORDERED) {
  __warpscope::AtomicBits<__WARPSCOPE_VALUE> bits = {};
  bits.value = value;
#define __WARPSCOPE_ACCESS(type, kind, part) \
  __WARPSCOPE_IN_ORDER("st", ".release", ".release", ".release", type " [%0], %1;", : "l"(address), kind(bits.part))
  __WARPSCOPE_BY_SIZE(__WARPSCOPE_ACCESS)
#undef __WARPSCOPE_ACCESS
}

// An update, for values of 4 and 8 bytes that pass `test`. `expected` is an operand only of a compare-and-swap.
#define __WARPSCOPE_UPDATE(test, of32, of64, sources)                                                \
  if (test && sizeof(Value) == 4) {                                                                  \
    __WARPSCOPE_IN_ORDER("atom", ".acquire", ".release", ".acq_rel", of32 " %0, [%1], " sources ";", \
                         "=r"(old.narrow) : "l"(address), "r"(operand.narrow), "r"(expected.narrow)) \
  } else if (test) {                                                                                 \
    __WARPSCOPE_IN_ORDER("atom", ".acquire", ".release", ".acq_rel", of64 " %0, [%1], " sources ";", \
                         "=l"(old.wide) : "l"(address), "l"(operand.wide), "l"(expected.wide))       \
  }
#define __WARPSCOPE_OPERANDS                                                                 \
  static_assert(sizeof(Value) >= 4, "warpscope has this atomic function for 4 and 8 bytes"); \
  __warpscope::AtomicBits<__WARPSCOPE_VALUE> old = {}, operand = {}, expected = {};          \
  operand.value = value
#define __WARPSCOPE_FETCH(name, ...)                                                               \
  template <class Value>                                                                           \
  __WARPSCOPE_DEVICE __WARPSCOPE_VALUE __nv_atomic_##name(Value* address, __WARPSCOPE_VALUE value, \
                                                          __WARPSCOPE_ORDERED) {                   \
    __WARPSCOPE_OPERANDS;                                                                          \
    __VA_ARGS__                                                                                    \
    return old.value;                                                                              \
  }

__WARPSCOPE_FETCH(exchange_n, __WARPSCOPE_UPDATE(true, ".exch.b32", ".exch.b64", "%2"))
__WARPSCOPE_FETCH(fetch_and, __WARPSCOPE_UPDATE(true, ".and.b32", ".and.b64", "%2"))
__WARPSCOPE_FETCH(fetch_or, __WARPSCOPE_UPDATE(true, ".or.b32", ".or.b64", "%2"))
__WARPSCOPE_FETCH(fetch_xor, __WARPSCOPE_UPDATE(true, ".xor.b32", ".xor.b64", "%2"))
__WARPSCOPE_FETCH(fetch_add, __WARPSCOPE_UPDATE(__is_integral(Value), ".add.u32", ".add.u64", "%2")
                                 __WARPSCOPE_UPDATE(!__is_integral(Value), ".add.f32", ".add.f64", "%2"))

template <class Value>
__WARPSCOPE_DEVICE bool __nv_atomic_compare_exchange_n(Value* address, __WARPSCOPE_VALUE* wanted,
                                                       __WARPSCOPE_VALUE value, bool /*isWeak*/, int onSuccess,
                                                       int onFailure, int scope = __NV_THREAD_SCOPE_SYSTEM) {
  const bool needsBoth = onSuccess == __NV_ATOMIC_RELEASE && onFailure != __NV_ATOMIC_RELAXED && onFailure < onSuccess;
  const int order = needsBoth ? int(__NV_ATOMIC_ACQ_REL) : onSuccess > onFailure ? onSuccess : onFailure;
  __WARPSCOPE_OPERANDS;
  expected.value = *wanted;
  __WARPSCOPE_UPDATE(true, ".cas.b32", ".cas.b64", "%3, %2")
  if (sizeof(Value) == 4 ? old.narrow == expected.narrow : old.wide == expected.wide) return true;
  *wanted = old.value;
  return false;
}

#define __WARPSCOPE_EXTREME(name)                                                                                \
  __WARPSCOPE_FETCH(fetch_##name, static_assert(__is_integral(Value), "there is no atomic " #name " of floats"); \
                    __WARPSCOPE_UPDATE(__is_signed(Value), "." #name ".s32", "." #name ".s64", "%2")             \
                        __WARPSCOPE_UPDATE(!__is_signed(Value), "." #name ".u32", "." #name ".u64", "%2"))
__WARPSCOPE_EXTREME(min)
__WARPSCOPE_EXTREME(max)

template <class Value>
__WARPSCOPE_DEVICE __WARPSCOPE_VALUE __nv_atomic_fetch_sub(Value* address, __WARPSCOPE_VALUE value,
                                                           __WARPSCOPE_ORDERED) {
  return __nv_atomic_fetch_add(address, -value, order, scope);
}

#define __WARPSCOPE_WITHOUT_RESULT(name)                                                                     \
  template <class Value>                                                                                     \
  __WARPSCOPE_DEVICE void __nv_atomic_##name(Value* address, __WARPSCOPE_VALUE value, __WARPSCOPE_ORDERED) { \
    __nv_atomic_fetch_##name(address, value, order, scope);                                                  \
  }
__WARPSCOPE_WITHOUT_RESULT(add)
__WARPSCOPE_WITHOUT_RESULT(sub)
__WARPSCOPE_WITHOUT_RESULT(and)
__WARPSCOPE_WITHOUT_RESULT(or)
__WARPSCOPE_WITHOUT_RESULT(xor)
__WARPSCOPE_WITHOUT_RESULT(min)
__WARPSCOPE_WITHOUT_RESULT(max)

// These four pass their values through pointers.
template <class Value>
__WARPSCOPE_DEVICE void __nv_atomic_load(Value* address, __WARPSCOPE_VALUE* result, __WARPSCOPE_ORDERED) {
  *result = __nv_atomic_load_n(address, order, scope);
}
template <class Value>
__WARPSCOPE_DEVICE void __nv_atomic_store(Value* address, const __WARPSCOPE_VALUE* value, __WARPSCOPE_ORDERED) {
  __nv_atomic_store_n(address, *value, order, scope);
}
template <class Value>
__WARPSCOPE_DEVICE void __nv_atomic_exchange(Value* address, const __WARPSCOPE_VALUE* value, __WARPSCOPE_VALUE* result,
                                             __WARPSCOPE_ORDERED) {
  *result = __nv_atomic_exchange_n(address, *value, order, scope);
}
template <class Value>
__WARPSCOPE_DEVICE bool __nv_atomic_compare_exchange(Value* address, __WARPSCOPE_VALUE* wanted,
                                                     const __WARPSCOPE_VALUE* value, bool isWeak, int onSuccess,
                                                     int onFailure, int scope = __NV_THREAD_SCOPE_SYSTEM) {
  return __nv_atomic_compare_exchange_n(address, wanted, *value, isWeak, onSuccess, onFailure, scope);
}

#undef __WARPSCOPE_WITHOUT_RESULT
#undef __WARPSCOPE_EXTREME
#undef __WARPSCOPE_FETCH
#undef __WARPSCOPE_OPERANDS
#undef __WARPSCOPE_UPDATE
#undef __WARPSCOPE_BY_SIZE
#undef __WARPSCOPE_VALUE
#undef __WARPSCOPE_ORDERED
#undef __WARPSCOPE_IN_ORDER
#undef __WARPSCOPE_IN_SCOPE
