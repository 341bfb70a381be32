// What the lanes of a warp do together: votes, shuffles, matches and reductions.
#pragma once

#include "../host_defines.h"

__WARPSCOPE_DEVICE unsigned __activemask() { return __nvvm_activemask(); }

__WARPSCOPE_DEVICE int __all_sync(unsigned mask, int predicate) { return __nvvm_vote_all_sync(mask, predicate); }
__WARPSCOPE_DEVICE int __any_sync(unsigned mask, int predicate) { return __nvvm_vote_any_sync(mask, predicate); }
__WARPSCOPE_DEVICE int __uni_sync(unsigned mask, int predicate) { return __nvvm_vote_uni_sync(mask, predicate); }
__WARPSCOPE_DEVICE unsigned __ballot_sync(unsigned mask, int predicate) {
  return __nvvm_vote_ballot_sync(mask, predicate);
}

/// The form that a collective had before CUDA 9, in which the lanes that happen to be active take part.
#define __WARPSCOPE_WITHOUT_MASK(Result, name, parameters, ...)                                                 \
  __WARPSCOPE_REPLACEABLE __WARPSCOPE_REMOVED("use " #name "_sync") __WARPSCOPE_DEVICE Result name parameters { \
    return name##_sync(__activemask(), __VA_ARGS__);                                                            \
  }

__WARPSCOPE_WITHOUT_MASK(int, __all, (int predicate), predicate)
__WARPSCOPE_WITHOUT_MASK(int, __any, (int predicate), predicate)
__WARPSCOPE_WITHOUT_MASK(unsigned, __ballot, (int predicate), predicate)

// shfl.sync's last operand holds the lane bits that name a segment (bits 8-12) and the lane at which to clamp.
#define __WARPSCOPE_SHUFFLE_WORD(name, Value, Lane, builtin, clamp)                             \
  __WARPSCOPE_DEVICE Value name##_sync(unsigned mask, Value value, Lane lane, int width = 32) { \
    return builtin(mask, value, lane, (32 - width) << 8 | clamp);                               \
  }                                                                                             \
  __WARPSCOPE_WITHOUT_MASK(Value, name, (Value value, Lane lane, int width = 32), value, lane, width)

#define __WARPSCOPE_SHUFFLE_HALVES(name, Value, Lane)                                           \
  __WARPSCOPE_DEVICE Value name##_sync(unsigned mask, Value value, Lane lane, int width = 32) { \
    const unsigned long long bits = __builtin_bit_cast(unsigned long long, value);              \
    const unsigned long long low = name##_sync(mask, unsigned(bits), lane, width);              \
    const unsigned long long high = name##_sync(mask, unsigned(bits >> 32), lane, width);       \
    return __builtin_bit_cast(Value, high << 32 | low);                                         \
  }                                                                                             \
  __WARPSCOPE_WITHOUT_MASK(Value, name, (Value value, Lane lane, int width = 32), value, lane, width)

#define __WARPSCOPE_SHUFFLE(name, Lane, builtin, clamp)                \
  __WARPSCOPE_SHUFFLE_WORD(name, int, Lane, builtin##_i32, clamp)      \
  __WARPSCOPE_SHUFFLE_WORD(name, unsigned, Lane, builtin##_i32, clamp) \
  __WARPSCOPE_SHUFFLE_WORD(name, float, Lane, builtin##_f32, clamp)    \
  __WARPSCOPE_SHUFFLE_HALVES(name, long, Lane)                         \
  __WARPSCOPE_SHUFFLE_HALVES(name, unsigned long, Lane)                \
  __WARPSCOPE_SHUFFLE_HALVES(name, long long, Lane)                    \
  __WARPSCOPE_SHUFFLE_HALVES(name, unsigned long long, Lane)           \
  __WARPSCOPE_SHUFFLE_HALVES(name, double, Lane)

__WARPSCOPE_SHUFFLE(__shfl, int, __nvvm_shfl_sync_idx, 31)
__WARPSCOPE_SHUFFLE(__shfl_up, unsigned, __nvvm_shfl_sync_up, 0)
__WARPSCOPE_SHUFFLE(__shfl_down, unsigned, __nvvm_shfl_sync_down, 31)
__WARPSCOPE_SHUFFLE(__shfl_xor, int, __nvvm_shfl_sync_bfly, 31)

#define __WARPSCOPE_MATCH(Value, Bits, width)                                                  \
  __WARPSCOPE_DEVICE unsigned __match_any_sync(unsigned mask, Value value) {                   \
    return __nvvm_match_any_sync_i##width(mask, __builtin_bit_cast(Bits, value));              \
  }                                                                                            \
  __WARPSCOPE_DEVICE unsigned __match_all_sync(unsigned mask, Value value, int* allEqual) {    \
    return __nvvm_match_all_sync_i##width##p(mask, __builtin_bit_cast(Bits, value), allEqual); \
  }

__WARPSCOPE_MATCH(int, unsigned, 32)
__WARPSCOPE_MATCH(unsigned, unsigned, 32)
__WARPSCOPE_MATCH(float, unsigned, 32)
__WARPSCOPE_MATCH(long, long, 64)
__WARPSCOPE_MATCH(unsigned long, long, 64)
__WARPSCOPE_MATCH(long long, long, 64)
__WARPSCOPE_MATCH(unsigned long long, long, 64)
__WARPSCOPE_MATCH(double, long, 64)

// As assembly, so that the compiler refuses it for a card that lacks it.
#define __WARPSCOPE_REDUCE(name, Value, operation)                                               \
  __WARPSCOPE_DEVICE Value name(unsigned mask, Value value) {                                    \
    Value result;                                                                                \
    asm volatile("redux.sync." operation " %0, %1, %2;" : "=r"(result) : "r"(value), "r"(mask)); \
    return result;                                                                               \
  }

__WARPSCOPE_REDUCE(__reduce_add_sync, int, "add.s32")
__WARPSCOPE_REDUCE(__reduce_min_sync, int, "min.s32")
__WARPSCOPE_REDUCE(__reduce_max_sync, int, "max.s32")
__WARPSCOPE_REDUCE(__reduce_add_sync, unsigned, "add.u32")
__WARPSCOPE_REDUCE(__reduce_min_sync, unsigned, "min.u32")
__WARPSCOPE_REDUCE(__reduce_max_sync, unsigned, "max.u32")
__WARPSCOPE_REDUCE(__reduce_and_sync, unsigned, "and.b32")
__WARPSCOPE_REDUCE(__reduce_or_sync, unsigned, "or.b32")
__WARPSCOPE_REDUCE(__reduce_xor_sync, unsigned, "xor.b32")

#undef __WARPSCOPE_REDUCE
#undef __WARPSCOPE_MATCH
#undef __WARPSCOPE_SHUFFLE
#undef __WARPSCOPE_SHUFFLE_HALVES
#undef __WARPSCOPE_SHUFFLE_WORD
