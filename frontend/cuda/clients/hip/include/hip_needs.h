// HIP's headers for NVIDIA cards wrap every call of CUDA, so all must be declared even if a program uses none of these.
// They are the ones that warpscope's own headers leave out. A program that makes such a call is refused there, whatever
// its arguments.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

// NVIDIA's own headers, under `--compiler nvcc`, lack the second macro.
#if defined(__cplusplus) && defined(WARPSCOPE_BEGIN_C)

typedef struct CUtexref_st* CUtexref;
typedef struct CUDA_LAUNCH_PARAMS_st CUDA_LAUNCH_PARAMS;
typedef struct CUarrayMapInfo_st CUarrayMapInfo;
typedef struct CUexternalMemory_st* cudaExternalMemory_t;
typedef struct CUexternalSemaphore_st* cudaExternalSemaphore_t;
typedef struct CUuserObject_st* cudaUserObject_t;
enum CUarraySparseSubresourceType {};
enum CUmemHandleType {};
enum CUmemOperationType {};
enum cudaExternalMemoryHandleType {};
enum cudaExternalSemaphoreHandleType {};
enum cudaUserObjectFlags {};
enum cudaUserObjectRetainFlags {};

extern "C" {
cudaError_t cudaDestroyExternalMemory(...);
cudaError_t cudaDestroyExternalSemaphore(...);
cudaError_t cudaExternalMemoryGetMappedBuffer(...);
cudaError_t cudaExternalMemoryGetMappedMipmappedArray(...);
cudaError_t cudaGetTextureAlignmentOffset(...);
cudaError_t cudaGraphEventRecordNodeGetEvent(...);
cudaError_t cudaGraphEventRecordNodeSetEvent(...);
cudaError_t cudaGraphEventWaitNodeGetEvent(...);
cudaError_t cudaGraphEventWaitNodeSetEvent(...);
cudaError_t cudaGraphExecEventRecordNodeSetEvent(...);
cudaError_t cudaGraphExecEventWaitNodeSetEvent(...);
cudaError_t cudaGraphExecMemcpyNodeSetParamsFromSymbol(...);
cudaError_t cudaGraphExecMemcpyNodeSetParamsToSymbol(...);
cudaError_t cudaGraphKernelNodeCopyAttributes(...);
cudaError_t cudaGraphMemAllocNodeGetParams(...);
cudaError_t cudaGraphMemFreeNodeGetParams(...);
cudaError_t cudaGraphMemcpyNodeSetParamsFromSymbol(...);
cudaError_t cudaGraphMemcpyNodeSetParamsToSymbol(...);
cudaError_t cudaGraphReleaseUserObject(...);
cudaError_t cudaGraphRetainUserObject(...);
cudaError_t cudaImportExternalMemory(...);
cudaError_t cudaImportExternalSemaphore(...);
cudaError_t cudaLaunchCooperativeKernelMultiDevice(...);
cudaError_t cudaMemRangeGetAttributes(...);
cudaError_t cudaSignalExternalSemaphoresAsync(...);
cudaError_t cudaStreamGetCaptureInfo_v2(...);
cudaError_t cudaUserObjectCreate(...);
cudaError_t cudaUserObjectRelease(...);
cudaError_t cudaUserObjectRetain(...);
cudaError_t cudaWaitExternalSemaphoresAsync(...);

CUresult cuLaunchCooperativeKernelMultiDevice(...);
CUresult cuMemGetAccess(...);
CUresult cuMemMapArrayAsync(...);
CUresult cuMemRetainAllocationHandle(...);
CUresult cuModuleGetTexRef(...);
CUresult cuStreamGetCaptureInfo_v2(...);
CUresult cuStreamWaitValue32(...);
CUresult cuStreamWaitValue64(...);
CUresult cuStreamWriteValue32(...);
CUresult cuStreamWriteValue64(...);
CUresult cuTexObjectGetResourceDesc(...);
CUresult cuTexObjectGetResourceViewDesc(...);
CUresult cuTexObjectGetTextureDesc(...);
CUresult cuTexRefSetAddress(...);
CUresult cuTexRefSetAddress2D(...);
CUresult cuTexRefSetAddressMode(...);
CUresult cuTexRefSetArray(...);
CUresult cuTexRefSetFilterMode(...);
CUresult cuTexRefSetFlags(...);
CUresult cuTexRefSetFormat(...);
}

#endif
