#include <algorithm>
#include <span>

#include "frontend/cuda/runtime/allocations.hpp"
#include "frontend/cuda/runtime/capture.hpp"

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

size_t pitchFor(size_t width) {
  return sizeProduct(width / kPitchAlignment + (width % kPitchAlignment != 0 ? 1 : 0), kPitchAlignment);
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

/// Null for a managed variable, which keeps no hints.
Block* managedBlock(const void* pointer, size_t size) {
  require(requireDeviceRange(addressOf(pointer), size, "range")->kind == MemoryKind::Managed,
          "the range is not managed memory");
  return findBlock(pointer);
}

int deviceNumberOf(cudaMemLocation location) {
  require(location.type != cudaMemLocationTypeInvalid, "the location has no type");
  return location.type == cudaMemLocationTypeDevice ? deviceAt(location.id).index : cudaCpuDeviceId;
}

void advise(Block& block, cudaMemoryAdvise advice, cudaMemLocation location) {
  switch (advice) {
    case cudaMemAdviseSetReadMostly: block.readMostly = true; return;
    case cudaMemAdviseUnsetReadMostly: block.readMostly = false; return;
    case cudaMemAdviseSetPreferredLocation: block.preferredLocation = deviceNumberOf(location); return;
    case cudaMemAdviseUnsetPreferredLocation: block.preferredLocation = cudaInvalidDeviceId; return;
    case cudaMemAdviseSetAccessedBy: block.accessedBy.insert(deviceNumberOf(location)); return;
    case cudaMemAdviseUnsetAccessedBy: block.accessedBy.erase(deviceNumberOf(location)); return;
  }
  fail(cudaErrorInvalidValue, "the advice is not a cudaMemoryAdvise");
}

std::vector<int> hintsOf(const Block& block, cudaMemRangeAttribute attribute) {
  const auto locationType = [](int device) -> int {
    return device >= 0                 ? cudaMemLocationTypeDevice
           : device == cudaCpuDeviceId ? cudaMemLocationTypeHost
                                       : cudaMemLocationTypeInvalid;
  };
  switch (attribute) {
    case cudaMemRangeAttributeReadMostly: return {block.readMostly};
    case cudaMemRangeAttributeAccessedBy: return {block.accessedBy.begin(), block.accessedBy.end()};
    case cudaMemRangeAttributePreferredLocation:
    case cudaMemRangeAttributePreferredLocationId: return {block.preferredLocation};
    case cudaMemRangeAttributeLastPrefetchLocation:
    case cudaMemRangeAttributeLastPrefetchLocationId: return {block.lastPrefetch};
    case cudaMemRangeAttributePreferredLocationType: return {locationType(block.preferredLocation)};
    case cudaMemRangeAttributeLastPrefetchLocationType: return {locationType(block.lastPrefetch)};
  }
  fail(cudaErrorInvalidValue, "the attribute is not a cudaMemRangeAttribute");
}

cudaMemPool_t defaultPoolOf(Device& device) {
  if (device.defaultPool == nullptr) device.defaultPool = makePool(device, 0);
  return device.defaultPool;
}

cudaMemPool_t currentPoolOf(Device& device) {
  return runtime().pools.all().contains(device.currentPool) ? device.currentPool : defaultPoolOf(device);
}

/// The first attributes are ints, and the rest 64-bit.
size_t sizeOf(cudaMemPoolAttr attribute) {
  require(attribute >= cudaMemPoolReuseFollowEventDependencies && attribute <= cudaMemPoolAttrUsedMemHigh,
          "the attribute is not a cudaMemPoolAttr");
  return attribute < cudaMemPoolAttrReleaseThreshold ? sizeof(int) : sizeof(uint64_t);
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
  if (pool->maxBytes != 0 && size > pool->maxBytes - pool->bytesInUse)
    fail(cudaErrorMemoryAllocation, "the pool is limited to {} bytes", pool->maxBytes);
  Block& block = allocateBlock(*pool->device, size, MemoryKind::Device);
  block.pool = pool;
  pool->bytesInUse += size;
  for (const auto peak : {cudaMemPoolAttrUsedMemHigh, cudaMemPoolAttrReservedMemHigh})
    pool->attributes[peak] = std::max(pool->attributes[peak], pool->bytesInUse);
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
    out(pitch) = pitchFor(width);
    allocateInto(pointer, sizeProduct(*pitch, height), MemoryKind::Device);
  });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pointer, cudaExtent extent) {
  return serve([&] {
    out(pointer) = {nullptr, pitchFor(extent.width), extent.width, extent.height};
    allocateInto(&pointer->ptr, sizeProduct(sizeProduct(pointer->pitch, extent.height), extent.depth),
                 MemoryKind::Device);
  });
}

cudaError_t cudaMallocManaged(void** pointer, size_t size, unsigned flags) {
  return serve([&] {
    require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost,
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
    registerBlock(currentDevice(), pointer, size).flags = flags;
  });
}

cudaError_t cudaHostUnregister(void* pointer) {
  return serve([&] {
    synchronizeDevices();
    const Block* block = findBlock(pointer);
    if (block == nullptr || block->allocation->kind != MemoryKind::Registered)
      fail(cudaErrorHostMemoryNotRegistered, "the pointer was not given to cudaHostRegister");
    releaseBlock(blockStartingAt(pointer));
  });
}

