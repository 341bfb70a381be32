#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace warpscope {

struct BuildResult {
  std::string warnings;                   ///< For the caller to show.
  std::vector<std::string> dependencies;  ///< The files that were read, which must keep their content.
  std::vector<std::string> libraries;     ///< Those too large to hash at every start, which must keep their stamp.
  /// Where a header or a library may have been looked for. A file that appears there may change the product.
  std::vector<std::string> searched;
  bool servesOnce = false;  ///< It depends on more than files, such as on the time of its build.
};

/// The one cache: objects, programs, OpenCL builds, compiled kernels and register counts.
///
/// Its files appear by a rename and are checked when they are read, so processes share the cache with no locks, and a
/// damaged entry is only a miss.
class BuildCache {
 public:
  static constexpr uint64_t kDefaultBytes = 512 << 20;

  struct Entry {
    std::string path, warnings;
  };
  using Builder = std::function<BuildResult(const std::string& output)>;

  /// The user's cache, in `installation::cacheFolder()`.
  BuildCache();
  explicit BuildCache(std::string folder, uint64_t maxBytes = kDefaultBytes);

  /// A file that is kept for as long as the files that it was made from keep their content.
  /// `key` holds everything that the product depends on, other than the files that `build` reports.
  /// `name` begins the product's file name.
  Entry get(std::string_view key, std::string_view name, const Builder& build) const;

  /// Bytes that depend on `key` alone. If the cache cannot be written, they are made each time.
  std::string bytes(std::string_view key, const std::function<std::string()>& make) const;

 private:
  std::string shardOf(const std::string& keyHash) const;

  std::string folder_;
  uint64_t maxBytes_;
};

/// For a key: it changes when the program at `path` is replaced. Programs are too large to hash at every start.
std::string toolStamp(const std::string& path);

}  // namespace warpscope
