#include <cstring>
#include <span>

#include "frontend/cuda/driver/context.hpp"
#include "frontend/cuda/runtime/allocations.hpp"

namespace warpscope::cuda {
namespace {

/// Runs one of the runtime's allocators, and gives what it made to the current context.
template <typename Allocator>
void* allocate(const Allocator& allocator) {
  void* pointer = nullptr;
  allocator(&pointer);
  if (const Block* block = findBlock(pointer); block != nullptr && block->graphMemory.expired()) {
    own(pointer, [allocation = block->allocation] {
      if (!allocation->freed) releaseBlock(blockStartingAt(pointerTo(allocation->base)));
    });
  }
  return pointer;
}

template <typename Allocator>
void allocateInto(CUdeviceptr* address, size_t size, const Allocator& allocator) {
  out(address) = 0;
  require(size > 0, "the size is 0");
  *address = addressOf(allocate(allocator));
}

cudaMemLocation locationOf(CUmemLocation location) { return {same<cudaMemLocationType>(location.type), location.id}; }

cudaMemLocation locationOf(CUdevice device) {
  return {device == CU_DEVICE_CPU ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, device};
}

template <typename T>
void put(void* to, T value) {
  std::memcpy(&out(static_cast<char*>(to)), &value, sizeof(T));  // NOLINT(bugprone-sizeof-expression)
}

cudaMemPool_t handleOfPool(const std::shared_ptr<MemoryPool>& pool) {
  for (const auto& [handle, known] : runtime().pools.all()) {
    if (known == pool) return handle;
  }
  return nullptr;
}

/// A pointer that CUDA does not know has 0 for everything but its device and its host pointer.
void describePointer(void* value, CUpointer_attribute attribute, CUdeviceptr address) {
  cudaPointerAttributes known{};
  cudaPointerGetAttributes(&known, pointerTo(address));
  const Memory::Handle allocation = session().memory().find(address);
  const DeviceAddress base = allocation ? allocation->base : 0;
  const Block* block = findBlock(pointerTo(address));
  const bool managed = known.type == cudaMemoryTypeManaged;
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT: {
      const Context* owner = ownerOf(pointerTo(base));
      return put(value, owner ? owner->handle : allocation ? primaryContext(known.device).handle : nullptr);
    }
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE: return put<unsigned>(value, managed ? cudaMemoryTypeDevice : known.type);
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER: return put(value, known.devicePointer);
    case CU_POINTER_ATTRIBUTE_HOST_POINTER: return put(value, known.hostPointer);
    case CU_POINTER_ATTRIBUTE_IS_MANAGED: return put<unsigned>(value, managed);
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: return put(value, known.device);
    case CU_POINTER_ATTRIBUTE_BUFFER_ID:
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR: return put(value, base);
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE: return put<size_t>(value, allocation ? allocation->size : 0);
    case CU_POINTER_ATTRIBUTE_MAPPED: return put<unsigned>(value, allocation != nullptr);
    case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS: return put<unsigned>(value, managed);
    case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
      return put<unsigned>(value, block != nullptr && !block->pool && known.type == cudaMemoryTypeDevice);
    case CU_POINTER_ATTRIBUTE_ACCESS_FLAGS:
      return put<unsigned>(value, allocation ? CU_MEM_ACCESS_FLAGS_PROT_READWRITE : 0);
    case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE: return put(value, block ? handleOfPool(block->pool) : nullptr);
    default:
      require(attribute >= CU_POINTER_ATTRIBUTE_CONTEXT && attribute <= CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE,
              "the attribute is not a CUpointer_attribute");
      failUnsupported(fmt::format("pointer attribute {} is not supported", static_cast<int>(attribute)));
  }
}

}  // namespace

