#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

namespace warpscope {

/// Pages of the host's address space, which cost nothing until they are touched. Empty if the host refused them.
class Mapping {
 public:
  Mapping() = default;
  Mapping(Mapping&& other) noexcept { *this = std::move(other); }
  Mapping& operator=(Mapping&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Mapping();

  static Mapping zeroed(size_t size);
  /// Addresses that may not be accessed, at `hint` if there is room.
  static Mapping reserve(size_t size, uintptr_t hint);
  /// The start of a file, which other processes may map too. With `at`, it takes the place of the pages there.
  static Mapping ofFile(int file, size_t size, Mapping* at = nullptr);

  std::byte* data() const { return data_; }
  size_t size() const { return size_; }
  explicit operator bool() const { return data_ != nullptr; }

  /// Huge pages are quicker where all of a mapping is used, and wasteful where little is.
  void preferHugePages(bool preferred = true) const;

 private:
  Mapping(size_t size, uintptr_t hint, int protection);

  std::byte* data_ = nullptr;
  size_t size_ = 0;
};

}  // namespace warpscope
