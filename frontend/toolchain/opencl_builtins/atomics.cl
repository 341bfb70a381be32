// The 64-bit atomics. libclc has the others.

#define ATOMIC(T, SPACE, name, operation) \
  BUILTIN T atom_##name(volatile SPACE T* at, T value) { return operation(at, value, __ATOMIC_RELAXED); }

#define ATOMICS(T, SPACE)                                                      \
  ATOMIC(T, SPACE, add, __atomic_fetch_add)                                    \
  ATOMIC(T, SPACE, sub, __atomic_fetch_sub)                                    \
  ATOMIC(T, SPACE, and, __atomic_fetch_and)                                    \
  ATOMIC(T, SPACE, or, __atomic_fetch_or)                                      \
  ATOMIC(T, SPACE, xor, __atomic_fetch_xor)                                    \
  ATOMIC(T, SPACE, min, __atomic_fetch_min)                                    \
  ATOMIC(T, SPACE, max, __atomic_fetch_max)                                    \
  ATOMIC(T, SPACE, xchg, __atomic_exchange_n)                                  \
  BUILTIN T atom_inc(volatile SPACE T* at) { return atom_add(at, (T)1); }      \
  BUILTIN T atom_dec(volatile SPACE T* at) { return atom_sub(at, (T)1); }      \
  BUILTIN T atom_cmpxchg(volatile SPACE T* at, T expected, T value) {          \
    return __sync_val_compare_and_swap(at, expected, value);                   \
  }

ATOMICS(long, global)
ATOMICS(long, local)
ATOMICS(ulong, global)
ATOMICS(ulong, local)
