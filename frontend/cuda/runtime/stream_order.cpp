// The order that CUDA's streams give, and the calls that make the host wait. The rules are those of the runtime's
// manual, under "API synchronization behavior" and "Stream synchronization behavior", and were checked on an H200.

#include <algorithm>
#include <bit>

#include "frontend/cuda/runtime/capture.hpp"
#include "frontend/session/python_frames.hpp"
#include "frontend/system/imports.hpp"
#include "sim/device/timing_constants.hpp"

namespace warpscope::cuda {
namespace {

constexpr streams::Advice kAdvice{
    .betweenStreams =
        "Record an event after the work in {earlier}, and make {later} wait for it with `cudaStreamWaitEvent`. Or put "
        "both into one stream.",
    .forHost = "Wait first: call `cudaDeviceSynchronize`, or `cudaStreamSynchronize` on {earlier}."};

constexpr streams::Advice kAdviceForHostsFree{.betweenStreams = kAdvice.forHost, .forHost = kAdvice.forHost};

/// Every other stream waits for the legacy default stream's work, unless it is non-blocking or on another device. The
/// program may make such a stream after a launch, when it is too late for that launch's footprint, so we look ahead.
/// MPI waits for no stream at all.
bool mayOverlapDefaultStream() {
  static const bool isExpected = session().deviceCount() > 1 || isPythonProcess() ||
                                 programImports({"StreamCreateWith", "cuStreamCreate", "MPI_Init"});
  return isExpected || runtime().hasNonBlockingStream;
}

/// What the stream's next command follows.
std::vector<CommandPtr> frontOf(const Stream& stream) {
  const Device& device = *stream.device;
  if (!stream.isLegacyDefault()) return {stream.last, stream.isBlocking() ? device.defaultStream->last : nullptr};
  std::vector<CommandPtr> front{stream.last};
  for (const auto& [id, last] : device.blockingEnds) front.push_back(last);
  return front;
}

/// The commands that all of a device's work ends with.
std::vector<CommandPtr> endsOf(const Device& device) {
  std::vector<CommandPtr> ends = frontOf(*device.defaultStream);
  for (const auto& [id, last] : device.nonBlockingEnds) ends.push_back(last);
  return ends;
}

void noteEnd(Stream& stream, CommandPtr command) {
  Device& device = *stream.device;
  stream.last = command;
  if (stream.isLegacyDefault()) return device.blockingEnds.clear();
  auto& ends = stream.isBlocking() ? device.blockingEnds : device.nonBlockingEnds;
  const bool isNew = ends.insert_or_assign(stream.id, std::move(command)).second;
  // A program may make and destroy streams without end.
  if (isNew && std::has_single_bit(ends.size()))
    std::erase_if(ends, [](const auto& entry) { return scheduler().isAwaited(*entry.second); });
}

/// Any call that the legacy default stream takes part in would have to wait for a blocking stream's capture.
void requireUncaptured(const Stream& stream) {
  if (stream.point.capture)
    spoilCapture(*stream.point.capture, cudaErrorStreamCaptureUnsupported,
                 "a stream cannot be waited for while it is captured");
  if (stream.isLegacyDefault()) requireNoBlockingCapture(*stream.device);
}

void waitFor(std::span<const CommandPtr> commands) { scheduler().waitFor(commands, currentCall().site); }

/// The driver stages pageable memory while the host waits, so the host may change it as soon as the call returns.
void stageIfLate(Operation& operation, std::span<const CommandPtr> after) {
  auto* copy = std::get_if<Copy>(&operation);
  const auto isUnfinished = [](const CommandPtr& command) { return command && !command->finished; };
  if (copy != nullptr && copy->fromPageable && std::ranges::any_of(after, isUnfinished)) stageSource(*copy);
}

}  // namespace

std::shared_ptr<const streams::Stream> labelOf(Stream& stream) {
  if (stream.label) return stream.label;
  std::string name = stream.name.empty() ? "the default stream" : stream.name;
  if (session().deviceCount() > 1) name += fmt::format(" of device {}", stream.device->ordinal);
  return stream.label = std::make_shared<streams::Stream>(streams::Stream{std::move(name), &kAdvice, stream.createdAt});
}

void submit(Operation operation, cudaStream_t handle) {
  const std::shared_ptr<Stream> stream = streamFor(handle);
  if (stream->point.capture) return capture(std::move(operation), *stream);
  if (stream->isLegacyDefault()) requireNoBlockingCapture(*stream->device);
  Device& device = *stream->device;
  device.requireNoKnownFault();

  const auto* copy = std::get_if<Copy>(&operation);
  const bool waits = copy != nullptr && copy->alwaysWaits;
  const bool isLaunch = std::holds_alternative<Launch>(operation) || std::holds_alternative<RunGraph>(operation);
  Command command{.stream = labelOf(*stream),
                  .site = currentCall().site,
                  .after = frontOf(*stream),
                  .mayOverlap = !stream->isLegacyDefault() || mayOverlapDefaultStream()};
  if (!waits) stageIfLate(operation, command.after);
  if (isLaunch) scheduler().flushOutput();
  noteEnd(*stream, issue(std::move(operation), device, std::move(command)));
  const CommandPtr issued = stream->last;
  scheduler().run();
  // A graph pays for this once, which is what it is for.
  if (isLaunch) session().timeline().launchIssued(device.index);
  if (!waits) return;
  waitFor({&issued, 1});
  device.requireNoFault();
}

void submitBlocking(Operation operation) {
  const auto* copy = std::get_if<Copy>(&operation);
  const auto* fill = std::get_if<Fill>(&operation);
  const bool waits = copy != nullptr ? !copy->isWithinDevice : fill != nullptr && fill->isOnHost;
  const std::shared_ptr<Stream> stream = streamFor(nullptr);
  if (waits) requireUncaptured(*stream);
  submit(std::move(operation), nullptr);
  if (waits) synchronize(*stream);
}

void releaseUnordered(Release release, Device& device) {
  static const auto label = std::make_shared<streams::Stream>(streams::Stream{"host code", &kAdviceForHostsFree});
  const CommandPtr freed = issue(std::move(release), device, {.stream = label, .site = currentCall().site});
  waitFor({&freed, 1});
}

void synchronize(Stream& stream) {
  requireUncaptured(stream);
  waitFor(stream.isLegacyDefault() ? frontOf(stream) : std::vector{stream.last});
  stream.device->requireNoFault();
}

bool query(Stream& stream) {
  requireUncaptured(stream);
  return query(stream.isLegacyDefault() ? frontOf(stream) : std::vector{stream.last}, *stream.device);
}

bool query(std::span<const CommandPtr> commands, Device& device) {
  if (!scheduler().query(commands, device.profile->timing->waitSeconds)) return false;
  device.requireNoFault();
  return true;
}

bool hasWorkLeft(const Device& device) {
  return std::ranges::any_of(endsOf(device), [](const CommandPtr& end) { return end && !end->finished; });
}

Seconds drain(Device& device) {
  const std::vector<CommandPtr> ends = endsOf(device);
  waitFor(ends);
  Seconds idleAt = 0;
  for (const CommandPtr& end : ends) idleAt = std::max(idleAt, end ? end->end : 0);
  return idleAt;
}

void synchronize(Device& device) {
  requireNoStrictCapture();
  session().timeline().synchronize(device.index, drain(device));
  device.requireNoFault();
}

void synchronizeDevices() {
  for (Device& device : runtime().devices) {
    if (&device != &currentDevice()) drain(device);
  }
  synchronize(currentDevice());
}

}  // namespace warpscope::cuda
