#pragma once

#include <cstdint>

namespace warpscope {

/// The extent of a grid or a block, or a position in one.
struct Dim3 {
  uint32_t x = 1, y = 1, z = 1;

  uint64_t count() const { return uint64_t{x} * y * z; }

  /// The position of the `index`th element of this extent; x varies fastest.
  Dim3 positionOf(uint64_t index) const {
    return {static_cast<uint32_t>(index % x), static_cast<uint32_t>(index / x % y),
            static_cast<uint32_t>(index / x / y)};
  }

  bool operator==(const Dim3&) const = default;
};

}  // namespace warpscope