extern "C" {

CUresult cuMemGetInfo(size_t* available, size_t* total) {
  return inContext([&] { cudaMemGetInfo(available, total); });
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t size) {
  return inContext([&] { allocateInto(address, size, [&](void** to) { cudaMalloc(to, size); }); });
}

CUresult cuMemAllocPitch(CUdeviceptr* address, size_t* pitch, size_t width, size_t height, unsigned elementBytes) {
  return inContext([&] {
    require(elementBytes == 4 || elementBytes == 8 || elementBytes == 16, "an element must have 4, 8 or 16 bytes");
    allocateInto(address, std::min(width, height), [&](void** to) { cudaMallocPitch(to, pitch, width, height); });
  });
}

CUresult cuMemAllocManaged(CUdeviceptr* address, size_t size, unsigned flags) {
  return inContext([&] { allocateInto(address, size, [&](void** to) { cudaMallocManaged(to, size, flags); }); });
}

CUresult cuMemAllocAsync(CUdeviceptr* address, size_t size, CUstream stream) {
  return inContext([&] { out(address) = addressOf(allocate([&](void** to) { cudaMallocAsync(to, size, stream); })); });
}

CUresult cuMemFree(CUdeviceptr address) {
  return afterInit([&] {
    cudaFree(pointerTo(address));
    disown(pointerTo(address));
  });
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
  return inContext([&] {
    cudaFreeAsync(pointerTo(address), stream);
    disown(pointerTo(address));
  });
}

CUresult cuMemGetAddressRange(CUdeviceptr* base, size_t* size, CUdeviceptr address) {
  return inContext([&] {
    const auto extent = extentAt(address);
    if (!extent) fail(cudaErrorSymbolNotFound, "the address lies in no allocation");
    if (base) *base = extent->first;
    if (size) *size = extent->second;
  });
}

CUresult cuMemAllocHost(void** pointer, size_t size) {
  return inContext([&] { out(pointer) = allocate([&](void** to) { cudaMallocHost(to, size); }); });
}

CUresult cuMemHostAlloc(void** pointer, size_t size, unsigned flags) {
  return inContext([&] { out(pointer) = allocate([&](void** to) { cudaHostAlloc(to, size, flags); }); });
}

CUresult cuMemFreeHost(void* pointer) {
  return afterInit([&] {
    cudaFreeHost(pointer);
    disown(pointer);
  });
}

CUresult cuMemHostRegister(void* pointer, size_t size, unsigned flags) {
  return inContext([&] {
    allocate([&](void** to) {
      cudaHostRegister(pointer, size, flags);
      *to = pointer;
    });
  });
}

CUresult cuMemHostUnregister(void* pointer) {
  return afterInit([&] {
    cudaHostUnregister(pointer);
    disown(pointer);
  });
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr* onDevice, void* onHost, unsigned flags) {
  return inContext([&] {
    void* pointer = nullptr;
    cudaHostGetDevicePointer(&pointer, onHost, flags);
    out(onDevice) = addressOf(pointer);
  });
}

CUresult cuMemHostGetFlags(unsigned* flags, void* pointer) {
  return inContext([&] { cudaHostGetFlags(flags, pointer); });
}

CUresult cuPointerGetAttribute(void* value, CUpointer_attribute attribute, CUdeviceptr address) {
  return afterInit([&] {
    // This is how programs tell host pointers from others, so it is no failure to report.
    const Memory::Handle allocation = session().memory().find(address);
    if (!extentAt(address) || (attribute == CU_POINTER_ATTRIBUTE_HOST_POINTER && !isHostVisible(*allocation)))
      throw ApiError{cudaErrorInvalidValue};
    describePointer(value, attribute, address);
  });
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** values, CUdeviceptr address) {
  return afterInit([&] {
    require(count > 0 && attributes != nullptr && values != nullptr, "a list is null or empty");
    for (unsigned i = 0; i < count; ++i) describePointer(values[i], attributes[i], address);
  });
}

CUresult cuMemPrefetchAsync_v2(CUdeviceptr address, size_t size, CUmemLocation to, unsigned flags, CUstream stream) {
  return inContext([&] { cudaMemPrefetchAsync(pointerTo(address), size, locationOf(to), flags, stream); });
}

CUresult cuMemAdvise_v2(CUdeviceptr address, size_t size, CUmem_advise advice, CUmemLocation location) {
  return inContext(
      [&] { cudaMemAdvise(pointerTo(address), size, same<cudaMemoryAdvise>(advice), locationOf(location)); });
}

// The parentheses keep the header's macros away from the names that older programs import.
CUresult(cuMemPrefetchAsync)(CUdeviceptr address, size_t size, CUdevice to, CUstream stream) {
  return inContext([&] { cudaMemPrefetchAsync(pointerTo(address), size, locationOf(to), 0, stream); });
}

CUresult(cuMemAdvise)(CUdeviceptr address, size_t size, CUmem_advise advice, CUdevice device) {
  return inContext(
      [&] { cudaMemAdvise(pointerTo(address), size, same<cudaMemoryAdvise>(advice), locationOf(device)); });
}

CUresult cuStreamAttachMemAsync(CUstream stream, CUdeviceptr address, size_t size, unsigned flags) {
  return inContext([&] { cudaStreamAttachMemAsync(stream, pointerTo(address), size, flags); });
}

}  // extern "C"
}  // namespace warpscope::cuda
