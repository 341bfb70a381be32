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

/// A report that was read from a file may name spans that it lacks, and the page may have left some out.
void writeStreams(json::Writer& out, const Report& report, size_t spanCount, Allowance& allowance) {
  constexpr size_t kBytesPerIndex = 6, kLongestName = 60;
  std::vector<std::string> names;
  std::vector<std::vector<uint32_t>> members;
  for (TimelineStream stream : report.streams) {
    std::erase_if(stream.spans, [&](uint32_t span) { return span >= spanCount; });
    if (stream.spans.empty() || !allowance.take(kLongestName + kBytesPerIndex * stream.spans.size())) continue;
    names.push_back(stream.name.substr(0, kLongestName));
    members.push_back(std::move(stream.spans));
  }
  out.field("stream_names", names);
  out.field("stream_spans", members);
  for (const auto& [name, waits] : {std::pair("missing_waits", &report.missingWaits), {"waits", &report.waits}}) {
    std::vector<std::vector<uint32_t>> pairs;
    for (const auto [earlier, later] : *waits) {
      if (std::max(earlier, later) < spanCount && allowance.take(3 * kBytesPerIndex)) pairs.push_back({earlier, later});
    }
    out.field(name, pairs);
  }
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
  writeStreams(out, report, rows.size(), allowance);
}

}  // namespace warpscope
