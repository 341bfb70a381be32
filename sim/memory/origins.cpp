#include "sim/memory/origins.hpp"

#include <algorithm>

#include "sim/memory/shadow.hpp"

namespace warpscope {

void Origins::set(const Part& part) {
  bool isPlaced = part.origin == nullptr;
  for (auto [kept, end] = parts_.equal_range(part.chunk); kept != end;) {
    const bool isSame = kept->second.origin == part.origin;
    kept->second.bytes = isSame ? kept->second.bytes | part.bytes : kept->second.bytes & ~part.bytes;
    isPlaced |= isSame;
    kept = kept->second.bytes == 0 ? parts_.erase(kept) : std::next(kept);
  }
  if (!isPlaced) parts_.emplace(part.chunk, part);
}

std::vector<Origins::Part> Origins::between(size_t first, size_t end) const {
  std::vector<Part> found;
  for (auto kept = parts_.lower_bound(first / Shadow::kChunkBytes); kept != parts_.end(); ++kept) {
    const size_t start = kept->first * Shadow::kChunkBytes;
    if (start >= end) break;
    const uint64_t inRange = Shadow::lowBits(end - start) & ~Shadow::lowBits(first - std::min(first, start));
    if (const uint64_t bytes = kept->second.bytes & inRange; bytes != 0)
      found.push_back({kept->first, bytes, kept->second.origin});
  }
  return found;
}

}  // namespace warpscope
