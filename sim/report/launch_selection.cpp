#include "sim/report/launch_selection.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "sim/base/text.hpp"

namespace warpscope {

bool isNamedBy(std::string_view kernel, const std::string& pattern) {
  const std::string whole = shortKernelName(kernel), bare = whole.substr(0, whole.find('<'));
  const auto fitsFrom = [&](const std::string& name, size_t start) {
    return fnmatch(pattern.c_str(), name.c_str() + start, 0) == 0;
  };
  for (size_t start = 0;;) {
    if (fitsFrom(whole, start) || fitsFrom(bare, start)) return true;
    const size_t separator = bare.find("::", start);
    if (separator == std::string::npos) return false;
    start = separator + 2;
  }
}

bool LaunchSelector::mayTake(std::string_view kernel) const {
  const auto names = [&](const std::string& pattern) { return isNamedBy(kernel, pattern); };
  return selection_.count != 0 && (selection_.kernels.empty() || std::ranges::any_of(selection_.kernels, names));
}

bool LaunchSelector::takeNext() {
  const uint64_t earlier = launches_++;
  return earlier >= selection_.skip && earlier - selection_.skip < selection_.count.value_or(UINT64_MAX);
}

}  // namespace warpscope
