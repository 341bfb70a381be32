// Complex numbers as float2 and double2. Valid as C.
#ifndef CU_COMPLEX_H_
#define CU_COMPLEX_H_

#include <math.h>

#include "vector_functions.h"

typedef float2 cuFloatComplex;
typedef double2 cuDoubleComplex;
typedef cuFloatComplex cuComplex;

#define __WARPSCOPE_COMPLEX(Complex, Real, f)                                                                      \
  __WARPSCOPE_HOST_DEVICE Complex make_##Complex(Real real, Real imaginary) {                                      \
    return make_##Real##2(real, imaginary);                                                                        \
  }                                                                                                                \
  __WARPSCOPE_HOST_DEVICE Real cuCreal##f(Complex z) { return z.x; }                                               \
  __WARPSCOPE_HOST_DEVICE Real cuCimag##f(Complex z) { return z.y; }                                               \
  __WARPSCOPE_HOST_DEVICE Real cuCabs##f(Complex z) {                                                              \
    return z.x != z.x ? z.x : z.y != z.y ? z.y : hypot##f(z.x, z.y);                                               \
  }                                                                                                                \
  __WARPSCOPE_HOST_DEVICE Complex cuConj##f(Complex z) { return make_##Complex(z.x, -z.y); }                       \
  __WARPSCOPE_HOST_DEVICE Complex cuCadd##f(Complex a, Complex b) { return make_##Complex(a.x + b.x, a.y + b.y); } \
  __WARPSCOPE_HOST_DEVICE Complex cuCsub##f(Complex a, Complex b) { return make_##Complex(a.x - b.x, a.y - b.y); } \
  __WARPSCOPE_HOST_DEVICE Complex cuCmul##f(Complex a, Complex b) {                                                \
    return make_##Complex(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                                           \
  }                                                                                                                \
  __WARPSCOPE_HOST_DEVICE Complex cuCfma##f(Complex a, Complex b, Complex c) {                                     \
    return make_##Complex(a.x * b.x + c.x - a.y * b.y, a.x * b.y + c.y + a.y * b.x);                               \
  }                                                                                                                \
  /* Both sides are scaled first, so that the divisor's square cannot overflow. */                                 \
  __WARPSCOPE_HOST_DEVICE Complex cuCdiv##f(Complex a, Complex b) {                                                \
    const Real scale = 1 / (fabs##f(b.x) + fabs##f(b.y));                                                          \
    const Complex conjugate = make_##Complex(b.x * scale, -b.y * scale);                                           \
    const Complex product = cuCmul##f(make_##Complex(a.x * scale, a.y * scale), conjugate);                        \
    const Real square = conjugate.x * conjugate.x + conjugate.y * conjugate.y;                                     \
    return make_##Complex(product.x / square, product.y / square);                                                 \
  }

__WARPSCOPE_COMPLEX(cuFloatComplex, float, f)
__WARPSCOPE_COMPLEX(cuDoubleComplex, double, )

#undef __WARPSCOPE_COMPLEX

__WARPSCOPE_HOST_DEVICE cuComplex make_cuComplex(float real, float imaginary) { return make_float2(real, imaginary); }
__WARPSCOPE_HOST_DEVICE cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex z) { return make_double2(z.x, z.y); }
__WARPSCOPE_HOST_DEVICE cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex z) {
  return make_float2((float)z.x, (float)z.y);
}

#endif
