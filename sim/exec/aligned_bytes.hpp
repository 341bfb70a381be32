#pragma once

#include <cstddef>
#include <cstdint>

#include "sim/memory/zeroed_array.hpp"

namespace warpscope {

/// Zeros that start at a cache line, so that no row of lanes' values straddles more lines than it must.
class AlignedBytes {
 public:
  explicit AlignedBytes(size_t size) : bytes_(size + kLineBytes) {}

  std::byte* data() const { return bytes_.data() + -reinterpret_cast<uintptr_t>(bytes_.data()) % kLineBytes; }

 private:
  static constexpr size_t kLineBytes = 64;
  ZeroedArray<std::byte> bytes_;
};

}  // namespace warpscope
