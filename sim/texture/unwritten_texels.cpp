#include <utility>

#include "sim/memory/shadow.hpp"
#include "sim/texture/texture.hpp"

namespace warpscope {
namespace {

thread_local bool hasReadUnwrittenTexel = false;

}  // namespace

void ImageLevel::noteRead(const std::byte* first) const {
  const size_t offset = offsetInShadow + (first - bytes);
  if (shadow == nullptr || offset < shadow->writtenPrefix()) return;
  hasReadUnwrittenTexel |= (shadow->writtenIn(offset / Shadow::kChunkBytes) >> offset % Shadow::kChunkBytes & 1) == 0;
}

void ImageLevel::noteWritten(const std::byte* first, size_t size) const {
  if (shadow != nullptr) shadow->markWritten(offsetInShadow + (first - bytes), size);
}

bool ImageLevel::isWritten(size_t texelBytes) const {
  if (shadow == nullptr) return true;
  shadow->settle();
  for (size_t index = 0; index < size_t{height} * slices; ++index) {
    const size_t first = offsetInShadow + index * rowPitch, end = first + width * texelBytes;
    if (shadow->firstThatIs(false, first, end) != end) return false;
  }
  return true;
}

bool takeUnwrittenTexel() { return std::exchange(hasReadUnwrittenTexel, false); }

}  // namespace warpscope
