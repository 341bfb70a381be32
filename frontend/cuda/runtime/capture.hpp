#pragma once

#include <thread>

#include "frontend/cuda/runtime/graph.hpp"

namespace warpscope::cuda {

/// A graph that is being recorded from one stream, and from those that wait for its events.
struct Capture {
  std::shared_ptr<Graph> graph;
  const Stream* origin = nullptr;
  cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
  bool isIntoGivenGraph = false;
  std::thread::id thread = std::this_thread::get_id();
  uint64_t id = newHandleNumber();
  bool spoiled = false, ended = false;
  std::vector<cudaGraphEdgeData> plainEdges;  ///< What cudaStreamGetCaptureInfo points the program to.
};

/// Adds work to the graph that `stream` is capturing.
void capture(Operation operation, Stream& stream);

/// Makes the stream's later work depend on a captured event. A stream that was not being captured now is.
void joinCapture(Stream& stream, const CapturePoint& event);

/// Fails the current call, and with it the capture.
[[noreturn]] void spoilCapture(Capture& capture, cudaError_t code, const char* why);

/// Ends the captures that a device's streams take part in, with no graph.
void abandonCaptures(const Device& device);

/// The legacy default stream would have to wait for a blocking stream, which cannot be while that is captured.
void requireNoBlockingCapture(const Device& device);

/// For the calls that wait for a whole device, which even a relaxed capture on it cannot let pass.
void requireNoCapture(const Device& device);

/// For calls that a stream cannot capture.
void requireUncapturedStream(cudaStream_t stream);

/// For calls that a graph could not replay, such as cudaMalloc. Only a relaxed capture lets them pass.
void requireNoStrictCapture();

}  // namespace warpscope::cuda
