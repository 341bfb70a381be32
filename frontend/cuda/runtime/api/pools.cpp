// Memory pools. One holds no spare memory here, so it is always trimmed.

#include <algorithm>
#include <cstring>
#include <span>

#include "frontend/cuda/runtime/allocations.hpp"

namespace warpscope::cuda {
namespace {

cudaMemPool_t defaultPoolOf(Device& device) {
  if (device.defaultPool == nullptr) device.defaultPool = makePool(device, 0);
  return device.defaultPool;
}

/// For the calls that take a bad number for a bad value.
Device& deviceOfPool(int ordinal) {
  require(static_cast<size_t>(ordinal) < devicesInView().size(), "there is no device with that number");
  return deviceAt(ordinal);
}

Device& deviceAccessing(cudaMemLocation location) {
  require(location.type != cudaMemLocationTypeInvalid, "the location has no type");
  if (location.type != cudaMemLocationTypeDevice) fail(cudaErrorNotSupported, "the host cannot use a device's pool");
  return deviceAt(location.id);
}

/// The first attributes are ints, and the rest 64-bit.
size_t sizeOf(cudaMemPoolAttr attribute) {
  require(attribute >= cudaMemPoolReuseFollowEventDependencies && attribute <= cudaMemPoolAttrUsedMemHigh,
          "the attribute is not a cudaMemPoolAttr");
  return attribute < cudaMemPoolAttrReleaseThreshold ? sizeof(int) : sizeof(uint64_t);
}

void updateUsage(MemoryPool& pool) {
  const auto update = [&](cudaMemPoolAttr current, cudaMemPoolAttr peak, uint64_t bytes) {
    pool.attributes[current] = bytes;
    pool.attributes[peak] = std::max(pool.attributes[peak], bytes);
  };
  update(cudaMemPoolAttrUsedMemCurrent, cudaMemPoolAttrUsedMemHigh, pool.bytesInUse);
  update(cudaMemPoolAttrReservedMemCurrent, cudaMemPoolAttrReservedMemHigh, inPoolSteps(pool.bytesInUse));
}

}  // namespace

cudaMemPool_t makePool(Device& device, uint64_t maxBytes) {
  device.requireFeature("MemoryPoolsSupported", "memory pools");
  auto pool = std::make_shared<MemoryPool>(MemoryPool{&device, inPoolSteps(maxBytes)});
  for (const auto reuse : {cudaMemPoolReuseFollowEventDependencies, cudaMemPoolReuseAllowOpportunistic,
                           cudaMemPoolReuseAllowInternalDependencies})
    pool->attributes[reuse] = 1;
  return runtime().pools.add(pool);
}

cudaMemPool_t currentPoolOf(Device& device) {
  return runtime().pools.all().contains(device.currentPool) ? device.currentPool : defaultPoolOf(device);
}

Block& allocateFromPool(const std::shared_ptr<MemoryPool>& pool, size_t size) {
  if (pool->maxBytes != 0 && size > pool->maxBytes - pool->bytesInUse)
    fail(cudaErrorMemoryAllocation, "the pool is limited to {} bytes", pool->maxBytes);
  Block& block = allocateBlock(*pool->device, size, MemoryKind::Device);
  block.pool = pool;
  pool->bytesInUse += size;
  updateUsage(*pool);
  confineToPeers(block);
  return block;
}

extern "C" {

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return serve([&] {
    require(in(properties).allocType != cudaMemAllocationTypeInvalid, "`allocType` is not set");
    require(properties->location.type != cudaMemLocationTypeInvalid, "the location has no type");
    require((properties->handleTypes & ~(cudaMemHandleTypePosixFileDescriptor | cudaMemHandleTypeFabric)) == 0,
            "`handleTypes` names a kind of handle that Linux does not have");
    if (properties->location.type != cudaMemLocationTypeDevice)
      failUnsupported("a memory pool on the host is not supported");
    out(pool) = makePool(deviceOfPool(properties->location.id), properties->maxSize);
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
    require(access != nullptr || count == 0, "the list is null");
    for (const cudaMemAccessDesc& wanted : std::span(access, count)) {
      const Device& device = deviceAccessing(wanted.location);
      if (&device == pool.device && wanted.flags != cudaMemAccessFlagsProtReadWrite)
        fail(cudaErrorInvalidDevice, "a pool's own device can always read and write it");
      pool.accessOfPeers[device.index] = wanted.flags;
    }
    confineToPeers();
  });
}

cudaError_t cudaMemPoolGetAccess(cudaMemAccessFlags* flags, cudaMemPool_t handle, cudaMemLocation* location) {
  return serve([&] {
    MemoryPool& pool = runtime().pools[handle];
    const Device& device = deviceAccessing(in(location));
    out(flags) = &device == pool.device ? cudaMemAccessFlagsProtReadWrite : pool.accessOfPeers[device.index];
  });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t /*bytesToKeep*/) {
  return serve([&] { runtime().pools.share(pool); });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t handle, cudaMemPoolAttr attribute, void* value) {
  return serve([&] {
    MemoryPool& pool = runtime().pools[handle];
    uint64_t given = 0;
    std::memcpy(&given, &in(static_cast<char*>(value)), sizeOf(attribute));
    require(attribute != cudaMemPoolAttrUsedMemCurrent && attribute != cudaMemPoolAttrReservedMemCurrent,
            "the attribute can only be read");
    require(attribute <= cudaMemPoolAttrReleaseThreshold || given == 0, "a peak can only be set back to 0");
    pool.attributes[attribute] = attribute < cudaMemPoolAttrReleaseThreshold ? std::min<uint64_t>(given, 1) : given;
    updateUsage(pool);
  });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t handle, cudaMemPoolAttr attribute, void* value) {
  return serve([&] {
    MemoryPool& pool = runtime().pools[handle];
    updateUsage(pool);
    const size_t size = sizeOf(attribute);
    std::memcpy(&out(static_cast<char*>(value)), &pool.attributes[attribute], size);
  });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  return serve([&] { out(pool) = defaultPoolOf(deviceAt(device)); });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  return serve([&] { out(pool) = currentPoolOf(deviceOfPool(device)); });
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
  return serve([&] {
    require(runtime().pools[pool].device == &deviceOfPool(device), "the pool belongs to another device");
    deviceAt(device).currentPool = pool;
  });
}

}  // extern "C"
}  // namespace warpscope::cuda
