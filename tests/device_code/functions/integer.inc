// Functions of integers. list.inc explains the macros.

#define PACKED(name, ...) EXACT(name##2(__VA_ARGS__)) EXACT(name##4(__VA_ARGS__))
#define OF_BOTH_SIGNS(name) PACKED(name##s, a, b) PACKED(name##u, a, b)
#define EXTREMES(before, after, ...) EXACT(before##min##after(__VA_ARGS__)) EXACT(before##max##after(__VA_ARGS__))
#define FIRST_OF(name, ...) EXACT(name(__VA_ARGS__, &p)) EXACT((name(__VA_ARGS__, &p), p))
#define FIRST_OF_PAIRS(name) EXACT(name(a, b, &p, &q)) EXACT((name(a, b, &p, &q), 2 * p + q))
#define DOT_PRODUCT(name, Left)                                        \
  EXACT(name(a, b, c)) EXACT(name(unsigned(a), unsigned(b), unsigned(c))) \
  EXACT(name(as<Left>(a), as<char4>(b), c)) EXACT(name(as<u##Left>(a), as<uchar4>(b), unsigned(c)))

GROUP(ofInt, Integer, int)
EXACT(__popc(a)) EXACT(__clz(a)) EXACT(__ffs(a)) EXACT(__brev(a)) EXACT(abs(a))
EXACT(__nv_bswap16(a)) EXACT(__nv_bswap32(a))
PACKED(__vabs, a) PACKED(__vabsss, a) PACKED(__vneg, a) PACKED(__vnegss, a)
END

GROUP(floatOfInt, float, int)
ROUNDINGS(__int2float, a) ROUNDINGS(__uint2float, a) EXACT(float(a)) EXACT(float(unsigned(a)))
EXACT(__int_as_float(a)) EXACT(__uint_as_float(a))
END

GROUP(doubleOfInts, double, int, int)
EXACT(__int2double_rn(a)) EXACT(__uint2double_rn(a)) EXACT(__hiloint2double(a, b))
END

GROUP(ofLong, Integer, long long)
EXACT(__popcll(a)) EXACT(__clzll(a)) EXACT(__ffsll(a)) EXACT(__brevll(a)) EXACT(__nv_bswap64(a))
EXACT(abs(a)) EXACT(abs(long(a))) EXACT(labs(a)) EXACT(llabs(a))
END

GROUP(floatOfLong, float, long long)
ROUNDINGS(__ll2float, a) ROUNDINGS(__ull2float, a) EXACT(float(a)) EXACT(float(Bits(a)))
END

GROUP(doubleOfLong, double, long long)
ROUNDINGS(__ll2double, a) ROUNDINGS(__ull2double, a) EXACT(double(a)) EXACT(double(Bits(a)))
EXACT(__longlong_as_double(a))
END

GROUP(ofTwoInts, Integer, int, int)
EXACT(__mul24(a, b)) EXACT(__umul24(a, b)) EXACT(__mulhi(a, b)) EXACT(__umulhi(a, b))
EXACT(__hadd(a, b)) EXACT(__rhadd(a, b)) EXACT(__uhadd(a, b)) EXACT(__urhadd(a, b))
EXTREMES(, , a, b) EXTREMES(, , unsigned(a), b) EXTREMES(, , a, unsigned(b)) EXTREMES(, , unsigned(a), unsigned(b))
EXTREMES(u, , a, b) EXTREMES(__vi, _s32_relu, a, b) EXTREMES(__vi, _s16x2_relu, a, b)
FIRST_OF(__vibmin_s32, a, b) FIRST_OF(__vibmax_s32, a, b) FIRST_OF(__vibmin_u32, a, b) FIRST_OF(__vibmax_u32, a, b)
FIRST_OF_PAIRS(__vibmin_s16x2) FIRST_OF_PAIRS(__vibmax_s16x2)
FIRST_OF_PAIRS(__vibmin_u16x2) FIRST_OF_PAIRS(__vibmax_u16x2)
END

GROUP(packedArithmetic, Integer, int, int)
PACKED(__vadd, a, b) PACKED(__vaddss, a, b) PACKED(__vaddus, a, b) PACKED(__vhaddu, a, b)
PACKED(__vsub, a, b) PACKED(__vsubss, a, b) PACKED(__vsubus, a, b)
OF_BOTH_SIGNS(__vabsdiff) OF_BOTH_SIGNS(__vavg) OF_BOTH_SIGNS(__vmax) OF_BOTH_SIGNS(__vmin) OF_BOTH_SIGNS(__vsad)
END

GROUP(packedComparisons, Integer, int, int)
PACKED(__vcmpeq, a, b) PACKED(__vcmpne, a, b) PACKED(__vseteq, a, b) PACKED(__vsetne, a, b)
OF_BOTH_SIGNS(__vcmpge) OF_BOTH_SIGNS(__vcmpgt) OF_BOTH_SIGNS(__vcmple) OF_BOTH_SIGNS(__vcmplt)
OF_BOTH_SIGNS(__vsetge) OF_BOTH_SIGNS(__vsetgt) OF_BOTH_SIGNS(__vsetle) OF_BOTH_SIGNS(__vsetlt)
END

GROUP(ofTwoLongs, Integer, long long, long long)
EXACT(__mul64hi(a, b)) EXACT(__umul64hi(a, b)) EXTREMES(ll, , a, b) EXTREMES(ull, , a, b)
EXTREMES(, , a, b) EXTREMES(, , Bits(a), b) EXTREMES(, , a, Bits(b)) EXTREMES(, , Bits(a), Bits(b))
EXTREMES(, , long(a), long(b)) EXTREMES(, , size_t(a), long(b)) EXTREMES(, , long(a), size_t(b))
EXTREMES(, , size_t(a), size_t(b))
END

GROUP(ofThreeInts, Integer, int, int, int)
EXACT(__byte_perm(a, b, c)) EXACT(__sad(a, b, c)) EXACT(__usad(a, b, c)) EXACT(__fns(a, b & 31, c % 8))
EXACT(__funnelshift_l(a, b, c)) EXACT(__funnelshift_lc(a, b, c))
EXACT(__funnelshift_r(a, b, c)) EXACT(__funnelshift_rc(a, b, c))
DOT_PRODUCT(__dp4a, char4) DOT_PRODUCT(__dp2a_lo, short2) DOT_PRODUCT(__dp2a_hi, short2)
EXTREMES(__vi, 3_s32, a, b, c) EXTREMES(__vi, 3_u32, a, b, c) EXTREMES(__vi, 3_s32_relu, a, b, c)
EXTREMES(__vi, 3_s16x2, a, b, c) EXTREMES(__vi, 3_u16x2, a, b, c) EXTREMES(__vi, 3_s16x2_relu, a, b, c)
EXTREMES(__viadd, _s32, a, b, c) EXTREMES(__viadd, _u32, a, b, c) EXTREMES(__viadd, _s32_relu, a, b, c)
EXTREMES(__viadd, _s16x2, a, b, c) EXTREMES(__viadd, _u16x2, a, b, c) EXTREMES(__viadd, _s16x2_relu, a, b, c)
END

#undef PACKED
#undef OF_BOTH_SIGNS
#undef EXTREMES
#undef FIRST_OF
#undef FIRST_OF_PAIRS
#undef DOT_PRODUCT
