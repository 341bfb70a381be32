// Streams, events and graphs have the same handles in both APIs.

#include "frontend/cuda/driver/context.hpp"
#include "frontend/cuda/runtime/operations.hpp"

namespace warpscope::cuda {
namespace {

void createStream(CUstream* stream, unsigned flags, int priority) {
  cudaStreamCreateWithPriority(stream, flags, priority);
  own(*stream, [handle = *stream] { runtime().streams.remove(handle); });
}

void recordInOwnContext(CUevent event, CUstream stream, unsigned flags) {
  requireSameContext(contextOf(event), contextOf(stream), "the event and the stream");
  cudaEventRecordWithFlags(event, stream, flags);
}

}  // namespace

extern "C" {

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  return inContext([&] { createStream(stream, flags, 0); });
}

CUresult cuStreamCreateWithPriority(CUstream* stream, unsigned flags, int priority) {
  return inContext([&] { createStream(stream, flags, priority); });
}

CUresult cuStreamDestroy(CUstream stream) {
  return afterInit([&] {
    cudaStreamDestroy(stream);
    disown(stream);
  });
}

CUresult cuStreamSynchronize(CUstream stream) {
  return inContext([&] { cudaStreamSynchronize(stream); });
}

CUresult cuStreamQuery(CUstream stream) {
  return inContext([&] { cudaStreamQuery(stream); });
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  return inContext([&] { cudaStreamWaitEvent(stream, event, flags); });
}

CUresult cuStreamGetFlags(CUstream stream, unsigned* flags) {
  return inContext([&] { cudaStreamGetFlags(stream, flags); });
}

CUresult cuStreamGetPriority(CUstream stream, int* priority) {
  return inContext([&] { cudaStreamGetPriority(stream, priority); });
}

CUresult cuStreamGetId(CUstream stream, unsigned long long* id) {
  return inContext([&] { cudaStreamGetId(stream, id); });
}

CUresult cuStreamGetDevice(CUstream stream, CUdevice* device) {
  return inContext([&] { cudaStreamGetDevice(stream, device); });
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext* context) {
  return inContext([&] { out(context) = contextOf(stream).handle; });
}

CUresult cuStreamGetCtx_v2(CUstream stream, CUcontext* context, CUgreenCtx* part) {
  return inContext([&] {
    if (context) cuStreamGetCtx(stream, context);
    if (part) *part = nullptr;
  });
}

CUresult cuStreamAddCallback(CUstream stream, CUstreamCallback function, void* userData, unsigned flags) {
  return inContext([&] {
    require(function != nullptr && flags == 0, "the callback is null, or the flags are not 0");
    submit(HostCall{.callback = [=](cudaError_t status) { function(stream, resultFor(status), userData); }}, stream);
  });
}

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void* userData) {
  return inContext([&] { cudaLaunchHostFunc(stream, function, userData); });
}

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  return inContext([&] {
    cudaEventCreateWithFlags(event, flags);
    own(*event, [handle = *event] { runtime().events.remove(handle); });
  });
}

CUresult cuEventDestroy(CUevent event) {
  return afterInit([&] {
    cudaEventDestroy(event);
    disown(event);
  });
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  return inContext([&] { recordInOwnContext(event, stream, cudaEventRecordDefault); });
}

CUresult cuEventRecordWithFlags(CUevent event, CUstream stream, unsigned flags) {
  return inContext([&] { recordInOwnContext(event, stream, flags); });
}

CUresult cuEventQuery(CUevent event) {
  return afterInit([&] { cudaEventQuery(event); });
}

CUresult cuEventSynchronize(CUevent event) {
  return afterInit([&] { cudaEventSynchronize(event); });
}

CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  return afterInit([&] {
    requireSameContext(contextOf(start), contextOf(end), "the two events");
    cudaEventElapsedTime(milliseconds, start, end);
  });
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode) {
  return inContext([&] { cudaStreamBeginCapture(stream, same<cudaStreamCaptureMode>(mode)); });
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph* graph) {
  return inContext([&] { cudaStreamEndCapture(stream, graph); });
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
  return inContext([&] {
    cudaStreamCaptureStatus answer{};
    cudaStreamIsCapturing(stream, &answer);
    out(status) = same<CUstreamCaptureStatus>(answer);
  });
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph, unsigned long long flags) {
  return afterInit([&] { cudaGraphInstantiateWithFlags(executable, graph, flags); });
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
  return inContext([&] { cudaGraphLaunch(executable, stream); });
}

CUresult cuGraphExecDestroy(CUgraphExec executable) {
  return afterInit([&] { cudaGraphExecDestroy(executable); });
}

CUresult cuGraphDestroy(CUgraph graph) {
  return afterInit([&] { cudaGraphDestroy(graph); });
}

}  // extern "C"
}  // namespace warpscope::cuda
