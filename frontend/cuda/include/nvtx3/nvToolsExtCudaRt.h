#pragma once

#include "../cuda_runtime_api.h"
#include "nvToolsExt.h"

WARPSCOPE_NVTX_NAMING(nvtxNameCudaDevice, int)
WARPSCOPE_NVTX_NAMING(nvtxNameCudaStream, cudaStream_t)
WARPSCOPE_NVTX_NAMING(nvtxNameCudaEvent, cudaEvent_t)

#define nvtxNameCudaDevice nvtxNameCudaDeviceA
#define nvtxNameCudaStream nvtxNameCudaStreamA
#define nvtxNameCudaEvent nvtxNameCudaEventA
