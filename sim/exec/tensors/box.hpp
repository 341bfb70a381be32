#pragma once

#include <algorithm>

#include "sim/memory/allocation.hpp"
#include "sim/ptx/tensor_map.hpp"

namespace warpscope {

/// The part of a tensor that one copy moves, and where each chunk of it lies in the tile in shared memory.
class Box {
 public:
  static constexpr unsigned kChunkBytes = ptx::TensorMap::kChunkBytes;
  using Corner = std::array<int32_t, ptx::TensorMap::kMostAxes>;

  /// The map's type must be one of `kTypes`.
  Box(const ptx::TensorMap& map, const Corner& corner) : map_(map), corner_(corner) {
    // In an interleaved tensor the first axis counts groups of channels, and a box is one group deep.
    const uint32_t interleave = map.get(ptx::TensorMap::kInterleave);
    elementBytes =
        interleave != 0 ? 8U << interleave : ptx::TensorMap::kTypes.at(map.get(ptx::TensorMap::kType)).bytes();
    for (unsigned axis = 1; axis < map.axes(); ++axis) {
      if (interleave == 0 || axis + 2 != map.axes())
        counts_[axis] = (map.box(axis) + map.step(axis) - 1) / map.step(axis);
      rows_ *= counts_[axis];
    }
    rowBytes = map.box(0) * elementBytes;
    pitch_ = interleave != 0 ? rowBytes : std::max(rowBytes, map.swizzleBytes());
  }

  /// What an mbarrier is told of. It includes what lies outside the tensor.
  uint64_t bytes() const { return rows_ * rowBytes; }

  /// Calls `visit(inTile, inTensor, bytesInside)` for each chunk, as long as that gives true. The tile starts at
  /// `tile`. Only the first `bytesInside` bytes of the chunk lie within the tensor.
  template <typename Visit>
  bool forEachChunk(uint32_t tile, Visit visit) const {
    const int64_t start = int64_t{corner_[0]} * elementBytes, end = map_.extent(0) * elementBytes;
    for (uint64_t row = 0; row < rows_; ++row) {
      DeviceAddress address = map_.address();
      bool isInside = true;
      for (uint64_t axis = 1, rest = row; axis < map_.axes(); rest /= counts_[axis++]) {
        const int64_t position = corner_[axis] + static_cast<int64_t>(rest % counts_[axis] * map_.step(axis));
        isInside = isInside && position >= 0 && position < map_.extent(axis);
        address += position * map_.stride(axis);
      }
      for (uint32_t at = 0; at < rowBytes; at += kChunkBytes) {
        const int64_t inside = isInside && start + at >= 0 ? std::clamp<int64_t>(end - start - at, 0, kChunkBytes) : 0;
        const uint32_t inTile = ptx::swizzled(tile + row * pitch_ + at, map_.swizzleBytes());
        if (!visit(inTile, address + start + at, static_cast<unsigned>(inside))) return false;
      }
    }
    return true;
  }

  unsigned elementBytes, rowBytes;

 private:
  ptx::TensorMap map_;
  Corner corner_;
  std::array<unsigned, ptx::TensorMap::kMostAxes> counts_{1, 1, 1, 1, 1};
  uint64_t rows_ = 1;
  unsigned pitch_;  ///< A row that is shorter than the swizzle is wide leaves a gap.
};

}  // namespace warpscope
