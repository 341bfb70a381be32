#include "frontend/cuda/runtime/allocations.hpp"
#include "frontend/cuda/runtime/capture.hpp"
#include "frontend/session/host_buffers.hpp"
#include "sim/memory/parts.hpp"

namespace warpscope::cuda {
namespace {

constexpr size_t kPitchAlignment = 512;

void allocateInto(void** pointer, size_t size, MemoryKind kind, unsigned flags = 0) {
  out(pointer) = nullptr;
  requireNoStrictCapture();
  if (size == 0) return;
  Block& block = allocateBlock(currentDevice(), size, kind);
  block.flags = flags;
  *pointer = block.pointer();
}

/// Gives the pitch, which is 0 if there is nothing to allocate.
size_t allocatePitched(void** pointer, cudaExtent extent) {
  const size_t units = extent.width / kPitchAlignment + (extent.width % kPitchAlignment != 0 ? 1 : 0);
  size_t pitch = 0, slice = 0, size = 0;
  require(!__builtin_mul_overflow(units, kPitchAlignment, &pitch) &&
              !__builtin_mul_overflow(pitch, extent.height, &slice) &&
              !__builtin_mul_overflow(slice, extent.depth, &size),
          "its size overflows 64 bits");
  allocateInto(pointer, size, MemoryKind::Device);
  if (size == 0) return 0;
  Parts* const parts = pitch == extent.width ? nullptr : session().memory().divide(*findBlock(*pointer)->allocation);
  if (parts != nullptr) parts->rows = {pitch, extent.width};
  return pitch;
}

Block& deviceBlockAt(void* pointer) {
  Block& block = blockStartingAt(pointer);
  require(block.allocation->kind != MemoryKind::Pinned, "the pointer is pinned host memory, which cudaFreeHost frees");
  require(block.allocation->kind != MemoryKind::Registered,
          "the pointer is the host's own memory; see cudaHostUnregister");
  require(!block.imported || block.pool, "the pointer is another process's memory; see cudaIpcCloseMemHandle");
  return block;
}

Release releaseOf(const Block& block) {
  const std::shared_ptr<GraphMemory> memory = block.graphMemory.lock();
  return {memory, memory ? nullptr : block.allocation};
}

/// A card waits for all its work before it frees memory, unless that is stream-ordered memory.
void freeDeviceMemory(void* pointer) {
  const Block* known = findBlock(pointer);
  if (known != nullptr && (known->pool || !known->graphMemory.expired()) && !known->imported)
    return releaseUnordered(releaseOf(deviceBlockAt(pointer)), *known->device);
  synchronizeDevices();
  releaseBlock(deviceBlockAt(pointer));
}

Block& hostBlockHolding(const void* pointer) {
  Block* block = findBlock(pointer);
  require(block != nullptr && isHostVisible(*block->allocation), "the pointer is not pinned or registered host memory");
  return *block;
}

void allocateInStream(void** pointer, size_t size, cudaMemPool_t handle, cudaStream_t stream) {
  out(pointer) = nullptr;
  const std::shared_ptr<MemoryPool> pool = runtime().pools.share(handle);
  if (size == 0) return;
  if (streamFor(stream)->point.capture) {
    const auto memory = allocateGraphMemory(*pool->device, size);
    submit(Allocate{memory}, stream);
    *pointer = reinterpret_cast<void*>(memory->allocation->base);
    return;
  }
  requireNoStrictCapture();
  const Block& block = allocateFromPool(pool, size);
  *pointer = block.pointer();
  submit(Allocate{.pooled = block.allocation}, stream);
}

}  // namespace

extern "C" {

cudaError_t cudaMalloc(void** pointer, size_t size) {
  return serve([&] { allocateInto(pointer, size, MemoryKind::Device); });
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  return serve([&] {
    out(pitch) = 0;
    *pitch = allocatePitched(pointer, {width, height, 1});
  });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pointer, cudaExtent extent) {
  return serve([&] {
    out(pointer) = {nullptr, 0, extent.width, extent.height};
    pointer->pitch = allocatePitched(&pointer->ptr, extent);
  });
}

cudaError_t cudaMallocManaged(void** pointer, size_t size, unsigned flags) {
  return serve([&] {
    currentDevice().requireFeature("ManagedMemory", "managed memory");
    require(size == 0 || flags == cudaMemAttachGlobal || flags == cudaMemAttachHost,
            "the flags must be cudaMemAttachGlobal or cudaMemAttachHost");
    allocateInto(pointer, size, MemoryKind::Managed);
  });
}

cudaError_t cudaFree(void* pointer) {
  return serve([&] {
    requireNoStrictCapture();
    if (pointer != nullptr) freeDeviceMemory(pointer);
  });
}

cudaError_t cudaMallocHost(void** pointer, size_t size) {
  return serve([&] { allocateInto(pointer, size, MemoryKind::Pinned); });
}

cudaError_t cudaHostAlloc(void** pointer, size_t size, unsigned flags) {
  return serve([&] {
    require(flags <= (cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined),
            "the flags hold an unknown bit");
    allocateInto(pointer, size, MemoryKind::Pinned, flags);
  });
}

cudaError_t cudaFreeHost(void* pointer) {
  return serve([&] {
    requireNoStrictCapture();
    if (pointer == nullptr) return;
    synchronizeDevices();
    require(findBlock(pointer) != nullptr || session().memory().nearest(addressOf(pointer)),
            "the pointer is not from cudaMallocHost or cudaHostAlloc");
    Block& block = blockStartingAt(pointer);
    require(block.allocation->kind == MemoryKind::Pinned,
            "the pointer is not pinned memory; cudaFree frees device and managed memory");
    releaseBlock(block);
  });
}

cudaError_t cudaHostRegister(void* pointer, size_t size, unsigned flags) {
  return serve([&] {
    requireNoStrictCapture();
    require(size > 0 && !session().memory().isReserved(addressOf(pointer)) && isMapped(addressOf(pointer), size),
            "the range is empty, or is not the host's own memory");
    require(flags < 2 * cudaHostRegisterReadOnly, "the flags hold an unknown bit");
    require((flags & (cudaHostRegisterReadOnly | cudaHostRegisterIoMemory)) != 0 || findBlock(pointer) != nullptr ||
                isWritable(addressOf(pointer), size),
            "the host may not write to the range; memory that is only read needs cudaHostRegisterReadOnly");
    registerBlock(currentDevice(), pointer, size).flags = flags;
  });
}

cudaError_t cudaHostUnregister(void* pointer) {
  return serve([&] {
    synchronizeDevices();
    const Block* block = findBlock(pointer);
    constexpr const char* kWhy = "the pointer was not given to cudaHostRegister";
    if (block == nullptr && pointer != nullptr) throw ApiError{cudaErrorHostMemoryNotRegistered, kWhy};
    require(block != nullptr && block->allocation->kind == MemoryKind::Registered, kWhy);
    releaseBlock(blockStartingAt(pointer));
  });
}

cudaError_t cudaHostGetDevicePointer(void** onDevice, void* onHost, unsigned flags) {
  return serve([&] {
    require(flags == 0, "the flags must be 0");
    require(hostBlockHolding(onHost).allocation->kind != MemoryKind::Managed,
            "the pointer is managed memory, which a kernel takes as it is");
    out(onDevice) = onHost;
  });
}

cudaError_t cudaHostGetFlags(unsigned* flags, void* pointer) {
  return serve([&] { out(flags) = hostBlockHolding(pointer).flags | cudaHostAllocMapped; });
}

cudaError_t cudaMemGetInfo(size_t* available, size_t* total) {
  return serve([&] {
    const Device& device = currentDevice();
    if (total) *total = device.profile->globalMemoryBytes;
    if (available) *available = device.profile->globalMemoryBytes - device.bytesInUse;
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return serve([&] {
    void* const same = const_cast<void*>(pointer);
    out(attributes) = {cudaMemoryTypeUnregistered, cudaInvalidDeviceId, nullptr, same};
    const Memory::Handle allocation = session().memory().find(addressOf(pointer));
    if (!allocation || allocation->kind == MemoryKind::Heap) return;
    const Block* block = findBlock(pointer);
    const bool onHost = isHostVisible(*allocation);
    *attributes = {allocation->kind == MemoryKind::Managed ? cudaMemoryTypeManaged
                   : onHost                                ? cudaMemoryTypeHost
                                                           : cudaMemoryTypeDevice,
                   block ? block->device->ordinal : currentDevice().ordinal, same, onHost ? same : nullptr};
  });
}

cudaError_t cudaMallocAsync(void** pointer, size_t size, cudaStream_t stream) {
  return serve([&] { allocateInStream(pointer, size, currentPoolOf(*streamFor(stream)->device), stream); });
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t size, cudaMemPool_t pool, cudaStream_t stream) {
  return serve([&] { allocateInStream(pointer, size, pool, stream); });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  return serve([&] {
    if (pointer == nullptr) return;
    if (const Block* block = findBlock(pointer); block != nullptr && block->allocation->kind == MemoryKind::Managed)
      throw ApiError{cudaErrorNotSupported, "managed memory cannot be freed in a stream", "call cudaFree"};
    if (streamFor(stream)->point.capture) return submit(makeRelease(pointer), stream);
    requireNoStrictCapture();
    submit(releaseOf(deviceBlockAt(pointer)), stream);
  });
}

}  // extern "C"
}  // namespace warpscope::cuda
