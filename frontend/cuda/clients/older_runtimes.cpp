// Where the runtimes of CUDA 11 and 12 differ from 13's, for programs that those toolkits have built.
//
// A call that kept its name and changed its parameters is exported once more, with the older library's symbol version.
// frontend/library/exports.map lists those names.

#include <cstring>

#include "frontend/cuda/runtime/per_thread_stream.hpp"

namespace warpscope::cuda {
namespace {

cudaMemLocation locationOfDevice(int device) {
  return {device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, device};
}

/// CUDA 12's cudaDeviceProp is 13's with eight more fields, each of which warpscope's has at its end. CUDA 11's
/// is the start of that, so `end` says up to which field to write.
void writeOldProperties(const cudaDeviceProp& properties, size_t end, std::byte* to) {
  size_t read = 0, written = 0;
  const auto copyUpTo = [&](size_t offset) {
    std::memcpy(to + written, reinterpret_cast<const std::byte*>(&properties) + read, offset - read);
    written += offset - read;
    read = offset;
  };
  const auto insert = [&](int value) {
    std::memcpy(to + written, &value, sizeof value);
    written += sizeof value;
  };
  const auto realign = [&](size_t offset) {
    read = offset;
    written = (written + alignof(size_t) - 1) / alignof(size_t) * alignof(size_t);
  };
#define AT(field) offsetof(cudaDeviceProp, field)
#define INSERT_AFTER(earlier, field) copyUpTo(AT(earlier) + sizeof properties.earlier), insert(properties.field)
#define REALIGN_AFTER(earlier, field) copyUpTo(AT(earlier) + sizeof properties.earlier), realign(AT(field))
  INSERT_AFTER(maxGridSize, clockRate);
  realign(AT(totalConstMem));
  INSERT_AFTER(texturePitchAlignment, deviceOverlap);
  INSERT_AFTER(multiProcessorCount, kernelExecTimeoutEnabled);
  INSERT_AFTER(canMapHostMemory, computeMode);
  INSERT_AFTER(maxTexture1DMipmap, maxTexture1DLinear);
  REALIGN_AFTER(maxSurfaceCubemapLayered, surfaceAlignment);
  INSERT_AFTER(unifiedAddressing, memoryClockRate);
  REALIGN_AFTER(localL1CacheSupported, sharedMemPerMultiprocessor);
  INSERT_AFTER(hostNativeAtomicSupported, singleToDoublePrecisionPerfRatio);
  INSERT_AFTER(cooperativeLaunch, cooperativeMultiDeviceLaunch);
  realign(AT(sharedMemPerBlockOptin));
  copyUpTo(end);
#undef REALIGN_AFTER
#undef INSERT_AFTER
#undef AT
}

cudaError_t getOldProperties(void* result, int device, size_t end, Call call) {
  return serveDespiteFault(
      [&] {
        cudaDeviceProp properties{};
        cudaGetDeviceProperties(&properties, device);
        writeOldProperties(properties, end, &out(static_cast<std::byte*>(result)));
      },
      call);
}

/// For a structure that has grown: gives the caller only its first bytes.
template <typename Whole, typename Subject>
void getStart(void* result, size_t bytes, cudaError_t (*get)(Whole*, Subject), Subject subject) {
  Whole whole{};
  get(&whole, subject);
  std::memcpy(&out(static_cast<std::byte*>(result)), &whole, bytes);
}

cudaResourceDesc grown(const void* oldResource) {
  cudaResourceDesc resource{};
  std::memcpy(&resource, &in(static_cast<const std::byte*>(oldResource)), offsetof(cudaResourceDesc, flags));
  return resource;
}

}  // namespace
}  // namespace warpscope::cuda

