/* The C++ forms of the runtime's calls, which take typed pointers, variables and kernels. */
#pragma once

#include "../cuda_runtime_api.h"

template <class T>
WARPSCOPE_WRAPPER cudaError_t cudaMalloc(T** pointer, size_t size) {
  return ::cudaMalloc((void**)pointer, size);
}

template <class T>
WARPSCOPE_WRAPPER cudaError_t cudaMallocPitch(T** pointer, size_t* pitch, size_t width, size_t height) {
  return ::cudaMallocPitch((void**)pointer, pitch, width, height);
}

template <class T>
WARPSCOPE_WRAPPER cudaError_t cudaMallocManaged(T** pointer, size_t size, unsigned flags = cudaMemAttachGlobal) {
  return ::cudaMallocManaged((void**)pointer, size, flags);
}

template <class T>
WARPSCOPE_WRAPPER cudaError_t cudaMallocHost(T** pointer, size_t size, unsigned flags = 0) {
  return flags ? ::cudaHostAlloc((void**)pointer, size, flags) : ::cudaMallocHost((void**)pointer, size);
}

template <class T>
WARPSCOPE_WRAPPER cudaError_t cudaHostAlloc(T** pointer, size_t size, unsigned flags) {
  return ::cudaHostAlloc((void**)pointer, size, flags);
}

template <class T>
WARPSCOPE_WRAPPER cudaError_t cudaHostGetDevicePointer(T** onDevice, void* onHost, unsigned flags) {
  return ::cudaHostGetDevicePointer((void**)onDevice, onHost, flags);
}

template <class T>
WARPSCOPE_WRAPPER cudaError_t cudaMallocAsync(T** pointer, size_t size, cudaStream_t stream) {
  return ::cudaMallocAsync((void**)pointer, size, stream);
}

template <class T>
WARPSCOPE_WRAPPER cudaError_t cudaMallocAsync(T** pointer, size_t size, cudaMemPool_t pool, cudaStream_t stream) {
  return ::cudaMallocFromPoolAsync((void**)pointer, size, pool, stream);
}

template <class T>
WARPSCOPE_WRAPPER cudaError_t cudaMallocFromPoolAsync(T** pointer, size_t size, cudaMemPool_t pool,
                                                      cudaStream_t stream) {
  return ::cudaMallocFromPoolAsync((void**)pointer, size, pool, stream);
}

template <class T>
WARPSCOPE_WRAPPER cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, T* pointer, size_t size = 0,
                                                       unsigned flags = cudaMemAttachSingle) {
  return ::cudaStreamAttachMemAsync(stream, (void*)pointer, size, flags);
}

WARPSCOPE_WRAPPER cudaError_t cudaEventCreate(cudaEvent_t* event, unsigned flags) {
  return ::cudaEventCreateWithFlags(event, flags);
}

/* A variable stands for itself. */
#define WARPSCOPE_SYMBOL ((const void*)__builtin_addressof(symbol))
template <class T>
WARPSCOPE_WRAPPER cudaError_t cudaMemcpyToSymbol(const T& symbol, const void* from, size_t size, size_t offset = 0,
                                                 cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
  return ::cudaMemcpyToSymbol(WARPSCOPE_SYMBOL, from, size, offset, kind);
}

template <class T>
WARPSCOPE_WRAPPER cudaError_t cudaMemcpyToSymbolAsync(const T& symbol, const void* from, size_t size, size_t offset = 0,
                                                      cudaMemcpyKind kind = cudaMemcpyHostToDevice,
                                                      cudaStream_t stream = 0) {
  return ::cudaMemcpyToSymbolAsync(WARPSCOPE_SYMBOL, from, size, offset, kind, stream);
}

template <class T>
WARPSCOPE_WRAPPER cudaError_t cudaMemcpyFromSymbol(void* to, const T& symbol, size_t size, size_t offset = 0,
                                                   cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
  return ::cudaMemcpyFromSymbol(to, WARPSCOPE_SYMBOL, size, offset, kind);
}

template <class T>
WARPSCOPE_WRAPPER cudaError_t cudaMemcpyFromSymbolAsync(void* to, const T& symbol, size_t size, size_t offset = 0,
                                                        cudaMemcpyKind kind = cudaMemcpyDeviceToHost,
                                                        cudaStream_t stream = 0) {
  return ::cudaMemcpyFromSymbolAsync(to, WARPSCOPE_SYMBOL, size, offset, kind, stream);
}

template <class T>
WARPSCOPE_WRAPPER cudaError_t cudaGetSymbolAddress(void** pointer, const T& symbol) {
  return ::cudaGetSymbolAddress(pointer, WARPSCOPE_SYMBOL);
}

template <class T>
WARPSCOPE_WRAPPER cudaError_t cudaGetSymbolSize(size_t* size, const T& symbol) {
  return ::cudaGetSymbolSize(size, WARPSCOPE_SYMBOL);
}

#undef WARPSCOPE_SYMBOL

/* So does a kernel. */
template <class K>
WARPSCOPE_WRAPPER cudaError_t cudaLaunchKernel(K* kernel, dim3 grid, dim3 block, void** arguments,
                                               size_t sharedBytes = 0, cudaStream_t stream = 0) {
  return ::cudaLaunchKernel((const void*)kernel, grid, block, arguments, sharedBytes, stream);
}

template <class K>
WARPSCOPE_WRAPPER cudaError_t cudaLaunchCooperativeKernel(K* kernel, dim3 grid, dim3 block, void** arguments,
                                                          size_t sharedBytes = 0, cudaStream_t stream = 0) {
  return ::cudaLaunchCooperativeKernel((const void*)kernel, grid, block, arguments, sharedBytes, stream);
}