cudaError_t cudaHostGetDevicePointer(void** onDevice, void* onHost, unsigned flags) {
  return serve([&] {
    require(flags == 0, "the flags must be 0");
    hostBlockHolding(onHost);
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
    if (!allocation) return;
    const Block* block = findBlock(pointer);
    const bool onHost = isHostVisible(*allocation);
    *attributes = {allocation->kind == MemoryKind::Managed ? cudaMemoryTypeManaged
                   : onHost                                ? cudaMemoryTypeHost
                                                           : cudaMemoryTypeDevice,
                   block ? block->device->index : currentDevice().index, same, onHost ? same : nullptr};
  });
}

// Managed memory is in one place here, so a hint is checked and remembered, and moves nothing.

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t size, cudaMemLocation to, unsigned flags,
                                 cudaStream_t stream) {
  return serve([&] {
    require(flags == 0, "the flags must be 0");
    requireUncapturedStream(stream);
    const int device = deviceNumberOf(to);
    if (Block* block = managedBlock(pointer, size)) block->lastPrefetch = device;
  });
}

cudaError_t cudaMemAdvise(const void* pointer, size_t size, cudaMemoryAdvise advice, cudaMemLocation location) {
  return serve([&] {
    if (Block* block = managedBlock(pointer, size)) advise(*block, advice, location);
  });
}

cudaError_t cudaMemRangeGetAttribute(void* value, size_t valueSize, cudaMemRangeAttribute attribute,
                                     const void* pointer, size_t size) {
  return serve([&] {
    require(valueSize > 0 && valueSize % sizeof(int) == 0, "the result's size is not a multiple of 4");
    const Block* block = managedBlock(pointer, size);
    const Block unhinted;
    std::vector<int> hints = hintsOf(block ? *block : unhinted, attribute);
    hints.resize(valueSize / sizeof(int), cudaInvalidDeviceId);
    std::ranges::copy(hints, &out(static_cast<int*>(value)));
  });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t size, unsigned /*flags*/) {
  return serve([&] {
    requireUncapturedStream(stream);
    managedBlock(pointer, size);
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
    if (streamFor(stream)->point.capture) return submit(makeRelease(pointer), stream);
    requireNoStrictCapture();
    submit(releaseOf(deviceBlockAt(pointer)), stream);
  });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return serve([&] {
    if (in(properties).location.type != cudaMemLocationTypeDevice)
      failUnsupported("a memory pool on the host is not supported");
    out(pool) = makePool(deviceAt(properties->location.id), properties->maxSize);
    runtime().pools[*pool].shareable = (properties->handleTypes & cudaMemHandleTypePosixFileDescriptor) != 0;
  });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  return serve([&] {
    require(runtime().pools[pool].device->defaultPool != pool, "a device's default pool cannot be destroyed");
    runtime().pools.remove(pool);
  });
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t handle, const cudaMemAccessDesc* access, size_t count) {
  return serve([&] {
    MemoryPool& pool = runtime().pools[handle];
    for (const cudaMemAccessDesc& wanted : std::span(&in(access), count)) {
      const int device = deviceNumberOf(wanted.location);
      require(device != pool.device->index || wanted.flags == cudaMemAccessFlagsProtReadWrite,
              "a pool's own device can always read and write it");
      pool.accessOfPeers[device] = wanted.flags;
    }
  });
}

cudaError_t cudaMemPoolGetAccess(cudaMemAccessFlags* flags, cudaMemPool_t handle, cudaMemLocation* location) {
  return serve([&] {
    MemoryPool& pool = runtime().pools[handle];
    const int device = deviceNumberOf(in(location));
    out(flags) = device == pool.device->index ? cudaMemAccessFlagsProtReadWrite : pool.accessOfPeers[device];
  });
}

// A pool here holds no spare memory, so it is always trimmed.
cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t /*bytesToKeep*/) {
  return serve([&] { runtime().pools.share(pool); });
}
cudaError_t cudaDeviceGraphMemTrim(int device) {
  return serve([&] { deviceAt(device); });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return serve([&] {
    require(attribute != cudaMemPoolAttrUsedMemCurrent && attribute != cudaMemPoolAttrReservedMemCurrent,
            "the attribute can only be read");
    std::memcpy(&runtime().pools[pool].attributes[attribute], &in(static_cast<char*>(value)), sizeOf(attribute));
  });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t handle, cudaMemPoolAttr attribute, void* value) {
  return serve([&] {
    MemoryPool& pool = runtime().pools[handle];
    pool.attributes[cudaMemPoolAttrUsedMemCurrent] = pool.attributes[cudaMemPoolAttrReservedMemCurrent] =
        pool.bytesInUse;
    std::memcpy(&out(static_cast<char*>(value)), &pool.attributes[attribute], sizeOf(attribute));
  });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  return serve([&] { out(pool) = defaultPoolOf(deviceAt(device)); });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  return serve([&] { out(pool) = currentPoolOf(deviceAt(device)); });
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
  return serve([&] {
    require(runtime().pools[pool].device == &deviceAt(device), "the pool belongs to another device");
    deviceAt(device).currentPool = pool;
  });
}

}  // extern "C"
}  // namespace warpscope::cuda
