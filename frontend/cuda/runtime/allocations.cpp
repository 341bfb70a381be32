#include "frontend/cuda/runtime/allocations.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "frontend/cuda/runtime/arrays.hpp"
#include "frontend/cuda/runtime/portability_layers.hpp"
#include "frontend/session/host_lines.hpp"
#include "sim/base/text.hpp"

namespace warpscope::cuda {
namespace {

Block& addBlock(Device& device, const Memory::Handle& allocation) {
  return *(runtime().blocks[allocation->base] = std::make_shared<Block>(Block{allocation, &device}));
}

std::string atLine(HostSite site) {
  const SourceLocation where = locateHostSite(site);
  return where.line == 0 ? "" : fmt::format(" at {}:{}", where.file.substr(where.file.rfind('/') + 1), where.line);
}

std::string describe(const Allocation& allocation) {
  if (!allocation.name.empty())
    return fmt::format("`{}`, which has {}", allocation.name, counted(allocation.size, "byte"));
  return fmt::format("the {} allocated{}", counted(allocation.size, "byte"), atLine(allocation.allocatedAt));
}

/// Completes "the pointer ...", for one that is in no live allocation.
std::string describeStray(DeviceAddress address) {
  if (address == 0) return "is null";
  const Memory::Handle nearest = session().memory().nearest(address);
  if (!nearest) return "is not device memory";
  if (nearest->freed) return "was already freed" + atLine(nearest->freedAt);
  return fmt::format("lies outside {}, at byte {}", describe(*nearest), static_cast<int64_t>(address - nearest->base));
}

}  // namespace

GraphMemory::~GraphMemory() {
  const auto block = runtime().blocks.find(allocation->base);
  if (!live && block != runtime().blocks.end() && block->second->allocation == allocation) releaseBlock(*block->second);
}

void reserveDeviceBytes(Device& device, uint64_t size) {
  const uint64_t total = device.profile->globalMemoryBytes;
  if (size > total - device.bytesInUse) {
    fail(cudaErrorMemoryAllocation, "it asks for {}, and the {} has {} free of {}", byteSize(size),
         device.profile->name, byteSize(total - device.bytesInUse), byteSize(total));
  }
  device.bytesInUse += size;
}

uint64_t sizeProduct(uint64_t a, uint64_t b) {
  uint64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product)) fail(cudaErrorMemoryAllocation, "its size overflows 64 bits");
  return product;
}

Block& allocateBlock(Device& device, size_t size, MemoryKind kind) {
  const uint64_t onCard = kind == MemoryKind::Device ? size : 0;
  reserveDeviceBytes(device, onCard);
  const Memory::Handle allocation = session().memory().allocate(size, kind, withCallers(currentCall().site));
  if (!allocation) {
    device.bytesInUse -= onCard;
    throw ApiError{cudaErrorMemoryAllocation,
                   fmt::format("this host cannot give {}; a simulated GPU's memory is the host's", byteSize(size)),
                   "run a smaller problem"};
  }
  Block& block = addBlock(device, allocation);
  confineToPeers(block);
  return block;
}

void confineToPeers(const Block& block) {
  const Allocation& allocation = *block.allocation;
  if (runtime().devices.size() == 1 || allocation.kind != MemoryKind::Device || block.imported) return;
  uint32_t gpus = 0;
  for (const Device& device : runtime().devices) {
    const bool isLetIn = block.pool ? block.pool->accessOfPeers[device.index] != cudaMemAccessFlagsProtNone
                                    : device.peers.contains(block.device->index);
    // A graph's allocation names the devices that may use it, which are not kept.
    if (&device == block.device || isLetIn || !block.graphMemory.expired()) gpus |= 1U << device.index;
  }
  session().memory().confine(
      allocation.base,
      {{{allocation.base, allocation.end(), gpus}},
       "is another device's memory, to which this one has no peer access",
       block.pool ? "Give this device access with `cudaMemPoolSetAccess`, or copy the data over with `cudaMemcpyPeer`."
                  : "Check that `cudaSetDevice` named the same device for the allocation and the launch. To share the "
                    "memory, call `cudaDeviceEnablePeerAccess` on the kernel's device first."});
}

void confineToPeers() {
  for (const auto& [base, block] : runtime().blocks) confineToPeers(*block);
}

Block& registerBlock(Device& device, void* bytes, size_t size) {
  const Memory::Handle allocation = session().memory().adopt(bytes, size, MemoryKind::Registered, currentCall().site);
  if (!allocation) fail(cudaErrorHostMemoryAlreadyRegistered, "part of the range is already known to CUDA");
  return addBlock(device, allocation);
}

Block& importBlock(Device& device, int file, size_t size) {
  const Memory::Handle allocation = session().memory().mapFile(file, size, currentCall().site);
  if (!allocation) fail(cudaErrorMapBufferObjectFailed, "this host cannot map {}", byteSize(size));
  Block& block = addBlock(device, allocation);
  block.imported = true;
  return block;
}

std::shared_ptr<GraphMemory> allocateGraphMemory(Device& device, size_t size) {
  require(size > 0, "a graph cannot allocate 0 bytes");
  Block& block = allocateBlock(device, size, MemoryKind::Device);
  auto memory = std::make_shared<GraphMemory>(block.allocation);
  block.graphMemory = memory;
  confineToPeers(block);
  scheduler().setAllocated(block.allocation, false);
  return memory;
}

