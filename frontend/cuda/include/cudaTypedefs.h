/* The types of pointers to the driver's calls, for cuGetProcAddress and cudaGetDriverEntryPoint. Each is named with the
   last version of CUDA that changed the call, and also with none, as before CUDA 13. */
#ifndef CUDATYPEDEFS_H
#define CUDATYPEDEFS_H

#include "cuda.h"

#pragma push_macro("X")
#undef X
#define X(call, version) typedef __typeof__(&call) PFN_##call, PFN_##call##_v##version;
/* clang-format off */
X(cuArray3DCreate, 3020) X(cuArray3DGetDescriptor, 3020) X(cuArrayCreate, 3020) X(cuArrayDestroy, 2000)
X(cuArrayGetDescriptor, 3020) X(cuCtxAttach, 2000) X(cuCtxDestroy, 4000) X(cuCtxDetach, 2000)
X(cuCtxDisablePeerAccess, 4000) X(cuCtxEnablePeerAccess, 4000) X(cuCtxGetApiVersion, 3020)
X(cuCtxGetCacheConfig, 3020) X(cuCtxGetCurrent, 4000) X(cuCtxGetFlags, 7000) X(cuCtxGetId, 12000)
X(cuCtxGetLimit, 3010) X(cuCtxGetSharedMemConfig, 4020) X(cuCtxGetStreamPriorityRange, 5050) X(cuCtxPopCurrent, 4000)
X(cuCtxPushCurrent, 4000) X(cuCtxResetPersistingL2Cache, 11000) X(cuCtxSetCacheConfig, 3020) X(cuCtxSetCurrent, 4000)
X(cuCtxSetFlags, 12010) X(cuCtxSetLimit, 3010) X(cuCtxSetSharedMemConfig, 4020) X(cuDeviceCanAccessPeer, 4000)
X(cuDeviceComputeCapability, 2000) X(cuDeviceGet, 2000) X(cuDeviceGetAttribute, 2000) X(cuDeviceGetByPCIBusId, 4010)
X(cuDeviceGetCount, 2000) X(cuDeviceGetName, 2000) X(cuDeviceGetPCIBusId, 4010) X(cuDeviceGetProperties, 2000)
X(cuDeviceGetUuid, 11040) X(cuDevicePrimaryCtxGetState, 7000) X(cuDevicePrimaryCtxRelease, 11000)
X(cuDevicePrimaryCtxReset, 11000) X(cuDevicePrimaryCtxRetain, 7000) X(cuDevicePrimaryCtxSetFlags, 11000)
X(cuDeviceTotalMem, 3020) X(cuDriverGetVersion, 2020) X(cuEventCreate, 2000) X(cuEventDestroy, 4000)
X(cuEventElapsedTime, 12080) X(cuEventQuery, 2000) X(cuEventRecord, 2000) X(cuEventRecordWithFlags, 11010)
X(cuEventSynchronize, 2000) X(cuFuncGetAttribute, 2020) X(cuFuncGetName, 12030) X(cuFuncGetParamInfo, 12040)
X(cuFuncSetAttribute, 9000) X(cuFuncSetBlockShape, 2000) X(cuFuncSetCacheConfig, 3000)
X(cuFuncSetSharedMemConfig, 4020) X(cuFuncSetSharedSize, 2000) X(cuGetErrorName, 6000) X(cuGetErrorString, 6000)
X(cuGraphDestroy, 10000) X(cuGraphExecDestroy, 10000) X(cuGraphInstantiateWithFlags, 11040) X(cuGraphLaunch, 10000)
X(cuInit, 2000) X(cuKernelGetAttribute, 12000) X(cuKernelGetFunction, 12000) X(cuKernelSetAttribute, 12000)
X(cuLaunch, 2000) X(cuLaunchCooperativeKernel, 9000) X(cuLaunchGrid, 2000) X(cuLaunchGridAsync, 2000)
X(cuLaunchHostFunc, 10000) X(cuLaunchKernel, 4000) X(cuLaunchKernelEx, 11060) X(cuLibraryGetGlobal, 12000)
X(cuLibraryGetKernel, 12000) X(cuLibraryGetModule, 12000) X(cuLibraryLoadData, 12000) X(cuLibraryLoadFromFile, 12000)
X(cuLibraryUnload, 12000) X(cuLinkAddData, 6050) X(cuLinkAddFile, 6050) X(cuLinkComplete, 5050) X(cuLinkCreate, 6050)
X(cuLinkDestroy, 5050) X(cuMemAddressFree, 10020) X(cuMemAddressReserve, 10020) X(cuMemAlloc, 3020)
X(cuMemAllocAsync, 11020) X(cuMemAllocHost, 3020) X(cuMemAllocManaged, 6000) X(cuMemAllocPitch, 3020)
X(cuMemCreate, 10020) X(cuMemFree, 3020) X(cuMemFreeAsync, 11020) X(cuMemFreeHost, 2000) X(cuMemGetAddressRange, 3020)
X(cuMemExportToShareableHandle, 10020) X(cuMemImportFromShareableHandle, 10020)
X(cuMemGetAllocationGranularity, 10020) X(cuMemGetInfo, 3020) X(cuMemHostAlloc, 2020)
X(cuMemHostGetDevicePointer, 3020) X(cuMemHostGetFlags, 2030) X(cuMemHostRegister, 6050) X(cuMemHostUnregister, 4000)
X(cuMemMap, 10020) X(cuMemRelease, 10020) X(cuMemSetAccess, 10020) X(cuMemUnmap, 10020) X(cuMemcpy, 4000)
X(cuMemcpy2D, 3020) X(cuMemcpy2DAsync, 3020) X(cuMemcpy2DUnaligned, 3020) X(cuMemcpy3D, 3020) X(cuMemcpy3DAsync, 3020)
X(cuMemcpyAsync, 4000) X(cuMemcpyAtoA, 3020) X(cuMemcpyAtoD, 3020) X(cuMemcpyAtoH, 3020) X(cuMemcpyAtoHAsync, 3020)
X(cuMemcpyDtoA, 3020) X(cuMemcpyDtoD, 3020) X(cuMemcpyDtoDAsync, 3020) X(cuMemcpyDtoH, 3020)
X(cuMemcpyDtoHAsync, 3020) X(cuMemcpyHtoA, 3020) X(cuMemcpyHtoAAsync, 3020) X(cuMemcpyHtoD, 3020)
X(cuMemcpyHtoDAsync, 3020) X(cuMemcpyPeer, 4000) X(cuMemcpyPeerAsync, 4000) X(cuMemsetD16, 3020)
X(cuMemsetD16Async, 3020) X(cuMemsetD2D16, 3020) X(cuMemsetD2D16Async, 3020) X(cuMemsetD2D32, 3020)
X(cuMemsetD2D32Async, 3020) X(cuMemsetD2D8, 3020) X(cuMemsetD2D8Async, 3020) X(cuMemsetD32, 3020)
X(cuMemsetD32Async, 3020) X(cuMemsetD8, 3020) X(cuMemsetD8Async, 3020) X(cuMipmappedArrayCreate, 5000)
X(cuMipmappedArrayDestroy, 5000) X(cuMipmappedArrayGetLevel, 5000) X(cuModuleEnumerateFunctions, 12040)
X(cuModuleGetFunction, 2000) X(cuModuleGetFunctionCount, 12040) X(cuModuleGetGlobal, 3020)
X(cuModuleGetLoadingMode, 11070) X(cuModuleLoad, 2000) X(cuModuleLoadData, 2000) X(cuModuleLoadDataEx, 2010)
X(cuModuleLoadFatBinary, 2000) X(cuModuleUnload, 2000) X(cuOccupancyAvailableDynamicSMemPerBlock, 10020)
X(cuOccupancyMaxActiveBlocksPerMultiprocessor, 6050) X(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, 7000)
X(cuOccupancyMaxPotentialBlockSize, 6050) X(cuOccupancyMaxPotentialBlockSizeWithFlags, 7000) X(cuParamSetSize, 2000)
X(cuParamSetf, 2000) X(cuParamSeti, 2000) X(cuParamSetv, 2000) X(cuPointerGetAttribute, 4000)
X(cuPointerGetAttributes, 7000) X(cuStreamAddCallback, 5000) X(cuStreamAttachMemAsync, 6000)
X(cuStreamBeginCapture, 10010) X(cuStreamCreate, 2000) X(cuStreamCreateWithPriority, 5050) X(cuStreamDestroy, 4000)
X(cuStreamEndCapture, 10000) X(cuStreamGetDevice, 12080) X(cuStreamGetFlags, 5050) X(cuStreamGetId, 12000)
X(cuStreamGetPriority, 5050) X(cuStreamIsCapturing, 10000) X(cuStreamQuery, 2000) X(cuStreamSynchronize, 2000)
X(cuStreamWaitEvent, 3020) X(cuSurfObjectCreate, 5000) X(cuSurfObjectDestroy, 5000) X(cuTexObjectCreate, 5000)
X(cuTensorMapEncodeTiled, 12000) X(cuTensorMapReplaceAddress, 12000)
X(cuTexObjectDestroy, 5000)
#pragma pop_macro("X")

typedef __typeof__(&cuCtxCreate_v4) PFN_cuCtxCreate_v12050;
typedef __typeof__(&cuCtxGetDevice_v2) PFN_cuCtxGetDevice_v13000;
typedef __typeof__(&cuCtxSynchronize_v2) PFN_cuCtxSynchronize_v13000;
typedef __typeof__(&cuGetProcAddress_v2) PFN_cuGetProcAddress_v12000;
typedef __typeof__(&cuStreamGetCtx_v2) PFN_cuStreamGetCtx_v12050;
/* clang-format on */

#endif
