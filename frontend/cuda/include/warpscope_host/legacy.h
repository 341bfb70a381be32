/* C++ forms that CUDA has removed. Each works, and leaves a note in the report. */
#pragma once

#include "../channel_descriptor.h"

#define WARPSCOPE_WITHOUT_EDGE_DATA(call, parameters, arguments)                                          \
  WARPSCOPE_WRAPPER cudaError_t call parameters {                                                         \
    __warpscopeNoteLegacy(#call " without edge data", "the form that takes a cudaGraphEdgeData pointer"); \
    return ::call arguments;                                                                              \
  }
WARPSCOPE_WITHOUT_EDGE_DATA(cudaGraphAddDependencies,
                            (cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to, size_t count),
                            (graph, from, to, 0, count))
WARPSCOPE_WITHOUT_EDGE_DATA(cudaGraphRemoveDependencies,
                            (cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to, size_t count),
                            (graph, from, to, 0, count))
WARPSCOPE_WITHOUT_EDGE_DATA(cudaGraphGetEdges,
                            (cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to, size_t* count),
                            (graph, from, to, 0, count))
WARPSCOPE_WITHOUT_EDGE_DATA(cudaGraphNodeGetDependencies, (cudaGraphNode_t node, cudaGraphNode_t* nodes, size_t* count),
                            (node, nodes, 0, count))
WARPSCOPE_WITHOUT_EDGE_DATA(cudaGraphNodeGetDependentNodes,
                            (cudaGraphNode_t node, cudaGraphNode_t* nodes, size_t* count), (node, nodes, 0, count))
WARPSCOPE_WITHOUT_EDGE_DATA(cudaStreamUpdateCaptureDependencies,
                            (cudaStream_t stream, cudaGraphNode_t* after, size_t count, unsigned flags = 0),
                            (stream, after, 0, count, flags))
WARPSCOPE_WITHOUT_EDGE_DATA(cudaStreamGetCaptureInfo,
                            (cudaStream_t stream, cudaStreamCaptureStatus* status, unsigned long long* id,
                             cudaGraph_t* graph, const cudaGraphNode_t** after, size_t* count),
                            (stream, status, id, graph, after, 0, count))
WARPSCOPE_WITHOUT_EDGE_DATA(cudaGraphAddNode,
                            (cudaGraphNode_t * node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count,
                             cudaGraphNodeParams* work),
                            (node, graph, after, 0, count, work))
#undef WARPSCOPE_WITHOUT_EDGE_DATA

/* The form of CUDA 10 and 11. */
WARPSCOPE_WRAPPER cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                                  cudaGraphNode_t* faulty, cudaGraphExecUpdateResult* result) {
  cudaGraphExecUpdateResultInfo outcome = {cudaGraphExecUpdateError, 0, 0};
  const cudaError_t status = ::cudaGraphExecUpdate(executable, graph, &outcome);
  if (faulty) *faulty = outcome.errorNode;
  if (result) *result = outcome.result;
  return status;
}

template <class T>
WARPSCOPE_WRAPPER cudaError_t cudaSetupArgument(T argument, size_t offset) {
  return ::cudaSetupArgument((const void*)&argument, sizeof argument, offset);
}

template <class K>
WARPSCOPE_WRAPPER cudaError_t cudaLaunch(K* kernel) {
  return ::cudaLaunch((const void*)kernel);
}

/* In device code, clang turns a value of these two types into a 64-bit handle, which works as an object's does. */
#if defined(__clang__) && defined(__CUDA__)
#define WARPSCOPE_REFERENCE_TYPE(kind) __attribute__((device_builtin_##kind##_type))
#else
#define WARPSCOPE_REFERENCE_TYPE(kind)
#endif

template <class T, int Shape = cudaTextureType1D, cudaTextureReadMode Mode = cudaReadModeElementType>
struct WARPSCOPE_REFERENCE_TYPE(texture) texture : textureReference {
#ifndef __CUDA_ARCH__
  texture(int normalize = 0, cudaTextureFilterMode filter = cudaFilterModePoint,
          cudaTextureAddressMode address = cudaAddressModeClamp,
          cudaChannelFormatDesc format = cudaCreateChannelDesc<T>())
      : textureReference() {
    normalized = normalize;
    filterMode = filter;
    addressMode[0] = addressMode[1] = addressMode[2] = address;
    channelDesc = format;
  }
#endif
};

template <class T, int Shape = cudaSurfaceType1D>
struct WARPSCOPE_REFERENCE_TYPE(surface) surface : surfaceReference {};
#undef WARPSCOPE_REFERENCE_TYPE

#define WARPSCOPE_BINDER                                  \
  template <class T, int Shape, cudaTextureReadMode Mode> \
  WARPSCOPE_WRAPPER cudaError_t
#define WARPSCOPE_TEXTURE const texture<T, Shape, Mode>& reference

WARPSCOPE_BINDER cudaBindTexture(size_t* offset, WARPSCOPE_TEXTURE, const void* pointer,
                                 const cudaChannelFormatDesc& format, size_t size = UINT_MAX) {
  return ::cudaBindTexture(offset, &reference, pointer, &format, size);
}

WARPSCOPE_BINDER cudaBindTexture(size_t* offset, WARPSCOPE_TEXTURE, const void* pointer, size_t size = UINT_MAX) {
  return cudaBindTexture(offset, reference, pointer, cudaCreateChannelDesc<T>(), size);
}

WARPSCOPE_BINDER cudaBindTexture2D(size_t* offset, WARPSCOPE_TEXTURE, const void* pointer,
                                   const cudaChannelFormatDesc& format, size_t width, size_t height, size_t pitch) {
  return ::cudaBindTexture2D(offset, &reference, pointer, &format, width, height, pitch);
}

WARPSCOPE_BINDER cudaBindTexture2D(size_t* offset, WARPSCOPE_TEXTURE, const void* pointer, size_t width, size_t height,
                                   size_t pitch) {
  return cudaBindTexture2D(offset, reference, pointer, cudaCreateChannelDesc<T>(), width, height, pitch);
}

WARPSCOPE_BINDER cudaBindTextureToArray(WARPSCOPE_TEXTURE, cudaArray_const_t array,
                                        const cudaChannelFormatDesc& = cudaChannelFormatDesc()) {
  return ::cudaBindTextureToArray(&reference, array, 0);
}

WARPSCOPE_BINDER cudaBindTextureToMipmappedArray(WARPSCOPE_TEXTURE, cudaMipmappedArray_const_t mipmap,
                                                 const cudaChannelFormatDesc& = cudaChannelFormatDesc()) {
  return ::cudaBindTextureToMipmappedArray(&reference, mipmap, 0);
}

WARPSCOPE_BINDER cudaUnbindTexture(WARPSCOPE_TEXTURE) { return ::cudaUnbindTexture(&reference); }

#undef WARPSCOPE_TEXTURE
#undef WARPSCOPE_BINDER

template <class T, int Shape>
WARPSCOPE_WRAPPER cudaError_t cudaBindSurfaceToArray(const surface<T, Shape>& reference, cudaArray_const_t array,
                                                     const cudaChannelFormatDesc& = cudaChannelFormatDesc()) {
  return ::cudaBindSurfaceToArray(&reference, array, 0);
}
