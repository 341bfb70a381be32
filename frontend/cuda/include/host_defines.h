// CUDA's qualifiers. In C and plain C++ they mean nothing, so that a header can be shared with host code.
#ifndef __HOST_DEFINES_H__
#define __HOST_DEFINES_H__

#ifdef __CUDA__
#define __host__ __attribute__((__host__))
#define __device__ __attribute__((__device__))
#define __global__ __attribute__((__global__))
#define __shared__ __attribute__((__shared__))
#define __constant__ __attribute__((__constant__))
// Clang ignores its own `managed` attribute for CUDA, so warpscope's compiler plugin looks for this mark.
#ifdef __CUDA_ARCH__
#define __managed__ __device__ __attribute__((__annotate__("warpscope.managed")))
#else
// Unlike an annotation, a section also marks an `extern` declaration.
#define __managed__ __device__ __attribute__((__section__("warpscope.managed")))
#endif
#define __launch_bounds__(...) __attribute__((__launch_bounds__(__VA_ARGS__)))
// Clang has no such attribute, so the plugin looks for this mark too.
#define __cluster_dims__(...) __attribute__((__annotate__("warpscope.cluster", ##__VA_ARGS__)))
// __noinline__ is a keyword of clang's. A macro would break libstdc++'s __attribute__((__noinline__)).
#else
#define __host__
#define __device__
#define __global__
#define __shared__
#define __constant__
#define __managed__
#define __launch_bounds__(...)
#define __cluster_dims__(...)
#endif

// Warpscope's compiler plugin looks for this mark, and lets a kernel take the parameter's address without a copy.
#if defined(__CUDA__) && defined(__CUDA_ARCH__)
#define __grid_constant__ __attribute__((__annotate__("warpscope.grid_constant")))
#else
#define __grid_constant__
#endif

#define __forceinline__ __inline__ __attribute__((__always_inline__))
#define __align__(bytes) __attribute__((__aligned__(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __no_return__ __attribute__((__noreturn__))

// Hints to NVIDIA's compiler that do not change what a program computes.
#define __maxnreg__(registers)
#define __inline_hint__
#define __nv_pure__
#define __device_builtin__
#define __cudart_builtin__

#define CUDARTAPI

// A function with no debug information of its own is counted on the line that calls it.
#ifdef __clang__
#define __WARPSCOPE_INLINE __inline__ __attribute__((__always_inline__, __nodebug__))
#else
#define __WARPSCOPE_INLINE __inline__ __attribute__((__always_inline__))
#endif
#define __WARPSCOPE_DEVICE static __device__ __WARPSCOPE_INLINE
#define __WARPSCOPE_HOST_DEVICE static __host__ __device__ __WARPSCOPE_INLINE

// Programs written for older cards define functions that CUDA has since gained, such as atomicAdd for double.
// Overload resolution prefers their plain function to a template, so both can exist.
#define __WARPSCOPE_REPLACEABLE template <int = 0>

#define __WARPSCOPE_REMOVED(advice) \
  __attribute__((__deprecated__("warpscope runs this, but today's CUDA toolkit refuses it: " advice)))

#endif