using namespace warpscope::cuda;

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and lists of parameters.
#define FUNCTION(symbol, name, parameters, ...) \
  extern "C" cudaError_t symbol parameters { return serve([&] { __VA_ARGS__; }, {#name, __builtin_return_address(0)}); }
#define FOR_11(symbol, name) __asm__(".symver " #symbol ", " #name "@libcudart.so.11.0");
#define FOR_12(symbol, name) __asm__(".symver " #symbol ", " #name "@libcudart.so.12");
#define FOR_BOTH(symbol, name) FOR_11(symbol, name) FOR_12(symbol, name)

// The call had these parameters in CUDA 11, or in 11 and 12.
#define IN_11(name, ...) FUNCTION(name##_old, name, __VA_ARGS__) FOR_11(name##_old, name)
#define IN_BOTH(name, ...) FUNCTION(name##_old, name, __VA_ARGS__) FOR_BOTH(name##_old, name)
/// A name that has versions needs one for each runtime, even where that runtime's call is CUDA 13's.
#define SINCE_12(name, parameters, arguments) FUNCTION(name##_12, name, parameters, name arguments) FOR_12(name##_12, name)

using Nodes = const cudaGraphNode_t*;

extern "C" cudaError_t cudaGetDeviceProperties_v2(void* result, int device) {
  return getOldProperties(result, device, offsetof(cudaDeviceProp, deviceNumaConfig),
                          {"cudaGetDeviceProperties", __builtin_return_address(0)});
}
extern "C" cudaError_t cudaGetDeviceProperties_old(void* result, int device) {
  return getOldProperties(result, device, offsetof(cudaDeviceProp, hostRegisterSupported),
                          {"cudaGetDeviceProperties", __builtin_return_address(0)});
}
FOR_BOTH(cudaGetDeviceProperties_old, cudaGetDeviceProperties)

IN_BOTH(cudaPointerGetAttributes, (void* result, const void* pointer),
        getStart(result, offsetof(cudaPointerAttributes, reserved), cudaPointerGetAttributes, pointer))
IN_11(cudaFuncGetAttributes, (void* result, const void* kernel),
      getStart(result, offsetof(cudaFuncAttributes, clusterDimMustBeSet), cudaFuncGetAttributes, kernel))
SINCE_12(cudaFuncGetAttributes, (cudaFuncAttributes* result, const void* kernel), (result, kernel))

IN_BOTH(cudaMemAdvise, (const void* pointer, size_t size, cudaMemoryAdvise advice, int device),
        cudaMemAdvise(pointer, size, advice, locationOfDevice(device)))
IN_BOTH(cudaMemPrefetchAsync, (const void* pointer, size_t size, int device, cudaStream_t stream),
        cudaMemPrefetchAsync(pointer, size, locationOfDevice(device), 0, stream))

IN_BOTH(cudaCreateTextureObject, (cudaTextureObject_t* object, const void* old, const cudaTextureDesc* sampling, const cudaResourceViewDesc* view),
        const cudaResourceDesc resource = grown(old); cudaCreateTextureObject(object, &resource, sampling, view))
IN_BOTH(cudaCreateSurfaceObject, (cudaSurfaceObject_t* object, const void* old),
        const cudaResourceDesc resource = grown(old); cudaCreateSurfaceObject(object, &resource))
IN_BOTH(cudaGetTextureObjectResourceDesc, (void* result, cudaTextureObject_t object),
        getStart(result, offsetof(cudaResourceDesc, flags), cudaGetTextureObjectResourceDesc, object))
IN_BOTH(cudaGetSurfaceObjectResourceDesc, (void* result, cudaSurfaceObject_t object),
        getStart(result, offsetof(cudaResourceDesc, flags), cudaGetSurfaceObjectResourceDesc, object))
IN_11(cudaGetTextureObjectTextureDesc, (void* result, cudaTextureObject_t object),
      getStart(result, offsetof(cudaTextureDesc, seamlessCubemap), cudaGetTextureObjectTextureDesc, object))
SINCE_12(cudaGetTextureObjectTextureDesc, (cudaTextureDesc* result, cudaTextureObject_t object), (result, object))

IN_BOTH(cudaGraphAddDependencies, (cudaGraph_t graph, Nodes from, Nodes to, size_t count),
        cudaGraphAddDependencies(graph, from, to, nullptr, count))
IN_BOTH(cudaGraphRemoveDependencies, (cudaGraph_t graph, Nodes from, Nodes to, size_t count),
        cudaGraphRemoveDependencies(graph, from, to, nullptr, count))
IN_BOTH(cudaGraphAddNode, (cudaGraphNode_t* node, cudaGraph_t graph, Nodes after, size_t count, cudaGraphNodeParams* work),
        cudaGraphAddNode(node, graph, after, nullptr, count, work))
IN_BOTH(cudaGraphGetEdges, (cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to, size_t* count),
        cudaGraphGetEdges(graph, from, to, nullptr, count))
IN_BOTH(cudaGraphNodeGetDependencies, (cudaGraphNode_t node, cudaGraphNode_t* nodes, size_t* count),
        cudaGraphNodeGetDependencies(node, nodes, nullptr, count))
IN_BOTH(cudaGraphNodeGetDependentNodes, (cudaGraphNode_t node, cudaGraphNode_t* nodes, size_t* count),
        cudaGraphNodeGetDependentNodes(node, nodes, nullptr, count))
IN_11(cudaGraphInstantiate, (cudaGraphExec_t* executable, cudaGraph_t graph, cudaGraphNode_t*, char*, size_t),
      cudaGraphInstantiate(executable, graph, 0))
SINCE_12(cudaGraphInstantiate, (cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags), (executable, graph, flags))

extern "C" cudaError_t cudaGraphExecUpdate_old(cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphNode_t* culprit,
                                               cudaGraphExecUpdateResult* result) {
  // It has results even when it fails.
  cudaGraphExecUpdateResultInfo outcome{};
  const cudaError_t status = serve([&] { cudaGraphExecUpdate(executable, graph, &outcome); },
                                   {"cudaGraphExecUpdate", __builtin_return_address(0)});
  if (culprit != nullptr) *culprit = outcome.errorNode;
  if (result != nullptr) *result = outcome.result;
  return status;
}
FOR_11(cudaGraphExecUpdate_old, cudaGraphExecUpdate)
SINCE_12(cudaGraphExecUpdate, (cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphExecUpdateResultInfo* outcome), (executable, graph, outcome))

IN_BOTH(cudaStreamUpdateCaptureDependencies, (cudaStream_t stream, cudaGraphNode_t* after, size_t count, unsigned flags),
        cudaStreamUpdateCaptureDependencies(stream, after, nullptr, count, flags))
IN_BOTH(cudaStreamGetCaptureInfo, (cudaStream_t stream, cudaStreamCaptureStatus* status, unsigned long long* id),
        cudaStreamGetCaptureInfo(stream, status, id, nullptr, nullptr, nullptr, nullptr))
FUNCTION(cudaStreamGetCaptureInfo_v2, cudaStreamGetCaptureInfo,
         (cudaStream_t stream, cudaStreamCaptureStatus* status, unsigned long long* id, cudaGraph_t* graph, Nodes* after, size_t* count),
         cudaStreamGetCaptureInfo(stream, status, id, graph, after, nullptr, count))

WARPSCOPE_PER_THREAD(cudaMemPrefetchAsync_old_ptsz, cudaMemPrefetchAsync_old)
FOR_BOTH(cudaMemPrefetchAsync_old_ptsz, cudaMemPrefetchAsync_ptsz)
WARPSCOPE_PER_THREAD(cudaStreamUpdateCaptureDependencies_old_ptsz, cudaStreamUpdateCaptureDependencies_old)
FOR_BOTH(cudaStreamUpdateCaptureDependencies_old_ptsz, cudaStreamUpdateCaptureDependencies_ptsz)
WARPSCOPE_PER_THREAD(cudaStreamGetCaptureInfo_old_ptsz, cudaStreamGetCaptureInfo_old)
FOR_BOTH(cudaStreamGetCaptureInfo_old_ptsz, cudaStreamGetCaptureInfo_ptsz)
WARPSCOPE_PER_THREAD(cudaStreamGetCaptureInfo_v2_ptsz, cudaStreamGetCaptureInfo_v2)
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on
