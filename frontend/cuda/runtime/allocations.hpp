#pragma once

#include "frontend/cuda/runtime/state.hpp"
#include "frontend/system/descriptor.hpp"

namespace warpscope::cuda {

struct MemoryPool {
  Device* device = nullptr;
  uint64_t maxBytes = 0;  ///< 0 means no limit of its own.
  uint64_t bytesInUse = 0;
  std::map<cudaMemPoolAttr, uint64_t> attributes;
  bool shareable = false;
  std::map<int, cudaMemAccessFlags> accessOfPeers;  ///< By index.
};

/// A pool takes memory from its card in these steps, and so do graphs.
inline uint64_t inPoolSteps(uint64_t bytes) {
  constexpr uint64_t kStep = uint64_t{32} << 20;
  return (bytes + kStep - 1) / kStep * kStep;
}

cudaMemPool_t makePool(Device& device, uint64_t maxBytes);
/// The pool that cudaMallocAsync takes from.
cudaMemPool_t currentPoolOf(Device& device);
Block& allocateFromPool(const std::shared_ptr<MemoryPool>& pool, size_t size);

struct GraphMemory;

/// What the runtime knows of an allocation that the program made, beyond what the simulator does.
struct Block {
  Memory::Handle allocation;
  Device* device = nullptr;
  unsigned flags = 0;
  bool fromDriver = currentCall().driverErrorName != nullptr;
  std::shared_ptr<MemoryPool> pool;
  std::weak_ptr<GraphMemory> graphMemory;
  Descriptor exportedFile{-1};  ///< Holds the contents once other processes may open them.
  bool imported = false;        ///< From another process.

  void* pointer() const { return reinterpret_cast<void*>(allocation->base); }
};

/// A graph's allocation has the same address in every launch, so it stays reserved while any graph can make it again.
struct GraphMemory {
  explicit GraphMemory(Memory::Handle reserved) : allocation(std::move(reserved)) {}
  GraphMemory(const GraphMemory&) = delete;
  GraphMemory& operator=(const GraphMemory&) = delete;
  ~GraphMemory();

  Memory::Handle allocation;
  bool live = false;
};

/// Counts against the card's memory, or fails if it has no room.
void reserveDeviceBytes(Device& device, uint64_t size);

/// `a * b`, or a failure to allocate if that overflows.
uint64_t sizeProduct(uint64_t a, uint64_t b);

Block& allocateBlock(Device& device, size_t size, MemoryKind kind);
Block& registerBlock(Device& device, void* bytes, size_t size);
Block& importBlock(Device& device, int file, size_t size);
std::shared_ptr<GraphMemory> allocateGraphMemory(Device& device, size_t size);

/// The block that holds `pointer`, or null.
Block* findBlock(const void* pointer);

/// The block that starts at `pointer`. Fails, saying what the pointer is instead.
Block& blockStartingAt(const void* pointer);

void releaseBlock(Block& block);
void releaseAllocations(const Device& device);

/// The live allocation that holds `size` bytes at `address`. Fails, saying what the `role` ("source") is instead.
Memory::Handle requireDeviceRange(DeviceAddress address, uint64_t size, const char* role);

/// Keeps other devices' kernels out of a block, or of every block, unless they have been given access.
void confineToPeers(const Block& block);
void confineToPeers();

/// Whether the host may write to every page of a range of its addresses.
bool isWritable(uint64_t address, uint64_t size);

void reportLeak(const char* what, uint64_t bytes, uint64_t count, HostSite site, const char* freedBy);
void reportLeakedAllocations();

}  // namespace warpscope::cuda
