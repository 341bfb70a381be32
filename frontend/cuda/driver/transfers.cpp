#include <optional>

#include "frontend/cuda/driver/context.hpp"
#include "frontend/cuda/runtime/arrays.hpp"
#include "frontend/cuda/runtime/copy_checks.hpp"

namespace warpscope::cuda {
namespace {

/// The stream of an asynchronous call; empty for one that waits.
using Queue = std::optional<CUstream>;

void issue(Operation operation, Queue queue) {
  queue ? submit(std::move(operation), *queue) : submitBlocking(std::move(operation));
}

/// One end of a copy.
struct End {
  CUmemorytype type;
  const void* pointer = nullptr;
  CUarray array = nullptr;
  cudaPos at{};                  ///< With x in bytes.
  size_t pitch = 0, height = 0;  ///< 0 is as small as the copy allows.

  bool isArray() const { return type == CU_MEMORYTYPE_ARRAY; }
};

End host(const void* pointer) { return {CU_MEMORYTYPE_HOST, pointer}; }
End device(CUdeviceptr address) { return {CU_MEMORYTYPE_DEVICE, pointerTo(address)}; }
End anywhere(CUdeviceptr address) { return {CU_MEMORYTYPE_UNIFIED, pointerTo(address)}; }
End array(CUarray handle, size_t offset) { return {CU_MEMORYTYPE_ARRAY, nullptr, handle, {offset, 0, 0}}; }

cudaMemcpyKind directionOf(const End& to, const End& from) {
  for (const CUmemorytype type : {to.type, from.type}) {
    require(type >= CU_MEMORYTYPE_HOST && type <= CU_MEMORYTYPE_UNIFIED, "a memory type is not a CUmemorytype");
    if (type == CU_MEMORYTYPE_UNIFIED) return cudaMemcpyDefault;
  }
  if (from.type == CU_MEMORYTYPE_HOST)
    return to.type == CU_MEMORYTYPE_HOST ? cudaMemcpyHostToHost : cudaMemcpyHostToDevice;
  return to.type == CU_MEMORYTYPE_HOST ? cudaMemcpyDeviceToHost : cudaMemcpyDeviceToDevice;
}

/// The runtime counts in texels where an array takes part.
size_t inUnitsOf(const End& end, size_t bytes) {
  require(!end.isArray() || end.array != nullptr, "the array is null");
  return end.isArray() ? texelsIn(runtimeArray(end.array), bytes) : bytes;
}

void copy(const End& to, const End& from, cudaExtent extent, Queue queue) {
  if (isEmpty(extent)) return;
  const auto place = [&](const End& end, cudaArray_t& handle, cudaPos& at, cudaPitchedPtr& pointer) {
    at = {inUnitsOf(end, end.at.x), end.at.y, end.at.z};
    if (end.isArray()) {
      handle = runtimeArray(end.array);
    } else {
      pointer = {const_cast<void*>(end.pointer), end.pitch != 0 ? end.pitch : at.x + extent.width, extent.width,
                 end.height != 0 ? end.height : at.y + extent.height};
    }
  };
  cudaMemcpy3DParms parameters{.extent = extent, .kind = directionOf(to, from)};
  parameters.extent.width = inUnitsOf(to.isArray() ? to : from, extent.width);
  place(to, parameters.dstArray, parameters.dstPos, parameters.dstPtr);
  place(from, parameters.srcArray, parameters.srcPos, parameters.srcPtr);
  issue(makeCopy(parameters), queue);
}

void copy(const End& to, const End& from, size_t size, Queue queue = {}) { copy(to, from, {size, 1, 1}, queue); }

/// For both CUDA_MEMCPY2D and CUDA_MEMCPY3D.
template <typename Shape>
std::pair<End, End> endsOf(const Shape& shape) {
  const auto pointer = [](CUmemorytype type, const void* onHost, CUdeviceptr onDevice) -> const void* {
    return type == CU_MEMORYTYPE_HOST ? onHost : pointerTo(onDevice);
  };
  return {{shape.dstMemoryType,
           pointer(shape.dstMemoryType, shape.dstHost, shape.dstDevice),
           shape.dstArray,
           {shape.dstXInBytes, shape.dstY, 0},
           shape.dstPitch},
          {shape.srcMemoryType,
           pointer(shape.srcMemoryType, shape.srcHost, shape.srcDevice),
           shape.srcArray,
           {shape.srcXInBytes, shape.srcY, 0},
           shape.srcPitch}};
}

void copy(const CUDA_MEMCPY2D& shape, Queue queue = {}) {
  const auto [to, from] = endsOf(shape);
  copy(to, from, {shape.WidthInBytes, shape.Height, 1}, queue);
}

void copy(const CUDA_MEMCPY3D& shape, Queue queue = {}) {
  auto [to, from] = endsOf(shape);
  to.at.z = shape.dstZ;
  to.height = shape.dstHeight;
  from.at.z = shape.srcZ;
  from.height = shape.srcHeight;
  copy(to, from, {shape.WidthInBytes, shape.Height, shape.Depth}, queue);
}

template <typename Element>
void fill(CUdeviceptr to, size_t pitch, Element value, size_t width, size_t height, Queue queue = {}) {
  require(width == 0 || (to % sizeof value == 0 && (height == 1 || pitch % sizeof value == 0)),
          "the address or pitch is not aligned for the elements");
  issue(makeFill({pointerTo(to), pitch, value, sizeof value, width, height}), queue);
}

}  // namespace

extern "C" {

CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t size) {
  return inContext([&] { copy(anywhere(to), anywhere(from), size); });
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
  return inContext([&] { copy(anywhere(to), anywhere(from), size, stream); });
}

CUresult cuMemcpyPeer(CUdeviceptr to, CUcontext /*toContext*/, CUdeviceptr from, CUcontext /*fromContext*/,
                      size_t size) {
  return inContext([&] { copy(device(to), device(from), size); });
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext /*toContext*/, CUdeviceptr from, CUcontext /*fromContext*/,
                           size_t size, CUstream stream) {
  return inContext([&] { copy(device(to), device(from), size, stream); });
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t size) {
  return inContext([&] { copy(device(to), host(from), size); });
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t size, CUstream stream) {
  return inContext([&] { copy(device(to), host(from), size, stream); });
}

CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, size_t size) {
  return inContext([&] { copy(host(to), device(from), size); });
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t size, CUstream stream) {
  return inContext([&] { copy(host(to), device(from), size, stream); });
}

