#include <algorithm>

#include "frontend/cuda/runtime/arrays.hpp"
#include "frontend/cuda/runtime/operations.hpp"

namespace warpscope::cuda {
namespace {

/// Such a copy takes turns with all the work of the devices that it involves.
void copyBetweenPeers(const Copy& copy, int toDevice, int fromDevice) {
  for (Device* device : {&deviceAt(toDevice), &deviceAt(fromDevice), &currentDevice()}) synchronize(*device);
  submit(copy, nullptr);
  synchronize(*streamFor(nullptr));
}

cudaPitchedPtr rows(const void* pointer, size_t pitch, size_t height) {
  return {const_cast<void*>(pointer), pitch, pitch, height};
}

Copy copy2D(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width, size_t height,
            cudaMemcpyKind kind) {
  return makeCopy({.srcPtr = rows(from, fromPitch, height),
                   .dstPtr = rows(to, toPitch, height),
                   .extent = {width, height, 1},
                   .kind = kind});
}

Copy peerCopy(void* to, int toDevice, const void* from, int fromDevice, size_t size) {
  for (const int device : {toDevice, fromDevice}) {
    if (size != 0) deviceAt(device);
  }
  return makeCopy(to, from, size, cudaMemcpyDeviceToDevice);
}

Copy peerCopy(const cudaMemcpy3DPeerParms& copy) {
  deviceAt(copy.dstDevice);
  deviceAt(copy.srcDevice);
  return makeCopy({copy.srcArray, copy.srcPos, copy.srcPtr, copy.dstArray, copy.dstPos, copy.dstPtr, copy.extent,
                   cudaMemcpyDeviceToDevice});
}

enum class Way { ToArray, FromArray };

Copy arrayCopy(Way way, cudaArray_const_t array, size_t x, size_t y, const void* pointer, size_t pitch, size_t width,
               size_t height, cudaMemcpyKind kind) {
  cudaMemcpy3DParms copy{.srcPtr = rows(pointer, pitch, height),
                         .dstArray = const_cast<cudaArray_t>(array),
                         .dstPos = {texelsIn(array, x), y, 0},
                         .extent = {texelsIn(array, width), height, 1},
                         .kind = kind};
  if (way == Way::FromArray) {
    std::swap(copy.srcArray, copy.dstArray);
    std::swap(copy.srcPos, copy.dstPos);
    std::swap(copy.srcPtr, copy.dstPtr);
  }
  return makeCopy(copy);
}

/// A run of bytes that wraps from row to row: the rest of one row, whole rows, and the start of another.
void submitRun(Way way, cudaArray_const_t array, size_t x, size_t y, const void* pointer, size_t size,
               cudaMemcpyKind kind, std::optional<cudaStream_t> stream) {
  const size_t rowBytes = arrayFor(array).image.rowPitch;
  require(x < rowBytes, "the offset lies beyond the array's row");
  std::vector<Copy> parts;
  for (size_t done = 0; done < size; x = 0) {
    const size_t width = std::min(rowBytes - x, size - done);
    const size_t height = width == rowBytes ? (size - done) / rowBytes : 1;
    parts.push_back(
        arrayCopy(way, array, x, y, static_cast<const std::byte*>(pointer) + done, width, width, height, kind));
    done += width * height;
    y += height;
  }
  for (const Copy& part : parts) stream ? submit(part, *stream) : submitBlocking(part);
}

Fill fill3D(cudaPitchedPtr to, int value, cudaExtent extent) {
  return makeFill({to.ptr, to.pitch, static_cast<unsigned char>(value), 1, extent.width, extent.height}, extent.depth,
                  to.pitch * to.ysize);
}

Fill fill2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return fill3D(rows(to, pitch, height), value, {width, height, 1});
}

}  // namespace

extern "C" {

cudaError_t cudaMemcpy(void* to, const void* from, size_t size, cudaMemcpyKind kind) {
  return serve([&] { submitBlocking(makeCopy(to, from, size, kind)); });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t size, cudaMemcpyKind kind, cudaStream_t stream) {
  return serve([&] { submit(makeCopy(to, from, size, kind), stream); });
}

cudaError_t cudaMemcpy2D(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width, size_t height,
                         cudaMemcpyKind kind) {
  return serve([&] { submitBlocking(copy2D(to, toPitch, from, fromPitch, width, height, kind)); });
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width, size_t height,
                              cudaMemcpyKind kind, cudaStream_t stream) {
  return serve([&] { submit(copy2D(to, toPitch, from, fromPitch, width, height, kind), stream); });
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* copy) {
  return serve([&] { submitBlocking(makeCopy(in(copy))); });
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* copy, cudaStream_t stream) {
  return serve([&] { submit(makeCopy(in(copy)), stream); });
}

cudaError_t cudaMemcpyPeer(void* to, int toDevice, const void* from, int fromDevice, size_t size) {
  return serve([&] {
    if (size != 0) copyBetweenPeers(peerCopy(to, toDevice, from, fromDevice, size), toDevice, fromDevice);
  });
}

cudaError_t cudaMemcpyPeerAsync(void* to, int toDevice, const void* from, int fromDevice, size_t size,
                                cudaStream_t stream) {
  return serve([&] { submit(peerCopy(to, toDevice, from, fromDevice, size), stream); });
}

cudaError_t cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms* copy) {
  return serve([&] {
    const Copy checked = peerCopy(in(copy));
    copyBetweenPeers(checked, copy->dstDevice, copy->srcDevice);
  });
}