template <class K>
WARPSCOPE_WRAPPER cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, K* kernel) {
  return ::cudaFuncGetAttributes(attributes, (const void*)kernel);
}

template <class K>
WARPSCOPE_WRAPPER cudaError_t cudaFuncSetAttribute(K* kernel, cudaFuncAttribute attribute, int value) {
  return ::cudaFuncSetAttribute((const void*)kernel, attribute, value);
}

template <class K>
WARPSCOPE_WRAPPER cudaError_t cudaFuncSetCacheConfig(K* kernel, cudaFuncCache preference) {
  return ::cudaFuncSetCacheConfig((const void*)kernel, preference);
}

template <class K>
WARPSCOPE_WRAPPER cudaError_t cudaFuncSetSharedMemConfig(K* kernel, cudaSharedMemConfig banks) {
  return ::cudaFuncSetSharedMemConfig((const void*)kernel, banks);
}

template <class K>
WARPSCOPE_WRAPPER cudaError_t cudaFuncGetName(const char** name, K* kernel) {
  return ::cudaFuncGetName(name, (const void*)kernel);
}

template <class K>
WARPSCOPE_WRAPPER cudaError_t cudaGetKernel(cudaKernel_t* handle, K* kernel) {
  return ::cudaGetKernel(handle, (const void*)kernel);
}

template <class K>
WARPSCOPE_WRAPPER cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, K kernel, int threads,
                                                                            size_t sharedBytes) {
  return ::cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void*)kernel, threads, sharedBytes);
}

template <class K>
WARPSCOPE_WRAPPER cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, K kernel, int threads,
                                                                                     size_t sharedBytes,
                                                                                     unsigned flags) {
  return ::cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, (const void*)kernel, threads, sharedBytes,
                                                                  flags);
}

template <class K>
WARPSCOPE_WRAPPER cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* sharedBytes, K* kernel, int blocks,
                                                                        int threads) {
  return ::cudaOccupancyAvailableDynamicSMemPerBlock(sharedBytes, (const void*)kernel, blocks, threads);
}

template <class K>
WARPSCOPE_WRAPPER cudaError_t cudaOccupancyMaxActiveClusters(int* clusters, K* kernel,
                                                             const cudaLaunchConfig_t* configuration) {
  return ::cudaOccupancyMaxActiveClusters(clusters, (const void*)kernel, configuration);
}

template <class K>
WARPSCOPE_WRAPPER cudaError_t cudaOccupancyMaxPotentialClusterSize(int* blocks, K* kernel,
                                                                   const cudaLaunchConfig_t* configuration) {
  return ::cudaOccupancyMaxPotentialClusterSize(blocks, (const void*)kernel, configuration);
}

extern "C" cudaError_t __warpscopeBestBlockSize(int* blocks, int* threads, const void* kernel,
                                                size_t (*sharedBytes)(void* context, int threads), void* context,
                                                int limit);

namespace __warpscope {
template <class Function>
size_t sharedBytesFrom(void* function, int threads) {
  return (*static_cast<Function*>(function))(threads);
}

inline size_t fixedSharedBytes(void* bytes, int) { return *static_cast<size_t*>(bytes); }

}  // namespace __warpscope

template <class Function, class K>
WARPSCOPE_WRAPPER cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(int* blocks, int* threads, K kernel,
                                                                             Function sharedBytes, int limit = 0) {
  return __warpscopeBestBlockSize(blocks, threads, (const void*)kernel, __warpscope::sharedBytesFrom<Function>,
                                  &sharedBytes, limit);
}

template <class Function, class K>
WARPSCOPE_WRAPPER cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(int* blocks, int* threads,
                                                                                      K kernel, Function sharedBytes,
                                                                                      int limit = 0, unsigned = 0) {
  return cudaOccupancyMaxPotentialBlockSizeVariableSMem(blocks, threads, kernel, sharedBytes, limit);
}

template <class K>
WARPSCOPE_WRAPPER cudaError_t cudaOccupancyMaxPotentialBlockSize(int* blocks, int* threads, K kernel,
                                                                 size_t sharedBytes = 0, int limit = 0) {
  return __warpscopeBestBlockSize(blocks, threads, (const void*)kernel, __warpscope::fixedSharedBytes, &sharedBytes,
                                  limit);
}

template <class K>
WARPSCOPE_WRAPPER cudaError_t cudaOccupancyMaxPotentialBlockSizeWithFlags(int* blocks, int* threads, K kernel,
                                                                          size_t sharedBytes = 0, int limit = 0,
                                                                          unsigned = 0) {
  return cudaOccupancyMaxPotentialBlockSize(blocks, threads, kernel, sharedBytes, limit);
}

#if __cplusplus >= 201103L
namespace __warpscope {
template <class... Parameters>
WARPSCOPE_WRAPPER cudaError_t launchConverted(const cudaLaunchConfig_t* configuration, const void* kernel,
                                              Parameters... values) {
  void* arguments[] = {(void*)__builtin_addressof(values)..., nullptr};
  return ::cudaLaunchKernelExC(configuration, kernel, arguments);
}
}  // namespace __warpscope

template <class... Parameters, class... Arguments>
WARPSCOPE_WRAPPER cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* configuration, void (*kernel)(Parameters...),
                                                 Arguments&&... arguments) {
  return __warpscope::launchConverted<Parameters...>(configuration, (const void*)kernel,
                                                     static_cast<Arguments&&>(arguments)...);
}

#endif

/* The form of CUDA 10 and 11, which today's toolkit still takes. */
WARPSCOPE_WRAPPER cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph,
                                                   cudaGraphNode_t* faulty, char* log, size_t logSize) {
  if (faulty) *faulty = 0;
  if (log && logSize > 0) *log = 0;
  return ::cudaGraphInstantiate(executable, graph, 0);
}
