#pragma once

#include "../cuda.h"
#include "nvToolsExt.h"

WARPSCOPE_NVTX_NAMING(nvtxNameCuDevice, CUdevice)
WARPSCOPE_NVTX_NAMING(nvtxNameCuContext, CUcontext)
WARPSCOPE_NVTX_NAMING(nvtxNameCuStream, CUstream)
WARPSCOPE_NVTX_NAMING(nvtxNameCuEvent, CUevent)

#define nvtxNameCuDevice nvtxNameCuDeviceA
#define nvtxNameCuContext nvtxNameCuContextA
#define nvtxNameCuStream nvtxNameCuStreamA
#define nvtxNameCuEvent nvtxNameCuEventA
