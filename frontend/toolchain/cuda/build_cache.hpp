#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "frontend/toolchain/cuda/toolchain.hpp"

namespace warpscope {

/// Keeps objects and programs for as long as the files that they were made from keep their content.
///
/// An entry is a product, named for its content, and a manifest, named for its key. Both appear by a rename and are
/// checked when they are read, so processes share the cache with no locks, and a damaged entry is only a miss.
class BuildCache {
 public:
  static constexpr uint64_t kDefaultBytes = 512 << 20;

  struct Entry {
    std::string path, warnings;
  };
  using Builder = std::function<BuildResult(const std::string& output)>;

  explicit BuildCache(std::string folder, uint64_t maxBytes = kDefaultBytes);

  /// `key` holds everything that the product depends on, other than the files that `build` reports.
  /// `name` begins the product's file name.
  Entry get(std::string_view key, std::string_view name, const Builder& build) const;

 private:
  std::string folder_;
  uint64_t maxBytes_;
};

}  // namespace warpscope
