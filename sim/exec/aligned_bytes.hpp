#pragma once

#include <cstddef>
#include <cstdint>

#include "sim/memory/zeroed_array.hpp"

namespace warpscope {

/// Zeros that start at a cache line, so that no row of lanes' values straddles more lines than it must.
/// A margin on both sides may be read, as a vector load does for the idle lanes at the edge of a shared array.
class AlignedBytes {
 public:
  explicit AlignedBytes(size_t size) : bytes_(size + kLineBytes + 2 * kMarginBytes) {}

  std::byte* data() const {
    return bytes_.data() + kMarginBytes + -reinterpret_cast<uintptr_t>(bytes_.data()) % kLineBytes;
  }

 private:
  static constexpr size_t kLineBytes = 64, kMarginBytes = 320;
  ZeroedArray<std::byte> bytes_;
};

}  // namespace warpscope
