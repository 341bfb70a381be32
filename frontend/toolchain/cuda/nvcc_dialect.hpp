#pragma once

#include <string>
#include <string_view>

namespace warpscope {

/// Rewrites that change what clang sees enough to be made only after it has complained.
struct DialectRepairs {
  bool deviceLaunches = false;      ///< `kernel<<<...>>>` inside a kernel.
  bool sharedConstructors = false;  ///< A __shared__ variable of a class that has a constructor.

  static DialectRepairs suggestedBy(std::string_view diagnostics);
  bool any() const { return deviceLaunches || sharedConstructors; }
};

/// Turns what nvcc takes and clang rejects into what clang takes. Every line keeps its number.
std::string translateNvccDialect(std::string_view source, DialectRepairs repairs = {});

}  // namespace warpscope
