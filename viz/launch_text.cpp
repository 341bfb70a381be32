#include "viz/launch_text.hpp"

#include <fmt/core.h>

#include "report/kernel_names.hpp"
#include "sim/base/text.hpp"

namespace warpscope {

std::string uncheckedShareText(const Report& report) {
  const uint64_t unchecked = report.uncheckedLaunches();
  return fmt::format("{} of {} {}", grouped(unchecked), counted(report.launchCount(), "launch", "launches"),
                     unchecked == 1 ? "was" : "were");
}

std::string uncheckedText(const Report& report) {
  constexpr size_t kMostNamed = 8;
  if (report.uncheckedLaunches() == 0) return {};
  const KernelNames names(report);
  std::string kernels;
  size_t count = 0;
  for (const KernelReport& kernel : report.kernels) {
    if (kernel.uncheckedLaunches == 0 || ++count > kMostNamed) continue;
    kernels += fmt::format("{}{} of `{}`", count == 1 ? "" : ", ", grouped(kernel.uncheckedLaunches),
                           names.title(kernelKeyOf(kernel)));
  }
  if (count > kMostNamed) kernels += ", and those of " + counted(count - kMostNamed, "more kernel");
  return fmt::format(
      "{} only executed, as --only-kernel, --launch-skip or --launch-count asked: {}. Those were not checked for "
      "races, "
      "barriers or unwritten memory, and count in no counter or time, not even those that the program reads",
      uncheckedShareText(report), kernels);
}

std::string reusedText(const Report& report) {
  uint64_t reused = 0;
  for (const KernelReport& kernel : report.kernels) reused += kernel.reusedLaunches;
  if (reused == 0) return {};
  return fmt::format("{} repeated an earlier one on the same bytes, and got its results without running again",
                     counted(reused, "launch", "launches"));
}

}  // namespace warpscope
