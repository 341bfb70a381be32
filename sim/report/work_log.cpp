#include "sim/report/work_log.hpp"

#include <algorithm>
#include <utility>

namespace warpscope {
namespace {

/// Only a kernel's totals keep the evidence for advice, and the reason for its executor.
LaunchReport withoutSamples(LaunchReport launch) {
  for (LineReport& line : launch.lines) line = {std::move(line.file), line.line, line.counters};
  launch.executorReason = std::string();
  return launch;
}

}  // namespace

void WorkLog::addLaunch(const LaunchReport& launch, const IsExempt& isExempt) {
  const auto [entry, isNew] = kernelIndex_.try_emplace(kernelKeyOf(launch), kernels_.size());
  if (isNew) kernels_.emplace_back();
  Kernel& kernel = kernels_[entry->second];
  kernel.totals.add(launch);

  LaunchReport bare = withoutSamples(launch);
  const bool repeats = !isNew && *kernel.lastLaunch == bare;
  if (!repeats) kernel.lastLaunch = std::make_shared<LaunchReport>(std::move(bare));
  if (launches_.size() < Report::kMaxLaunches) return launches_.push_back(kernel.lastLaunch);
  ++launchesOmitted_;
  if (!std::exchange(kernel.lastWasOmitted, true) || !repeats) kernel.worstOmitted.offer(*kernel.lastLaunch, isExempt);
}

void WorkLog::addCopy(CopyDirection direction, uint64_t bytes, double estimatedSeconds) {
  Transfers::Total& total = direction == CopyDirection::HostToDevice   ? transfers_.hostToDevice
                            : direction == CopyDirection::DeviceToHost ? transfers_.deviceToHost
                                                                       : transfers_.deviceToDevice;
  ++total.copies;
  total.bytes += bytes;
  total.estimatedSeconds += estimatedSeconds;
}

void WorkLog::addSpan(TimelineSpan span, const std::string& stream, SpanId id) {
  if (launchesOmitted_ > 0 || timeline_.size() == Report::kMaxTimelineSpans) {
    ++timelineOmitted_;
    return;
  }
  if (span.kind == TimelineSpan::Kind::Launch) {
    if (launches_.empty()) return;
    span.subject = launches_.size() - 1;
  }
  if (!stream.empty()) {
    const auto [entry, isNew] = streamIndex_.try_emplace(stream, streams_.size());
    if (isNew) streams_.push_back({stream});
    streams_[entry->second].spans.push_back(static_cast<uint32_t>(timeline_.size()));
  }
  timeline_.push_back(span);
  spanIds_.push_back(id);
}

void WorkLog::addWait(SpanId earlier, SpanId later, bool isMissing) {
  std::set<TimelineWait>& waits = isMissing ? missingWaits_ : waits_;
  const auto isKept = [&](SpanId id) { return std::ranges::binary_search(spanIds_, id); };
  const auto indexOf = [&](SpanId id) {
    return static_cast<uint32_t>(std::ranges::lower_bound(spanIds_, id) - spanIds_.begin());
  };
  if (isKept(earlier) && isKept(later) && waits.size() < Report::kMaxTimelineSpans)
    waits.insert({indexOf(earlier), indexOf(later)});
}

uint64_t WorkLog::launchesOf(const KernelKey& kernel) const {
  const auto found = kernelIndex_.find(kernel);
  return found == kernelIndex_.end() ? 0 : kernels_[found->second].totals.launches;
}

void WorkLog::writeTo(Report& report) const {
  for (const Kernel& kernel : kernels_)
    report.kernels.emplace_back(kernel.totals).worstOmitted = kernel.worstOmitted.launches();
  report.launches.reserve(launches_.size());
  for (const auto& launch : launches_) report.launches.push_back(*launch);
  report.launchesOmitted = launchesOmitted_;
  report.transfers = transfers_;
  report.ranges = ranges_.totals();
  report.timeline = timeline_;
  report.timelineOmitted = timelineOmitted_;
  report.streams = streams_;
  report.waits.assign(waits_.begin(), waits_.end());
  report.missingWaits.assign(missingWaits_.begin(), missingWaits_.end());
  report.findingsSuppressed = findingsSuppressed_;
}

}  // namespace warpscope
