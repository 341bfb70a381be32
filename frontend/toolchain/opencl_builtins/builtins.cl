// The built-in functions of OpenCL C that libclc lacks, or that the simulator does better. libclc supplies the rest.

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define BUILTIN __attribute__((overloadable, always_inline))
#define HELPER static inline __attribute__((always_inline))
#define PURE __attribute__((const))

#define EVERY_INTEGER(DEFINE) \
  DEFINE(char) DEFINE(uchar) DEFINE(short) DEFINE(ushort) DEFINE(int) DEFINE(uint) DEFINE(long) DEFINE(ulong)
#define EVERY_SCALAR(DEFINE) EVERY_INTEGER(DEFINE) DEFINE(float) DEFINE(double)
#define EVERY_VECTOR(DEFINE, T) DEFINE(T##2) DEFINE(T##3) DEFINE(T##4) DEFINE(T##8) DEFINE(T##16)
#define EVERY_WIDTH(DEFINE, T) DEFINE(T) EVERY_VECTOR(DEFINE, T)

#define EACH_ELEMENT(n) _Pragma("unroll") for (int i = 0; i < n; ++i)

#include "async_copies.cl"
#include "atomics.cl"
#include "images.cl"
#include "math.cl"
#include "shuffles.cl"
#include "vector_data.cl"
#include "work_items.cl"
