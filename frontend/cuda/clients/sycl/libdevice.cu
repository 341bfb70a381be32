// AdaptiveCpp links each kernel with the toolkit's library of device functions. This one has those that are a few
// instructions. The others stay calls, which the simulator answers.

#include <cuda_runtime.h>

#define DEFINE(Result, name, parameters, result) \
  extern "C" __device__ Result __nv_##name parameters { return result; }
#define IN_BOTH_PRECISIONS(name, Define) Define(float, name##f) Define(double, name)

#define OF_ONE(Real, name) DEFINE(Real, name, (Real x), name(x))
IN_BOTH_PRECISIONS(ceil, OF_ONE)
IN_BOTH_PRECISIONS(fabs, OF_ONE)
IN_BOTH_PRECISIONS(floor, OF_ONE)
IN_BOTH_PRECISIONS(rint, OF_ONE)
IN_BOTH_PRECISIONS(round, OF_ONE)
IN_BOTH_PRECISIONS(rsqrt, OF_ONE)
IN_BOTH_PRECISIONS(sqrt, OF_ONE)
IN_BOTH_PRECISIONS(trunc, OF_ONE)

#define OF_TWO(Real, name) DEFINE(Real, name, (Real x, Real y), name(x, y))
IN_BOTH_PRECISIONS(copysign, OF_TWO)
IN_BOTH_PRECISIONS(fdim, OF_TWO)
IN_BOTH_PRECISIONS(fmax, OF_TWO)
IN_BOTH_PRECISIONS(fmin, OF_TWO)

#define OF_THREE(Real, name) DEFINE(Real, name, (Real x, Real y, Real z), name(x, y, z))
IN_BOTH_PRECISIONS(fma, OF_THREE)

#define FAST(name) DEFINE(float, fast_##name, (float x), __##name(x))
FAST(exp10f)
FAST(expf)
FAST(log10f)
FAST(log2f)
FAST(logf)
FAST(tanf)
DEFINE(float, fast_fdividef, (float x, float y), __fdividef(x, y))
DEFINE(float, fast_powf, (float x, float y), __powf(x, y))

DEFINE(float, frexpf, (float x, int* exponent), frexpf(x, exponent))
DEFINE(double, frexp, (double x, int* exponent), frexp(x, exponent))
DEFINE(float, ldexpf, (float x, int exponent), ldexpf(x, exponent))
DEFINE(double, ldexp, (double x, int exponent), ldexp(x, exponent))
DEFINE(float, modff, (float x, float* whole), modff(x, whole))
DEFINE(double, modf, (double x, double* whole), modf(x, whole))
DEFINE(float, powif, (float x, int power), powf(x, power))
DEFINE(double, powi, (double x, int power), pow(x, static_cast<double>(power)))
DEFINE(int, finitef, (float x), isfinite(x))
DEFINE(int, isfinited, (double x), isfinite(x))
DEFINE(int, isinff, (float x), isinf(x))
DEFINE(int, isinfd, (double x), isinf(x))
DEFINE(int, isnanf, (float x), isnan(x))
DEFINE(int, isnand, (double x), isnan(x))
DEFINE(int, signbitf, (float x), signbit(x))
DEFINE(int, signbitd, (double x), signbit(x))

DEFINE(int, clz, (int x), __clz(x))
DEFINE(int, clzll, (long long x), __clzll(x))
DEFINE(int, popc, (int x), __popc(x))
DEFINE(int, popcll, (long long x), __popcll(x))
DEFINE(int, mul24, (int x, int y), __mul24(x, y))
DEFINE(unsigned, umul24, (unsigned x, unsigned y), __umul24(x, y))
DEFINE(int, float_as_int, (float x), __float_as_int(x))
DEFINE(float, int_as_float, (int x), __int_as_float(x))
DEFINE(long long, double_as_longlong, (double x), __double_as_longlong(x))
DEFINE(double, longlong_as_double, (long long x), __longlong_as_double(x))
