// libclc picks each element with a switch, which takes seconds to compile and shows as divergence on the user's line.

#define SHUFFLES(T, Index, m, n)                                                      \
  BUILTIN T##n shuffle(T##m x, Index##n mask) {                                       \
    T##n result = 0;                                                                  \
    EACH_ELEMENT(n) result[i] = x[mask[i] % m];                                       \
    return result;                                                                    \
  }                                                                                   \
  BUILTIN T##n shuffle2(T##m x, T##m y, Index##n mask) {                              \
    return select(shuffle(x, mask), shuffle(y, mask), (mask & (Index)m) != (Index)0); \
  }

#define SHUFFLES_TO(T, Index, n) \
  SHUFFLES(T, Index, 2, n) SHUFFLES(T, Index, 4, n) SHUFFLES(T, Index, 8, n) SHUFFLES(T, Index, 16, n)
#define ALL_SHUFFLES(T, Index) \
  SHUFFLES_TO(T, Index, 2) SHUFFLES_TO(T, Index, 4) SHUFFLES_TO(T, Index, 8) SHUFFLES_TO(T, Index, 16)

ALL_SHUFFLES(char, uchar)
ALL_SHUFFLES(uchar, uchar)
ALL_SHUFFLES(short, ushort)
ALL_SHUFFLES(ushort, ushort)
ALL_SHUFFLES(int, uint)
ALL_SHUFFLES(uint, uint)
ALL_SHUFFLES(long, ulong)
ALL_SHUFFLES(ulong, ulong)
ALL_SHUFFLES(float, uint)
ALL_SHUFFLES(double, ulong)
