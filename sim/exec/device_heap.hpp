#pragma once

#include <map>

#include "sim/memory/memory.hpp"

namespace warpscope {

/// The memory that kernels allocate for themselves.
class DeviceHeap {
 public:
  /// It may hold up to `limit` bytes, whatever that is by then.
  DeviceHeap(Memory& memory, const size_t& limit) : memory_(memory), limit_(limit) {}

  size_t limit() const { return limit_; }

  /// 0 if the heap has no room.
  DeviceAddress allocate(size_t size);

  /// False unless `address` is the start of a live block.
  bool release(DeviceAddress address);

  void releaseAll();

 private:
  Memory& memory_;
  const size_t& limit_;
  std::map<DeviceAddress, size_t> sizes_;
  size_t used_ = 0;
};

}  // namespace warpscope
