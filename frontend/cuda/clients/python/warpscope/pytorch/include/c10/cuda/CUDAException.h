// The headers in this folder stand in for those of PyTorch that need libc10_cuda, which its CPU build lacks.
#pragma once

#include <c10/util/Exception.h>
#include <cuda.h>
#include <cuda_runtime.h>

#define C10_CUDA_CHECK(call)                                                                                \
  do {                                                                                                      \
    const cudaError_t __warpscope_status = (call);                                                          \
    TORCH_CHECK(__warpscope_status == cudaSuccess, "CUDA error: ", cudaGetErrorString(__warpscope_status)); \
  } while (false)
#define C10_CUDA_KERNEL_LAUNCH_CHECK() C10_CUDA_CHECK(cudaGetLastError())
