#include "sim/streams/timeline.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>
#include <optional>
#include <utility>

#include "sim/timing/model.hpp"

namespace warpscope {
namespace {

/// Shorter stretches of host code count as no time, so that the times of GPU work repeat from run to run.
constexpr Timeline::Seconds kShortestHostWork = 250e-6;

thread_local std::optional<Timeline::Seconds> lastCallEnded;

/// Unlike the wall clock, this does not run while the machine is busy with something else.
Timeline::Seconds threadTime() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

}  // namespace

Timeline::Timeline(const std::vector<DeviceProfile>& devices, ReportBuilder* report)
    : devices_(devices), freeAt_(devices.size()), report_(report), gaps_(devices.size()) {}

void Timeline::waitUntil(Seconds time) {
  if (time <= host_) return;
  inCalls_ += time - host_;
  host_ = time;
}

void Timeline::synchronize(size_t device, Seconds time) { waitUntil(time + devices_[device].timing->waitSeconds); }

void Timeline::launchIssued(size_t device) { waitUntil(host_ + devices_[device].timing->callSeconds); }

void Timeline::enterCall() {
  const Seconds worked = lastCallEnded ? threadTime() - *lastCallEnded : 0;
  if (worked >= kShortestHostWork) host_ += worked;
  host_ += uncounted_.exchange(0);
}

void Timeline::leaveCall() { lastCallEnded = threadTime(); }

void Timeline::beginCommand(Seconds issuedAt, const std::string& stream) { issue_ = {issuedAt, &stream}; }

std::optional<size_t> Timeline::endCommand() { return std::exchange(issue_, {}).span; }

Timeline::Seconds Timeline::occupy(Work work, Engine engine, Seconds after, Seconds duration, double share) {
  Seconds& freeAt = freeAt_[work.device][engine];
  Gap& gap = gaps_[work.device];
  const Seconds ready = std::max(issue_.time.value_or(host_), after), taken = duration * share;
  // A kernel that waits for an event does not hold up the kernels of other streams.
  if (engine == kKernels && std::max(ready, gap.from) + taken < gap.until) {
    lastStart_ = std::max(ready, gap.from);
    gap.from = lastStart_ + taken;
  } else {
    lastStart_ = std::max(ready, freeAt);
    if (engine == kKernels && ready > freeAt) gap = {freeAt, ready};
    freeAt = lastStart_ + taken;
  }
  if (report_ != nullptr) record(work, lastStart_, duration);
  return lastStart_ + duration;
}

/// The host's own work would dwarf the card's, and differs from run to run, so the report leaves out the idle time.
void Timeline::record(Work work, Seconds start, Seconds duration) {
  idle_ += std::max(0.0, start - busyUntil_);
  busyUntil_ = std::max(busyUntil_, start + duration);
  const auto nanoseconds = [](Seconds time) { return static_cast<uint64_t>(std::llround(std::max(0.0, time) * 1e9)); };
  issue_.span = report_->addSpan(
      {work.kind, static_cast<uint32_t>(work.device), nanoseconds(start - idle_), nanoseconds(duration), work.bytes},
      issue_.stream != nullptr ? *issue_.stream : "");
}

Timeline::Seconds Timeline::runKernel(size_t device, Seconds after, Seconds duration, uint64_t blocks) {
  const double share = std::min(1.0, static_cast<double>(blocks) / devices_[device].smCount);
  return occupy({TimelineSpan::Kind::Launch, device}, kKernels, after, duration, share);
}

Timeline::Seconds Timeline::copy(size_t device, Seconds after, CopyDirection direction, uint64_t bytes, bool pinned) {
  using Kind = TimelineSpan::Kind;
  if (direction == CopyDirection::DeviceToDevice) {
    return occupy({Kind::DeviceToDevice, device, bytes}, kKernels, after,
                  timing::fillSeconds(2 * bytes, devices_[device]));
  }
  const Kind kind = direction == CopyDirection::HostToDevice ? Kind::HostToDevice : Kind::DeviceToHost;
  const bool ownEngine = direction == CopyDirection::DeviceToHost && devices_[device].attribute("AsyncEngineCount") > 1;
  return occupy({kind, device, bytes}, ownEngine ? kDownloads : kUploads, after,
                copyDuration(device, direction, bytes, pinned));
}

Timeline::Seconds Timeline::fill(size_t device, Seconds after, uint64_t bytes) {
  return occupy({TimelineSpan::Kind::Fill, device, bytes}, kKernels, after,
                timing::fillSeconds(bytes, devices_[device]));
}

Timeline::Seconds Timeline::recordEvent(size_t device, Seconds after) {
  const TimingConstants& card = *devices_[device].timing;
  const bool followsWork = after != lastEvent_;
  return lastEvent_ = std::max(issue_.time.value_or(host_) + card.eventSeconds,
                               after + (followsWork ? card.drainSeconds : card.eventSeconds));
}

Timeline::Seconds Timeline::copyDuration(size_t device, CopyDirection direction, uint64_t bytes, bool pinned) const {
  return timing::copySeconds(direction, bytes, pinned, devices_[device]);
}

}  // namespace warpscope