Block* findBlock(const void* pointer) {
  const Memory::Handle allocation = session().memory().find(addressOf(pointer));
  const auto block = allocation ? runtime().blocks.find(allocation->base) : runtime().blocks.end();
  return block == runtime().blocks.end() ? nullptr : block->second.get();
}

Block& blockStartingAt(const void* pointer) {
  const DeviceAddress address = addressOf(pointer);
  if (const auto block = runtime().blocks.find(address); block != runtime().blocks.end()) return *block->second;
  const Memory::Handle holder = session().memory().find(address);
  if (!holder) fail(cudaErrorInvalidValue, "the pointer {}", describeStray(address));
  require(holder->kind != MemoryKind::Heap, "the pointer was allocated in a kernel, and only a kernel can free it");
  require(holder->base != address, "the pointer is the address of a variable");
  fail(cudaErrorInvalidValue, "the pointer is {} into {}, not at their start", counted(address - holder->base, "byte"),
       describe(*holder));
}

void releaseBlock(Block& block) {
  const Memory::Handle allocation = block.allocation;
  const uint64_t owned = block.imported ? 0 : allocation->size;
  if (allocation->kind == MemoryKind::Device) block.device->bytesInUse -= owned;
  if (block.pool) block.pool->bytesInUse -= owned;
  if (allocation->kind == MemoryKind::Managed) runtime().hints.forget(allocation->base, allocation->size);
  unbindTexturesOf(allocation.get());
  session().memory().release(allocation->base, withCallers(currentCall().site));
  runtime().blocks.erase(allocation->base);
}

void releaseAllocations(const Device& device) {
  for (auto next = runtime().blocks.begin(); next != runtime().blocks.end();) {
    Block& block = *(next++)->second;
    // A pool belongs to the device itself, and what came from it outlasts a reset.
    if (block.device == &device && !block.pool) releaseBlock(block);
  }
}

Memory::Handle requireDeviceRange(DeviceAddress address, uint64_t size, const char* role) {
  Memory::Handle allocation = session().memory().find(address);
  if (!allocation) fail(cudaErrorInvalidValue, "the {} {}", role, describeStray(address));
  if (!allocation->holds(address, size)) {
    fail(cudaErrorInvalidValue, "the {} needs {} from byte {} of {}", role, counted(size, "byte"),
         grouped(address - allocation->base), describe(*allocation));
  }
  if (!session().memory().isOpen(address, size))
    fail(cudaErrorInvalidValue, "the {} lies in reserved addresses that have no memory mapped, or no access set", role);
  return allocation;
}

bool isWritable(uint64_t address, uint64_t size) {
  // Like a card's driver, this makes the pages exist.
  const uint64_t inPage = address % static_cast<uint64_t>(getpagesize());
  if (madvise(reinterpret_cast<void*>(address - inPage), size + inPage, MADV_POPULATE_WRITE) == 0) return true;
  // A kernel that does not know this advice refuses it for no pages too.
  return madvise(nullptr, 0, MADV_POPULATE_WRITE) != 0;
}

void reportLeak(const char* what, uint64_t bytes, uint64_t count, HostSite site, const char* freedBy) {
  session().addHostFinding(
      {.kind = FindingKind::Leak,
       .severity = Severity::Warning,
       .message = fmt::format("{} of {} in {} never freed", byteSize(bytes), what, counted(count, "allocation")),
       .fix = fmt::format("call {} once the memory is no longer needed", freedBy),
       .count = count},
      site, "allocated here");
}

void reportLeakedAllocations() {
  struct Leak {
    uint64_t bytes = 0, count = 0;
    HostSite site = nullptr;
    bool fromDriver = false;
  };
  // By line, since an unrolled loop has many sites on one.
  std::map<std::pair<SourceLocation, MemoryKind>, Leak> leaks;
  for (const auto& [base, held] : runtime().blocks) {
    const Block& block = *held;
    const Allocation& allocation = *block.allocation;
    const auto graphMemory = block.graphMemory.lock();
    // After a fault nothing can be freed.
    if (block.device->fault != cudaSuccess || allocation.kind == MemoryKind::Registered || block.imported ||
        (graphMemory && !graphMemory->live))
      continue;
    SourceLocation line = locateHostSite(allocation.allocatedAt);
    line.column = 0;
    Leak& leak = leaks[{line, allocation.kind}];
    leak = {leak.bytes + allocation.size, leak.count + 1, leak.count == 0 ? allocation.allocatedAt : leak.site,
            block.fromDriver};
  }
  for (const auto& [key, leak] : leaks) {
    if (isKeptByLayer(leak.site)) continue;
    const bool pinned = key.second == MemoryKind::Pinned;
    const char* what = pinned                              ? "pinned memory"
                       : key.second == MemoryKind::Managed ? "managed memory"
                                                           : "device memory";
    const std::string freedBy = fmt::format("{}Free{}", leak.fromDriver ? "cuMem" : "cuda", pinned ? "Host" : "");
    reportLeak(what, leak.bytes, leak.count, leak.site, freedBy.c_str());
  }
}

}  // namespace warpscope::cuda