CUresult cuMemcpyDtoD(CUdeviceptr to, CUdeviceptr from, size_t size) {
  return inContext([&] { copy(device(to), device(from), size); });
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
  return inContext([&] { copy(device(to), device(from), size, stream); });
}

CUresult cuMemcpyHtoA(CUarray to, size_t toOffset, const void* from, size_t size) {
  return inContext([&] { copy(array(to, toOffset), host(from), size); });
}

CUresult cuMemcpyHtoAAsync(CUarray to, size_t toOffset, const void* from, size_t size, CUstream stream) {
  return inContext([&] { copy(array(to, toOffset), host(from), size, stream); });
}

CUresult cuMemcpyAtoH(void* to, CUarray from, size_t fromOffset, size_t size) {
  return inContext([&] { copy(host(to), array(from, fromOffset), size); });
}

CUresult cuMemcpyAtoHAsync(void* to, CUarray from, size_t fromOffset, size_t size, CUstream stream) {
  return inContext([&] { copy(host(to), array(from, fromOffset), size, stream); });
}

CUresult cuMemcpyDtoA(CUarray to, size_t toOffset, CUdeviceptr from, size_t size) {
  return inContext([&] { copy(array(to, toOffset), device(from), size); });
}

CUresult cuMemcpyAtoD(CUdeviceptr to, CUarray from, size_t fromOffset, size_t size) {
  return inContext([&] { copy(device(to), array(from, fromOffset), size); });
}

CUresult cuMemcpyAtoA(CUarray to, size_t toOffset, CUarray from, size_t fromOffset, size_t size) {
  return inContext([&] { copy(array(to, toOffset), array(from, fromOffset), size); });
}

CUresult cuMemcpy2D(const CUDA_MEMCPY2D* shape) {
  return inContext([&] { copy(in(shape)); });
}

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D* shape, CUstream stream) {
  return inContext([&] { copy(in(shape), stream); });
}

CUresult cuMemcpy2DUnaligned(const CUDA_MEMCPY2D* shape) {
  return inContext([&] { copy(in(shape)); });
}

CUresult cuMemcpy3D(const CUDA_MEMCPY3D* shape) {
  return inContext([&] { copy(in(shape)); });
}

CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D* shape, CUstream stream) {
  return inContext([&] { copy(in(shape), stream); });
}

CUresult cuMemsetD8(CUdeviceptr to, unsigned char value, size_t count) {
  return inContext([&] { fill(to, 0, value, count, 1); });
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t count, CUstream stream) {
  return inContext([&] { fill(to, 0, value, count, 1, stream); });
}

CUresult cuMemsetD2D8(CUdeviceptr to, size_t pitch, unsigned char value, size_t width, size_t height) {
  return inContext([&] { fill(to, pitch, value, width, height); });
}

CUresult cuMemsetD2D8Async(CUdeviceptr to, size_t pitch, unsigned char value, size_t width, size_t height,
                           CUstream stream) {
  return inContext([&] { fill(to, pitch, value, width, height, stream); });
}

CUresult cuMemsetD16(CUdeviceptr to, unsigned short value, size_t count) {
  return inContext([&] { fill(to, 0, value, count, 1); });
}

CUresult cuMemsetD16Async(CUdeviceptr to, unsigned short value, size_t count, CUstream stream) {
  return inContext([&] { fill(to, 0, value, count, 1, stream); });
}

CUresult cuMemsetD2D16(CUdeviceptr to, size_t pitch, unsigned short value, size_t width, size_t height) {
  return inContext([&] { fill(to, pitch, value, width, height); });
}

CUresult cuMemsetD2D16Async(CUdeviceptr to, size_t pitch, unsigned short value, size_t width, size_t height,
                            CUstream stream) {
  return inContext([&] { fill(to, pitch, value, width, height, stream); });
}

CUresult cuMemsetD32(CUdeviceptr to, unsigned value, size_t count) {
  return inContext([&] { fill(to, 0, value, count, 1); });
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream) {
  return inContext([&] { fill(to, 0, value, count, 1, stream); });
}

CUresult cuMemsetD2D32(CUdeviceptr to, size_t pitch, unsigned value, size_t width, size_t height) {
  return inContext([&] { fill(to, pitch, value, width, height); });
}

CUresult cuMemsetD2D32Async(CUdeviceptr to, size_t pitch, unsigned value, size_t width, size_t height,
                            CUstream stream) {
  return inContext([&] { fill(to, pitch, value, width, height, stream); });
}

}  // extern "C"
}  // namespace warpscope::cuda
