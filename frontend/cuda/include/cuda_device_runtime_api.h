/* The runtime calls that kernels may make: dynamic parallelism. The simulator provides them. */
#ifndef __CUDA_DEVICE_RUNTIME_API_H__
#define __CUDA_DEVICE_RUNTIME_API_H__

#include "cuda_runtime_api.h"

#define cudaStreamTailLaunch ((cudaStream_t)3)
#define cudaStreamFireAndForget ((cudaStream_t)4)

#if defined(__clang__) && defined(__CUDA__)
extern "C" {
/* A launch takes a buffer, writes the arguments into it at their natural alignment, and hands it back. */
__device__ void* cudaGetParameterBuffer(size_t alignment, size_t size);
__device__ void* cudaGetParameterBufferV2(void* kernel, dim3 grid, dim3 block, unsigned sharedBytes);
__device__ cudaError_t cudaLaunchDevice(void* kernel, void* buffer, dim3 grid, dim3 block, unsigned sharedBytes,
                                        cudaStream_t stream);
__device__ cudaError_t cudaLaunchDeviceV2(void* buffer, cudaStream_t stream);

__device__ cudaError_t cudaDeviceSynchronize(void);
__device__ cudaError_t cudaGetLastError(void);
__device__ cudaError_t cudaPeekAtLastError(void);
__device__ const char* cudaGetErrorName(cudaError_t error);
__device__ const char* cudaGetErrorString(cudaError_t error);
__device__ cudaError_t cudaGetDevice(int* device);
__device__ cudaError_t cudaGetDeviceCount(int* count);
__device__ cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device);
__device__ cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit);
__device__ cudaError_t cudaRuntimeGetVersion(int* version);
__device__ cudaError_t cudaMalloc(void** pointer, size_t size);
__device__ cudaError_t cudaFree(void* pointer);
__device__ cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t size, cudaMemcpyKind kind,
                                       cudaStream_t stream = 0);
__device__ cudaError_t cudaMemsetAsync(void* to, int value, size_t size, cudaStream_t stream = 0);
__device__ cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags);
__device__ cudaError_t cudaStreamDestroy(cudaStream_t stream);
__device__ cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags = 0);
__device__ cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags);
__device__ cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream = 0);
__device__ cudaError_t cudaEventDestroy(cudaEvent_t event);
__device__ void cudaGraphSetConditional(cudaGraphConditionalHandle handle, unsigned value);
}

/* CUB 1 calls this. */
WARPSCOPE_WRAPPER __host__ __device__ cudaError_t __cudaDeviceSynchronizeDeprecationAvoidance() {
  return cudaDeviceSynchronize();
}

template <class T>
WARPSCOPE_WRAPPER __device__ cudaError_t cudaMalloc(T** pointer, size_t size) {
  return ::cudaMalloc((void**)pointer, size);
}
#endif

#endif
