#include "sim/base/mapping.hpp"

#include <sys/mman.h>

namespace warpscope {

Mapping::Mapping(size_t size, uintptr_t hint, int protection) {
  void* pages =
      mmap(reinterpret_cast<void*>(hint), size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) return;
  data_ = static_cast<std::byte*>(pages);
  size_ = size;
  madvise(pages, size, MADV_DONTDUMP);
}

Mapping::~Mapping() {
  if (data_ != nullptr) munmap(data_, size_);
}

Mapping Mapping::zeroed(size_t size) { return {size, 0, PROT_READ | PROT_WRITE}; }

Mapping Mapping::reserve(size_t size, uintptr_t hint) { return {size, hint, PROT_NONE}; }

Mapping Mapping::ofFile(int file, size_t size, Mapping* at) {
  std::byte* place = at == nullptr ? nullptr : at->data_;
  void* pages = mmap(place, size, PROT_READ | PROT_WRITE, MAP_SHARED | (place == nullptr ? 0 : MAP_FIXED), file, 0);
  Mapping mapping;
  if (pages == MAP_FAILED) return mapping;
  if (place != nullptr) at->data_ = nullptr;
  mapping.data_ = static_cast<std::byte*>(pages);
  mapping.size_ = size;
  return mapping;
}

void Mapping::preferHugePages(bool preferred) const {
  if (data_ != nullptr) madvise(data_, size_, preferred ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

}  // namespace warpscope