cudaError_t cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms* copy, cudaStream_t stream) {
  return serve([&] { submit(peerCopy(in(copy)), stream); });
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t fromPitch, size_t width,
                                size_t height, cudaMemcpyKind kind) {
  return serve([&] { submitBlocking(arrayCopy(Way::ToArray, to, x, y, from, fromPitch, width, height, kind)); });
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from, size_t fromPitch,
                                     size_t width, size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return serve([&] { submit(arrayCopy(Way::ToArray, to, x, y, from, fromPitch, width, height, kind), stream); });
}

cudaError_t cudaMemcpy2DFromArray(void* to, size_t toPitch, cudaArray_const_t from, size_t x, size_t y, size_t width,
                                  size_t height, cudaMemcpyKind kind) {
  return serve([&] { submitBlocking(arrayCopy(Way::FromArray, from, x, y, to, toPitch, width, height, kind)); });
}

cudaError_t cudaMemcpy2DFromArrayAsync(void* to, size_t toPitch, cudaArray_const_t from, size_t x, size_t y,
                                       size_t width, size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return serve([&] { submit(arrayCopy(Way::FromArray, from, x, y, to, toPitch, width, height, kind), stream); });
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t size, cudaMemcpyKind kind) {
  return serve([&] { submitRun(Way::ToArray, to, x, y, from, size, kind, std::nullopt); });
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from, size_t size,
                                   cudaMemcpyKind kind, cudaStream_t stream) {
  return serve([&] { submitRun(Way::ToArray, to, x, y, from, size, kind, stream); });
}

cudaError_t cudaMemcpyFromArray(void* to, cudaArray_const_t from, size_t x, size_t y, size_t size,
                                cudaMemcpyKind kind) {
  return serve([&] { submitRun(Way::FromArray, from, x, y, to, size, kind, std::nullopt); });
}

cudaError_t cudaMemcpyFromArrayAsync(void* to, cudaArray_const_t from, size_t x, size_t y, size_t size,
                                     cudaMemcpyKind kind, cudaStream_t stream) {
  return serve([&] { submitRun(Way::FromArray, from, x, y, to, size, kind, stream); });
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t size, size_t offset, cudaMemcpyKind kind) {
  return serve([&] { submitBlocking(makeCopyToSymbol(symbol, from, size, offset, kind)); });
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t size, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream) {
  return serve([&] { submit(makeCopyToSymbol(symbol, from, size, offset, kind), stream); });
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t size, size_t offset, cudaMemcpyKind kind) {
  return serve([&] { submitBlocking(makeCopyFromSymbol(to, symbol, size, offset, kind)); });
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t size, size_t offset, cudaMemcpyKind kind,
                                      cudaStream_t stream) {
  return serve([&] { submit(makeCopyFromSymbol(to, symbol, size, offset, kind), stream); });
}

cudaError_t cudaMemset(void* to, int value, size_t size) {
  return serve([&] { submitBlocking(fill2D(to, size, value, size, 1)); });
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t size, cudaStream_t stream) {
  return serve([&] { submit(fill2D(to, size, value, size, 1), stream); });
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return serve([&] { submitBlocking(fill2D(to, pitch, value, width, height)); });
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height, cudaStream_t stream) {
  return serve([&] { submit(fill2D(to, pitch, value, width, height), stream); });
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent) {
  return serve([&] { submitBlocking(fill3D(to, value, extent)); });
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent, cudaStream_t stream) {
  return serve([&] { submit(fill3D(to, value, extent), stream); });
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t toX, size_t toY, cudaArray_const_t from, size_t fromX,
                                     size_t fromY, size_t width, size_t height, cudaMemcpyKind kind) {
  return serve([&] {
    submitBlocking(makeCopy({.srcArray = const_cast<cudaArray_t>(from),
                             .srcPos = {texelsIn(from, fromX), fromY, 0},
                             .dstArray = to,
                             .dstPos = {texelsIn(to, toX), toY, 0},
                             .extent = {texelsIn(to, width), height, 1},
                             .kind = kind}));
  });
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
  return serve([&] { out(pointer) = reinterpret_cast<void*>(variableFor(symbol)->base); });
}

cudaError_t cudaGetSymbolSize(size_t* size, const void* symbol) {
  return serve([&] { out(size) = variableFor(symbol)->size; });
}

}  // extern "C"
}  // namespace warpscope::cuda
