#pragma once

#include "sim/memory/shadow.hpp"

namespace warpscope {

/// Calls `visit(chunk, bits)` for each chunk's part of the bytes from offset `first` up to `end`. `Shadow` says what
/// a chunk is.
template <typename Visit>
void forEachChunkBetween(size_t first, size_t end, Visit visit) {
  for (; first < end; first = (first | (Shadow::kChunkBytes - 1)) + 1)
    visit(first / Shadow::kChunkBytes, Shadow::lowBits(end - first) << first % Shadow::kChunkBytes);
}

}  // namespace warpscope
