#include "frontend/cuda/runtime/copy_checks.hpp"

#include <algorithm>

#include "frontend/cuda/runtime/allocations.hpp"
#include "frontend/cuda/runtime/arrays.hpp"
#include "frontend/session/host_buffers.hpp"
#include "sim/base/text.hpp"

namespace warpscope::cuda {
namespace {

/// From the first byte to the last, or the largest number if that overflows.
uint64_t spanOf(const Side& side, cudaExtent extent) {
  uint64_t rows = 0, slices = 0, span = 0;
  const bool overflows = __builtin_mul_overflow(extent.height - 1, side.rowPitch, &rows) ||
                         __builtin_mul_overflow(extent.depth - 1, side.slicePitch, &slices) ||
                         __builtin_add_overflow(rows, slices, &span) ||
                         __builtin_add_overflow(span, extent.width, &span);
  return overflows ? UINT64_MAX : span;
}

bool fits(size_t start, size_t count, size_t size) { return count <= size && start <= size - count; }

Side arraySide(cudaArray_t handle, cudaPos at, cudaExtent texels, const char* role) {
  const Array& array = arrayFor(handle);
  const ImageLevel& image = array.image;
  if (!fits(at.x, texels.width, image.width) || !fits(at.y, texels.height, image.height) ||
      !fits(at.z, texels.depth, image.slices)) {
    fail(cudaErrorInvalidValue, "{}x{}x{} texels at ({}, {}, {}) do not fit the {} array of {}x{}x{}", texels.width,
         texels.height, texels.depth, at.x, at.y, at.z, role, image.width, image.height, image.slices);
  }
  return {addressOf(image.row(at.y, at.z) + at.x * array.format.bytes()),
          image.rowPitch,
          image.rowPitch * image.height,
          nullptr,
          true,
          &image};
}

/// A pitch or a slice height of 0 is none, which one row or one slice does not need.
void requireWithinPitches(const cudaPitchedPtr& pointer, cudaPos at, cudaExtent extent, const char* role) {
  if (extent.width > pointer.pitch && (extent.height > 1 || extent.depth > 1)) {
    fail(cudaErrorInvalidPitchValue, "rows of {} bytes are wider than the {}'s pitch of {}", extent.width, role,
         pointer.pitch);
  }
  if (extent.height > pointer.ysize && extent.depth > 1)
    fail(cudaErrorInvalidPitchValue, "{} rows are more than a slice of the {} has: {}", extent.height, role,
         pointer.ysize);
  if (pointer.pitch != 0 && !fits(at.x, extent.width, pointer.pitch)) {
    fail(cudaErrorInvalidValue, "{} from byte {} of a row reach past the {}'s pitch of {}",
         counted(extent.width, "byte"), at.x, role, pointer.pitch);
  }
  if (pointer.ysize != 0 && !fits(at.y, extent.height, pointer.ysize)) {
    fail(cudaErrorInvalidValue, "{} from row {} reach past a slice of the {}, which has {}",
         counted(extent.height, "row"), at.y, role, pointer.ysize);
  }
}

Side pointerSide(const cudaPitchedPtr& pointer, cudaPos at, cudaExtent extent, bool saidToBeOnDevice,
                 const char* role) {
  if (pointer.ptr != nullptr) requireWithinPitches(pointer, at, extent, role);
  Side side{addressOf(pointer.ptr), pointer.pitch, pointer.pitch * pointer.ysize};
  side.address = side.row(at.y, at.z) + at.x;
  const uint64_t span = spanOf(side, extent);

  const Memory& memory = session().memory();
  if (side.address == 0 || memory.isReserved(side.address) || memory.find(side.address)) {
    side.allocation = requireDeviceRange(side.address, span, role);
    side.onDevice = side.allocation->kind == MemoryKind::Managed ? saidToBeOnDevice : !isHostVisible(*side.allocation);
  } else if (isArrayHandle(pointer.ptr)) {
    throw ApiError{cudaErrorInvalidValue, fmt::format("the {} is a CUDA array, which has no address", role),
                   "copy with `cudaMemcpy2DToArray` or `cudaMemcpy2DFromArray`"};
  } else if (saidToBeOnDevice) {
    throw ApiError{cudaErrorInvalidValue,
                   fmt::format("the direction says that the {} is on the device, but it is a host pointer", role),
                   "the destination comes first and the source second; check both against the direction"};
  }
  return side;
}

bool writesDevice(cudaMemcpyKind kind) { return kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice; }
bool readsDevice(cudaMemcpyKind kind) { return kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice; }

Transfer findSides(const cudaMemcpy3DParms& copy) {
  const size_t toTexel = copy.dstArray ? arrayFor(copy.dstArray).format.bytes() : 0;
  const size_t fromTexel = copy.srcArray ? arrayFor(copy.srcArray).format.bytes() : 0;
  require(toTexel == 0 || fromTexel == 0 || toTexel == fromTexel, "the two arrays have texels of different sizes");
  require(!(copy.dstArray && copy.dstPtr.ptr) && !(copy.srcArray && copy.srcPtr.ptr),
          "one side is given both as an array and as a pointer");
  cudaExtent bytes = copy.extent;
  bytes.width *= std::max<size_t>({toTexel, fromTexel, 1});
  return {copy.dstArray ? arraySide(copy.dstArray, copy.dstPos, copy.extent, "destination")
                        : pointerSide(copy.dstPtr, copy.dstPos, bytes, writesDevice(copy.kind), "destination"),
          copy.srcArray ? arraySide(copy.srcArray, copy.srcPos, copy.extent, "source")
                        : pointerSide(copy.srcPtr, copy.srcPos, bytes, readsDevice(copy.kind), "source"),
          bytes};
}

/// Reports an overrun of the program's own buffer, and gives as much of `extent` as can be used all the same.
cudaExtent withinHostBuffer(const Side& side, cudaExtent extent, HostUse use) {
  if (side.onDevice || (side.allocation && side.allocation->kind != MemoryKind::Registered)) return extent;
  const uint64_t usable =
      checkHostBuffer(side.address, spanOf(side, extent), use, currentCall().name, [] { return currentCall().site; });
  const auto [width, height, depth] =
      boxWithin(usable, {extent.width, extent.height, extent.depth}, side.rowPitch, side.slicePitch);
  return {width, height, depth};
}

void requireDirection(const cudaMemcpy3DParms& copy) {
  if (static_cast<unsigned>(copy.kind) > cudaMemcpyDefault)
    fail(cudaErrorInvalidMemcpyDirection, "{} is not a cudaMemcpyKind", static_cast<int>(copy.kind));
  if (copy.kind != cudaMemcpyDefault &&
      ((copy.dstArray && !writesDevice(copy.kind)) || (copy.srcArray && !readsDevice(copy.kind))))
    fail(cudaErrorInvalidMemcpyDirection,
         "the direction says that an array is on the host, but arrays are on the device");
}

void requireOutsideHeap(const Side& side, const char* role) {
  if (!side.allocation || side.allocation->kind != MemoryKind::Heap) return;
  throw ApiError{cudaErrorInvalidValue,
                 fmt::format("the {} was allocated in a kernel, where the host cannot copy", role),
                 "let a kernel copy between it and memory from `cudaMalloc`"};
}

cudaMemcpy3DParms oneRow(void* to, const void* from, size_t size, cudaMemcpyKind kind) {
  return {.srcPtr = {const_cast<void*>(from), size, size, 1},
          .dstPtr = {to, size, size, 1},
          .extent = {size, 1, 1},
          .kind = kind};
}

void* symbolRange(const void* symbol, size_t offset, size_t size) {
  if (size == 0) return nullptr;
  const Memory::Handle variable = variableFor(symbol);
  if (size > variable->size || offset > variable->size - size) {
    fail(cudaErrorInvalidValue, "{} at offset {} do not fit `{}`, which has {}", counted(size, "byte"), offset,
         variable->name, grouped(variable->size));
  }
  return reinterpret_cast<void*>(variable->base + offset);
}

}  // namespace

Transfer resolve(const cudaMemcpy3DParms& copy) {
  Transfer transfer = findSides(copy);
  for (const auto& [side, role] : {std::pair(&transfer.to, "destination"), {&transfer.from, "source"}}) {
    const uint64_t span = spanOf(*side, transfer.extent);
    if (!side->onDevice && !side->allocation && !isMapped(side->address, span))
      fail(cudaErrorInvalidValue, "the host has no {} at the {}'s address", counted(span, "byte"), role);
  }
  return transfer;
}

Side filledSide(const Fill& fill) {
  const cudaMemsetParams& set = fill.parameters;
  Side side{addressOf(set.dst), set.pitch, fill.slicePitch};
  side.allocation = requireDeviceRange(
      side.address, spanOf(side, {set.width * set.elementSize, set.height, fill.slices}), "destination");
  return side;
}

Copy makeCopy(const cudaMemcpy3DParms& parameters) {
  const cudaMemcpyKind kind = parameters.kind;
  if (isEmpty(parameters.extent)) return {parameters};
  requireDirection(parameters);
  const Transfer transfer = findSides(parameters);
  requireOutsideHeap(transfer.to, "destination");
  requireOutsideHeap(transfer.from, "source");
  const bool wrongTo = transfer.to.onDevice && !writesDevice(kind),
             wrongFrom = transfer.from.onDevice && !readsDevice(kind);
  if (kind != cudaMemcpyDefault && (wrongTo || wrongFrom)) {
    warn(fmt::format("the direction given to `{}` says that the {} is on the host, but it is device memory",
                     currentCall().name, wrongTo ? "destination" : "source"),
         "give the direction that matches the pointers, or cudaMemcpyDefault");
  }
  Copy copy = classify(parameters, transfer);
  cudaExtent& extent = copy.parameters.extent;
  extent =
      withinHostBuffer(transfer.from, withinHostBuffer(transfer.to, transfer.extent, HostUse::Write), HostUse::Read);
  // Where an array takes part, the width counts texels.
  extent.width /= transfer.extent.width / parameters.extent.width;
  if (!isEmpty(extent)) resolve(copy.parameters);
  return copy;
}

Copy makeCopy(void* to, const void* from, size_t size, cudaMemcpyKind kind) {
  return makeCopy(oneRow(to, from, size, kind));
}

Copy makeKernelsCopy(void* to, const void* from, size_t size) {
  const cudaMemcpy3DParms row = oneRow(to, from, size, cudaMemcpyDeviceToDevice);
  return size == 0 ? Copy{row} : classify(row, resolve(row));
}

Copy makeCopyToSymbol(const void* symbol, const void* from, size_t size, size_t offset, cudaMemcpyKind kind) {
  void* to = symbolRange(symbol, offset, size);
  if (kind != cudaMemcpyDefault && !writesDevice(kind))
    fail(cudaErrorInvalidMemcpyDirection, "a copy to a symbol goes to the device");
  return makeCopy(to, from, size, kind);
}

Copy makeCopyFromSymbol(void* to, const void* symbol, size_t size, size_t offset, cudaMemcpyKind kind) {
  const void* from = symbolRange(symbol, offset, size);
  if (kind != cudaMemcpyDefault && !readsDevice(kind))
    fail(cudaErrorInvalidMemcpyDirection, "a copy from a symbol comes from the device");
  return makeCopy(to, from, size, kind);
}

Fill makeFill(const cudaMemsetParams& parameters, size_t slices, size_t slicePitch) {
  Fill fill{parameters, slices, slicePitch};
  const unsigned size = parameters.elementSize;
  require(size == 1 || size == 2 || size == 4, "an element must have 1, 2 or 4 bytes");
  if (isEmpty({parameters.width, parameters.height, slices})) return fill;
  require(parameters.width <= SIZE_MAX / size, "the width overflows 64 bits");
  require(parameters.height == 1 || parameters.width * size <= parameters.pitch, "a row is wider than the pitch");
  require(slicePitch == 0 || parameters.pitch == 0 || parameters.height <= slicePitch / parameters.pitch,
          "the extent is higher than a slice of the pitched pointer");
  const Side side = filledSide(fill);
  fill.isOnHost = side.hostMayTouch();
  const cudaExtent extent =
      withinHostBuffer(side, {parameters.width * size, parameters.height, slices}, HostUse::Write);
  fill.parameters.width = extent.width / size;
  fill.parameters.height = extent.height;
  fill.slices = extent.depth;
  return fill;
}

}  // namespace warpscope::cuda
