#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <map>

#include "viz/html/page_data.hpp"

namespace warpscope {
namespace {

/// For a report with no timeline of its own.
std::vector<TimelineSpan> launchesEndToEnd(const Report& report) {
  std::vector<TimelineSpan> spans;
  uint64_t clock = 0;
  for (const LaunchReport& launch : report.launches) {
    const auto nanoseconds = static_cast<uint64_t>(std::llround(std::clamp(launch.estimatedSeconds, 0.0, 1e5) * 1e9));
    spans.push_back({.startNanoseconds = clock, .nanoseconds = nanoseconds, .subject = spans.size()});
    clock += nanoseconds;
  }
  return spans;
}

}  // namespace

/// Each span is a row of numbers: kind, device, start, duration, subject, and for a launch its kernel, grid and block.
void writeTimeline(json::Writer& out, const Report& report, const PageKernels& kernels, Allowance& allowance) {
  std::map<KernelKey, size_t> indexOf;
  for (const KernelReport* kernel : kernels) indexOf.emplace(kernelKeyOf(*kernel), indexOf.size());

  const std::vector<TimelineSpan> spans = report.timeline.empty() ? launchesEndToEnd(report) : report.timeline;
  std::vector<std::vector<uint64_t>> rows;
  for (const TimelineSpan& span : spans) {
    std::vector<uint64_t> row{static_cast<uint64_t>(span.kind), span.device, span.startNanoseconds, span.nanoseconds,
                              span.subject};
    if (span.kind == TimelineSpan::Kind::Launch && span.subject < report.launches.size()) {
      const LaunchReport& launch = report.launches[span.subject];
      const auto kernel = indexOf.find(kernelKeyOf(launch));
      row.insert(row.end(), {kernel == indexOf.end() ? kernels.size() : kernel->second, launch.grid.x, launch.grid.y,
                             launch.grid.z, launch.block.x, launch.block.y, launch.block.z});
    }
    if (!allowance.take(fmt::formatted_size("[{}],", fmt::join(row, ",")))) break;
    rows.push_back(std::move(row));
  }
  out.field("timeline", rows);
  out.field("timeline_omitted", report.timelineOmitted + spans.size() - rows.size());
}

}  // namespace warpscope
