// Atomics, and what the lanes of a warp compute together. list.inc explains the macros.

// The row's own place in the output holds `a` when the atomic begins, and the row's result is what it then holds.
#define ATOMIC(name, T, ...) ROW(#name "(" #T ")", (name(holding<T>(out, a), __VA_ARGS__), *(T*)out))
#define SCOPES(name, T, ...) \
  ATOMIC(name, T, __VA_ARGS__) ATOMIC(name##_block, T, __VA_ARGS__) ATOMIC(name##_system, T, __VA_ARGS__)
#define OF_BOTH_SIGNS(name, T) SCOPES(name, T, (T)b) SCOPES(name, unsigned T, (unsigned T)b)
#define SHUFFLES(value, width)                                                            \
  EXACT(__shfl_sync(~0u, value, int(b), width)) EXACT(__shfl_up_sync(~0u, value, b & 31, width)) \
  EXACT(__shfl_down_sync(~0u, value, b & 31, width)) EXACT(__shfl_xor_sync(~0u, value, b & 31, width))
#define MATCHES(value) \
  EXACT(__match_any_sync(~0u, value)) EXACT(__match_all_sync(~0u, value, &n)) EXACT((__match_all_sync(~0u, value, &n), n))

GROUP(atomicsOfInts, Variable<Integer>, int, int)
OF_BOTH_SIGNS(atomicAdd, int) OF_BOTH_SIGNS(atomicSub, int) OF_BOTH_SIGNS(atomicExch, int)
OF_BOTH_SIGNS(atomicMin, int) OF_BOTH_SIGNS(atomicMax, int)
OF_BOTH_SIGNS(atomicAnd, int) OF_BOTH_SIGNS(atomicOr, int) OF_BOTH_SIGNS(atomicXor, int)
SCOPES(atomicInc, unsigned, unsigned(b)) SCOPES(atomicDec, unsigned, unsigned(b))
SCOPES(atomicCAS, int, b, 77) SCOPES(atomicCAS, unsigned, unsigned(b), 77u)
ATOMIC(atomicCAS, uint16_t, uint16_t(b), uint16_t(77))
END

GROUP(atomicsOfLongs, Variable<Integer>, long long, long long)
SCOPES(atomicAdd, Bits, Bits(b)) SCOPES(atomicExch, Bits, Bits(b)) SCOPES(atomicCAS, Bits, Bits(b), 77ull)
OF_BOTH_SIGNS(atomicMin, long long) OF_BOTH_SIGNS(atomicMax, long long)
OF_BOTH_SIGNS(atomicAnd, long long) OF_BOTH_SIGNS(atomicOr, long long) OF_BOTH_SIGNS(atomicXor, long long)
END

GROUP(atomicsOfFloats, Variable<float>, float, float)
SCOPES(atomicAdd, float, b) SCOPES(atomicExch, float, b)
END

GROUP(atomicsOfDoubles, Variable<double>, double, double)
SCOPES(atomicAdd, double, b)
END

GROUP(warpOfInts, Variable<Integer>, int, int)
SHUFFLES(a, 32) SHUFFLES(unsigned(a), 8) MATCHES(a) MATCHES(b >> 31) MATCHES(as<float>(a))
EXACT(__all_sync(~0u, b)) EXACT(__any_sync(~0u, b == 1)) EXACT(__uni_sync(~0u, b < 0)) EXACT(__ballot_sync(~0u, a))
EXACT(__reduce_add_sync(~0u, a)) EXACT(__reduce_min_sync(~0u, b)) EXACT(__reduce_max_sync(~0u, b))
EXACT(__reduce_add_sync(~0u, unsigned(a))) EXACT(__reduce_min_sync(~0u, unsigned(b)))
EXACT(__reduce_max_sync(~0u, unsigned(b))) EXACT(__reduce_and_sync(~0u, unsigned(b)))
EXACT(__reduce_or_sync(~0u, unsigned(b))) EXACT(__reduce_xor_sync(~0u, unsigned(a)))
END

GROUP(warpOfLongs, Variable<Integer>, long long, int)
SHUFFLES(a, 16) SHUFFLES(size_t(a), 2) MATCHES(a) MATCHES(as<double>(a))
END

GROUP(warpOfFloats, Variable<float>, float, int)
SHUFFLES(a, 4)
END

GROUP(warpOfDoubles, Variable<double>, double, int)
SHUFFLES(a, 32)
END

#undef SCOPES
#undef OF_BOTH_SIGNS
#undef MATCHES
