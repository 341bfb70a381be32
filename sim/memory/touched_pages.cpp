#include "sim/memory/touched_pages.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

#include "sim/memory/shadow.hpp"

namespace warpscope {

void markTouchedPages(const Allocation& allocation) {
  constexpr uint64_t kPresentOrSwapped = uint64_t{3} << 62;
  Shadow& shadow = *allocation.shadow;
  const auto pageBytes = static_cast<size_t>(getpagesize());
  const size_t first = shadow.writtenPrefix() / pageBytes, end = (allocation.size + pageBytes - 1) / pageBytes;
  std::vector<uint64_t> pages(end - first, kPresentOrSwapped);
  if (const int map = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC); map >= 0) {
    const auto start = static_cast<off_t>((allocation.base / pageBytes + first) * sizeof(uint64_t));
    if (pread(map, pages.data(), pages.size() * sizeof(uint64_t), start) < 0)
      std::ranges::fill(pages, kPresentOrSwapped);
    close(map);
  }
  for (size_t offset = first * pageBytes; const uint64_t page : pages) {
    if ((page & kPresentOrSwapped) != 0) shadow.markWritten(offset, std::min(pageBytes, allocation.size - offset));
    offset += pageBytes;
  }
  shadow.settle();
}

}  // namespace warpscope
