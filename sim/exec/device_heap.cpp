#include "sim/exec/device_heap.hpp"

namespace warpscope {

DeviceAddress DeviceHeap::allocate(size_t size) {
  const bool fits = size <= limit_ && used_ <= limit_ - size;
  const Memory::Handle block = fits ? memory_.allocate(size, MemoryKind::Heap) : nullptr;
  if (!block) return 0;
  used_ += size;
  sizes_[block->base] = size;
  return block->base;
}

bool DeviceHeap::release(DeviceAddress address) {
  const auto block = sizes_.extract(address);
  if (!block) return false;
  used_ -= block.mapped();
  return memory_.release(address);
}

void DeviceHeap::releaseAll() {
  while (!sizes_.empty()) release(sizes_.begin()->first);
}

}  // namespace warpscope
