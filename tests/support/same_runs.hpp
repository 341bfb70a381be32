#pragma once

#include "report/json.hpp"
#include "sim/report/report.hpp"

namespace warpscope::test {

/// A report as JSON, without what tells how its launches were run. When spans start goes too: the host decides that.
inline std::string findingsAndCostsOf(Report report) {
  const auto forget = [](LaunchReport& launch) {
    launch.executor = {};
    launch.reused = false;
  };
  std::ranges::for_each(report.launches, forget);
  for (KernelReport& kernel : report.kernels) {
    kernel.executor = {};
    kernel.executorReason.clear();
    kernel.reusedLaunches = 0;
    std::ranges::for_each(kernel.worstOmitted, forget);
  }
  for (TimelineSpan& span : report.timeline) span.startNanoseconds = 0;
  return toJson(report);
}

/// The text around the first place where two differ, in each of them; empty if they are the same.
inline std::string firstDifference(std::string_view a, std::string_view b) {
  constexpr size_t kAround = 200;
  if (a == b) return {};
  const size_t at = std::ranges::mismatch(a, b).in1 - a.begin(), from = at - std::min(at, kAround);
  return std::string(a.substr(from, 2 * kAround)) + "\n---\n" + std::string(b.substr(from, 2 * kAround));
}

}  // namespace warpscope::test
