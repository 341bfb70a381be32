#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpscope {

/// The launches that are analysed. The others are only executed.
struct LaunchSelection {
  std::vector<std::string> kernels;  ///< Patterns for `isNamedBy`; empty for every kernel.
  uint64_t skip = 0;                 ///< So many launches of those kernels come first,
  std::optional<uint64_t> count;     ///< and then at most so many are analysed.
};

/// Whether a kernel's name fits `pattern`, in which `*`, `?` and `[...]` are as in a shell. The pattern may leave out
/// namespaces and template arguments. `kernel` is demangled, with its parameter types.
bool isNamedBy(std::string_view kernel, const std::string& pattern);

/// Applies a selection to the launches of a process, as they come. Any thread may call it.
class LaunchSelector {
 public:
  explicit LaunchSelector(LaunchSelection selection) : selection_(std::move(selection)) {}

  bool mayTake(std::string_view kernel) const;
  /// Counts a launch of a kernel that it may take, and tells whether that one is analysed.
  bool takeNext();

 private:
  const LaunchSelection selection_;
  std::atomic<uint64_t> launches_ = 0;
};

}  // namespace warpscope
