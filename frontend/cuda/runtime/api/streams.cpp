#include <algorithm>

#include "frontend/cuda/runtime/attribute_checks.hpp"
#include "frontend/cuda/runtime/capture.hpp"

namespace warpscope::cuda {
namespace {

cudaStream_t makeStream(unsigned flags, int priority) {
  require(flags <= cudaStreamNonBlocking, "the flags hold an unknown bit");
  runtime().hasNonBlockingStream |= flags == cudaStreamNonBlocking;
  return runtime().streams.add(
      std::make_shared<Stream>(Stream{.device = &currentDevice(),
                                      .flags = flags,
                                      .priority = std::clamp(priority, Stream::kGreatestPriority, 0),
                                      .name = fmt::format("stream {}", ++runtime().streamsMade),
                                      .createdAt = currentCall().site}));
}

/// "Not ready" is an answer and no failure, so the report does not hear of it.
void requireReady(bool isReady) {
  if (!isReady) throw ApiError{cudaErrorNotReady};
}

cudaEvent_t makeEvent(unsigned flags) {
  require(flags <= (cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess),
          "the flags hold an unknown bit");
  require((flags & cudaEventInterprocess) == 0 || (flags & cudaEventDisableTiming) != 0,
          "cudaEventInterprocess needs cudaEventDisableTiming");
  return runtime().events.add(std::make_shared<Event>(Event{&currentDevice(), flags}));
}

/// The one flag that recording and waiting have makes a node of its own in a capture.
void requireEventFlags(const Stream& stream, unsigned flags) {
  require(flags <= cudaEventRecordExternal, "the flags hold an unknown bit");
  if (flags != 0 && !stream.point.capture)
    fail(cudaErrorIllegalState, "an external event is only for a stream that is being captured");
}

void record(cudaEvent_t eventHandle, cudaStream_t streamHandle, unsigned flags) {
  const std::shared_ptr<Event> event = runtime().events.share(eventHandle);
  const std::shared_ptr<Stream> stream = streamFor(streamHandle);
  requireEventFlags(*stream, flags);
  if (event->device != stream->device)
    fail(cudaErrorInvalidResourceHandle, "the event and the stream belong to different devices");
  // In a capture an event only carries dependencies from one stream to another.
  if (stream->point.capture && flags != cudaEventRecordExternal) {
    event->point = stream->point;
  } else {
    submit(RecordEvent{event}, streamHandle);
  }
}

std::shared_ptr<Stream> awaitedStream(cudaStream_t handle) {
  std::shared_ptr<Stream> stream = streamFor(handle);
  if (stream->isLegacyDefault()) requireNoBlockingCapture(*stream->device);
  requireNoStrictCapture();
  return stream;
}

const Event& uncapturedEvent(cudaEvent_t handle) {
  const Event& event = runtime().events[handle];
  if (const std::shared_ptr<Capture>& capture = event.point.capture) {
    require(!capture->ended, "the event was last recorded in a capture that has ended");
    spoilCapture(*capture, cudaErrorCapturedEvent, "the event was last recorded in a capture");
  }
  return event;
}

const Event& awaitedEvent(cudaEvent_t handle) {
  const Event& event = uncapturedEvent(handle);
  requireNoStrictCapture();
  return event;
}

const Event& timedEvent(cudaEvent_t handle) {
  const Event& event = uncapturedEvent(handle);
  if ((event.flags & cudaEventDisableTiming) != 0)
    fail(cudaErrorInvalidResourceHandle, "an event was created with cudaEventDisableTiming");
  if (!event.recorded) fail(cudaErrorInvalidResourceHandle, "an event was never recorded");
  return event;
}

float millisecondsBetween(const Event& start, const Event& end) {
  const std::array both{start.recorded, end.recorded};
  const Command &first = *both[0], &second = *both[1];
  // A start in another stream needs no wait of its own if it lies before the end.
  const bool startIsPast = scheduler().isAwaited(first) || (first.finished && first.end <= second.end);
  if (!scheduler().isAwaited(second) || !startIsPast) {
    if (scheduler().checks()) {
      scheduler().findings().forTime(scheduler().isAwaited(second) ? first : second, currentCall().name,
                                     currentCall().site, "Call `cudaEventSynchronize` on that event first.");
    }
    requireReady(query(both, *end.device));
  }
  return static_cast<float>(1000 * (second.end - first.end));
}

}  // namespace

extern "C" {

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return serve([&] { out(stream) = makeStream(cudaStreamDefault, 0); });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return serve([&] { out(stream) = makeStream(flags, 0); });
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return serve([&] { out(stream) = makeStream(flags, priority); });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return serve([&] { runtime().streams.remove(stream); });
}

cudaError_t cudaStreamSynchronize(cudaStream_t handle) {
  return serve([&] {
    const std::shared_ptr<Stream> stream = awaitedStream(handle);
    synchronize(*stream);
    if (stream->last) session().timeline().synchronize(stream->device->index, stream->last->end);
  });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return serve([&] { requireReady(query(*awaitedStream(stream))); });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t streamHandle, cudaEvent_t eventHandle, unsigned flags) {
  return serve([&] {
    const std::shared_ptr<Event> event = runtime().events.share(eventHandle);
    const std::shared_ptr<Stream> stream = streamFor(streamHandle);
    requireEventFlags(*stream, flags);
    if (flags != cudaEventWaitExternal) {
      if (event->point.capture) return joinCapture(*stream, event->point);
      if (stream->point.capture && !event->recorded) return;
      if (stream->point.capture)
        spoilCapture(*stream->point.capture, cudaErrorStreamCaptureIsolation,
                     "the event was recorded outside the capture");
    }
    submit(WaitForEvent{event}, streamHandle);
  });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return serve([&] { out(flags) = streamFor(stream)->flags; });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  return serve([&] { out(priority) = streamFor(stream)->priority; });
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  return serve([&] { out(id) = streamFor(stream)->id; });
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* device) {
  return serve([&] { out(device) = streamFor(stream)->device->ordinal; });
}

cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaLaunchAttributeID attribute,
                                   const cudaLaunchAttributeValue* value) {
  return serve([&] { setStreamAttribute(*streamFor(stream), attribute, in(value)); });
}

cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaLaunchAttributeID attribute,
                                   cudaLaunchAttributeValue* value) {
  return serve([&] { out(value) = streamAttribute(*streamFor(stream), attribute); });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* userData, unsigned flags) {
  return serve([&] {
    require(callback != nullptr && flags == 0, "the callback is null, or the flags are not 0");
    submit(HostCall{.callback = [=](cudaError_t status) { callback(stream, status, userData); }}, stream);
  });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* userData) {
  return serve([&] {
    require(function != nullptr, "the function is null");
    submit(HostCall{{function, userData}}, stream);
  });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return serve([&] { out(event) = makeEvent(cudaEventDefault); });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return serve([&] { out(event) = makeEvent(flags); });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return serve([&] { runtime().events.remove(event); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return serve([&] { record(event, stream, cudaEventRecordDefault); });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  return serve([&] { record(event, stream, flags); });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return serve([&] {
    const Event& awaited = awaitedEvent(event);
    requireReady(query({&awaited.recorded, 1}, *awaited.device));
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return serve([&] {
    // A copy, since another thread may record or destroy the event meanwhile.
    const Event awaited = awaitedEvent(event);
    scheduler().waitFor({&awaited.recorded, 1}, currentCall().site);
    awaited.device->requireNoFault();
  });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return serve([&] {
    float& result = out(milliseconds);
    result = millisecondsBetween(timedEvent(start), timedEvent(end));
  });
}

}  // extern "C"
}  // namespace warpscope::cuda
