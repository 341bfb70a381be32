#include "frontend/cuda/runtime/capture.hpp"

#include <algorithm>

namespace warpscope::cuda {
namespace {

Capture* blockingCaptureOn(const Device& device) {
  if (runtime().activeCaptures == 0) return nullptr;
  for (const auto& [handle, stream] : runtime().streams.all()) {
    if (stream->device == &device && stream->point.capture && stream->isBlocking()) return stream->point.capture.get();
  }
  return nullptr;
}

/// A card adds no node for a copy or a fill of no bytes.
bool doesNothing(const Operation& operation) {
  if (const auto* fill = std::get_if<Fill>(&operation))
    return fill->parameters.width == 0 || fill->parameters.height == 0 || fill->slices == 0;
  const auto* copy = std::get_if<Copy>(&operation);
  if (copy == nullptr) return false;
  const cudaExtent extent = copy->parameters.extent;
  return extent.width == 0 || extent.height == 0 || extent.depth == 0;
}

cudaStreamCaptureStatus statusOf(const Stream& stream) {
  if (stream.isLegacyDefault() && blockingCaptureOn(*stream.device) != nullptr)
    fail(cudaErrorStreamCaptureImplicit,
         "the default stream cannot be asked about while a blocking stream is captured");
  if (!stream.point.capture) return cudaStreamCaptureStatusNone;
  return stream.point.capture->spoiled ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive;
}

Capture& captureOf(const Stream& stream) {
  if (!stream.point.capture) fail(cudaErrorIllegalState, "the stream is not being captured");
  return *stream.point.capture;
}

void requireUnspoiled(const Capture& capture) {
  if (capture.spoiled) fail(cudaErrorStreamCaptureInvalidated, "an earlier error has spoiled the capture");
}

void addDependencies(CapturePoint& point, std::span<const cudaGraphNode_t> nodes) {
  for (cudaGraphNode_t node : nodes) {
    if (std::ranges::find(point.after, node) == point.after.end()) point.after.push_back(node);
  }
}

/// Whether all the captured work leads to where the first stream stands.
bool isJoined(const CapturePoint& end) {
  std::set<cudaGraphNode_t> awaited(end.after.begin(), end.after.end());
  const auto& nodes = end.capture->graph->nodes;
  for (const auto& [handle, node] : nodes) awaited.insert(node.after.begin(), node.after.end());
  for (const auto& [handle, stream] : runtime().streams.all()) {
    const CapturePoint& point = stream->point;
    if (point.capture == end.capture &&
        !std::ranges::all_of(point.after, [&](cudaGraphNode_t node) { return awaited.contains(node); }))
      return false;
  }
  return true;
}

void beginCapture(cudaStream_t handle, cudaStreamCaptureMode mode, std::shared_ptr<Graph> graph,
                  std::vector<cudaGraphNode_t> after) {
  const auto stream = streamFor(handle);
  require(static_cast<unsigned>(mode) <= cudaStreamCaptureModeRelaxed, "the mode is not a cudaStreamCaptureMode");
  if (stream->isLegacyDefault()) fail(cudaErrorStreamCaptureUnsupported, "the default stream cannot be captured");
  if (stream->point.capture) fail(cudaErrorIllegalState, "the stream is already being captured");
  const bool isGiven = graph->handle != nullptr;
  stream->point = {std::make_shared<Capture>(Capture{
                       .graph = std::move(graph), .origin = stream.get(), .mode = mode, .isIntoGivenGraph = isGiven}),
                   std::move(after)};
  ++runtime().activeCaptures;
}

void endCapture(const std::shared_ptr<Capture>& capture) {
  capture->ended = true;
  --runtime().activeCaptures;
  for (const auto& [handle, stream] : runtime().streams.all()) {
    if (stream->point.capture == capture) stream->point = {};
  }
}

}  // namespace

void capture(Operation operation, Stream& stream) {
  CapturePoint& point = stream.point;
  requireUnspoiled(*point.capture);
  const auto* call = std::get_if<HostCall>(&operation);
  if (call && call->callback)
    spoilCapture(*point.capture, cudaErrorStreamCaptureUnsupported,
                 "a stream callback cannot be captured; cudaLaunchHostFunc can");
  if (std::holds_alternative<RunGraph>(operation))
    spoilCapture(*point.capture, cudaErrorStreamCaptureUnsupported,
                 "a graph's launch cannot be captured; cudaGraphAddChildGraphNode puts one graph into another");
  if (doesNothing(operation)) return;
  point.after = {addNode(point.capture->graph, std::move(operation), point.after)};
}

void joinCapture(Stream& stream, const CapturePoint& event) {
  if (event.capture->ended) fail(cudaErrorInvalidValue, "the event was last recorded in a capture that has ended");
  if (stream.isLegacyDefault())
    spoilCapture(*event.capture, cudaErrorStreamCaptureImplicit, "the default stream cannot join a capture");
  if (stream.point.capture && stream.point.capture != event.capture)
    spoilCapture(*stream.point.capture, cudaErrorStreamCaptureMerge, "the event belongs to another capture");
  stream.point.capture = event.capture;
  addDependencies(stream.point, event.after);
}

void spoilCapture(Capture& capture, cudaError_t code, const char* why) {
  capture.spoiled = true;
  throw ApiError{code, why};
}

void abandonCaptures(const Device& device) {
  for (const auto& [handle, stream] : runtime().streams.all()) {
    const std::shared_ptr<Capture> capture = stream->point.capture;
    if (capture && stream->device == &device) endCapture(capture);
  }
}

void requireNoBlockingCapture(const Device& device) {
  if (Capture* capture = blockingCaptureOn(device))
    spoilCapture(*capture, cudaErrorStreamCaptureImplicit,
                 "the default stream cannot be used while a blocking stream is captured");
}

void requireNoCapture(const Device& device) {
  if (runtime().activeCaptures == 0) return;
  for (const auto& [handle, stream] : runtime().streams.all()) {
    if (stream->device == &device && stream->point.capture)
      spoilCapture(*stream->point.capture, cudaErrorStreamCaptureUnsupported,
                   "a device cannot be waited for while one of its streams is captured");
  }
}

void requireUncapturedStream(cudaStream_t stream) {
  if (const std::shared_ptr<Capture> capture = streamFor(stream)->point.capture)
    spoilCapture(*capture, cudaErrorStreamCaptureUnsupported, "this call cannot be captured");
}

void requireNoStrictCapture() {
  if (runtime().activeCaptures == 0 || hostThread().captureMode == cudaStreamCaptureModeRelaxed) return;
  for (const auto& [handle, stream] : runtime().streams.all()) {
    Capture* capture = stream->point.capture.get();
    if (capture == nullptr || capture->mode == cudaStreamCaptureModeRelaxed) continue;
    const bool bindsAllThreads =
        capture->mode == cudaStreamCaptureModeGlobal && hostThread().captureMode == cudaStreamCaptureModeGlobal;
    if (bindsAllThreads || capture->thread == std::this_thread::get_id())
      spoilCapture(*capture, cudaErrorStreamCaptureUnsupported, "it cannot be called while a stream is captured");
  }
}

extern "C" {

cudaError_t cudaStreamBeginCapture(cudaStream_t handle, cudaStreamCaptureMode mode) {
  return serve([&] { beginCapture(handle, mode, std::make_shared<Graph>(), {}); });
}

cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t handle, cudaGraph_t graph, const cudaGraphNode_t* after,
                                          const cudaGraphEdgeData* /*edges*/, size_t count,
                                          cudaStreamCaptureMode mode) {
  return serve([&] {
    require(after != nullptr || count == 0, "the list of dependencies is null");
    beginCapture(handle, mode, runtime().graphs.share(graph), {after, after + count});
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t* graph) {
  return serve([&] {
    const auto stream = streamFor(handle);
    Capture& capture = captureOf(*stream);
    if (capture.origin != stream.get())
      spoilCapture(capture, cudaErrorStreamCaptureUnmatched, "the capture began in another stream");
    if (capture.mode != cudaStreamCaptureModeRelaxed && capture.thread != std::this_thread::get_id())
      fail(cudaErrorStreamCaptureWrongThread, "the capture began in another thread");
    if (graph != nullptr || !capture.isIntoGivenGraph) out(graph) = nullptr;
    const CapturePoint end = stream->point;
    const bool joined = isJoined(end);
    endCapture(end.capture);
    requireUnspoiled(capture);
    if (!joined)
      fail(cudaErrorStreamCaptureUnjoined, "another stream joined the capture, and this one never waits for its work");
    if (graph != nullptr) *graph = handleOf(capture.graph);
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return serve([&] { out(status) = statusOf(*streamFor(stream)); });
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t handle, cudaStreamCaptureStatus* status, unsigned long long* id,
                                     cudaGraph_t* graph, const cudaGraphNode_t** after, const cudaGraphEdgeData** edges,
                                     size_t* count) {
  return serve([&] {
    const auto stream = streamFor(handle);
    out(status) = statusOf(*stream);
    if (*status != cudaStreamCaptureStatusActive) return;
    const CapturePoint& point = stream->point;
    std::vector<cudaGraphEdgeData>& plainEdges = point.capture->plainEdges;
    plainEdges.resize(std::max(plainEdges.size(), point.after.size()));
    if (id) *id = point.capture->id;
    if (graph) *graph = handleOf(point.capture->graph);
    if (after) *after = point.after.data();
    if (edges) *edges = plainEdges.data();
    if (count) *count = point.after.size();
  });
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t handle, cudaGraphNode_t* after,
                                                const cudaGraphEdgeData* /*edges*/, size_t count, unsigned flags) {
  return serve([&] {
    const auto stream = streamFor(handle);
    requireUnspoiled(captureOf(*stream));
    require(after != nullptr || count == 0, "the list of dependencies is null");
    const std::vector<cudaGraphNode_t> nodes(after, after + count);
    if (flags == cudaStreamSetCaptureDependencies) stream->point.after.clear();
    addDependencies(stream->point, nodes);
  });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return serveDespiteFault([&] { std::swap(out(mode), hostThread().captureMode); });
}

}  // extern "C"
}  // namespace warpscope::cuda
