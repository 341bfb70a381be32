#pragma once

// Work that goes into a stream. It is checked when it is made, and then either given to the scheduler or kept in a
// graph.

#include <variant>

#include "frontend/cuda/runtime/binaries.hpp"

namespace warpscope::cuda {

struct Graph;
struct GraphMemory;

struct LaunchShape {
  Dim3 grid, block;
  size_t sharedBytes = 0;  ///< Dynamic.
  bool cooperative = false;
  std::optional<Dim3> cluster;  ///< As a launch attribute gives it.
  bool startsEarly = false;     ///< It is a programmatic dependent launch.
};

struct Launch {
  Function function;
  LaunchShape shape;
  std::vector<std::byte> parameters;
  const void* hostAddress = nullptr;
  HostSite site = nullptr;
  std::vector<std::string> ranges;  ///< Those of NVTX that were open when it was issued.
};

/// Every copy is a special case of a 3D one.
struct Copy {
  cudaMemcpy3DParms parameters{};
  bool isWithinDevice = true;  ///< The host cannot touch either side, so no call waits for it.
  bool alwaysWaits = false;    ///< Even an asynchronous call returns only when it is done.
  bool fromPageable = false;
  std::shared_ptr<std::vector<std::byte>> staged;  ///< What the source held when the copy was issued.
};

struct Fill {
  cudaMemsetParams parameters{};
  size_t slices = 1, slicePitch = 0;
  bool isOnHost = false;  ///< The host can touch the memory.
};

struct HostCall {
  cudaHostNodeParams parameters{};
  std::function<void(cudaError_t status)> callback;  ///< In place of `parameters.fn`.
};

struct RecordEvent {
  std::shared_ptr<Event> event;
};

struct WaitForEvent {
  std::shared_ptr<Event> event;
};

struct RunGraph {
  std::shared_ptr<Graph> graph;
};

/// A conditional node, which runs its bodies as a kernel's call of cudaGraphSetConditional says.
struct Conditional {
  cudaGraphConditionalHandle handle;
  cudaGraphConditionalNodeType type;
  std::vector<std::shared_ptr<Graph>> bodies;
  std::shared_ptr<std::vector<cudaGraph_t>> bodyHandles;  ///< What the program was pointed to.
  std::vector<std::string> ranges;                        ///< As for a `Launch`.
};

// These two are of a graph's memory, or else of a pool's.
struct Allocate {
  std::shared_ptr<GraphMemory> memory;
  Memory::Handle pooled;
};

struct Release {
  std::shared_ptr<GraphMemory> memory;
  Memory::Handle pooled;
};

/// In the order of cudaGraphNodeType.
using Operation = std::variant<Launch, Copy, Fill, HostCall, RunGraph, std::monostate, WaitForEvent, RecordEvent,
                               Allocate, Release, Conditional>;

// These fail as the card's runtime would.
Launch makeLaunch(const void* hostAddress, const LaunchShape& shape, void** arguments);
Copy makeCopy(const cudaMemcpy3DParms& parameters);
Copy makeCopy(void* to, const void* from, size_t size, cudaMemcpyKind kind);
Copy makeCopyToSymbol(const void* symbol, const void* from, size_t size, size_t offset, cudaMemcpyKind kind);
Copy makeCopyFromSymbol(void* to, const void* symbol, size_t size, size_t offset, cudaMemcpyKind kind);
Fill makeFill(const cudaMemsetParams& parameters, size_t slices = 1, size_t slicePitch = 0);
Release makeRelease(void* pointer);

/// The checks of a launch that need only the device's limits, and those that need the kernel's registers too.
void requireValidShape(const Function& function, const LaunchShape& shape);
void requireResources(const Function& function, const LaunchShape& shape);

/// The size of cluster that the kernel or cudaFuncSetAttribute asks for, or else the launch.
std::optional<Dim3> clusterOf(const Function& function, const LaunchShape& shape);
/// Checks all of that but whether a card has clusters so large.
void requireValidCluster(const Function& function, const LaunchShape& shape);

/// The most dynamic shared memory that a launch of `function` may ask for.
uint32_t dynamicSharedLimit(const Function& function);

/// Whether one of the launch's arguments points to memory that the host can touch.
bool pointsToHostMemory(const Launch& launch);
/// Makes a copy from pageable memory read what that holds now.
void stageSource(Copy& copy);

// These carry out the work of a running command and add to its footprint. They give the time at which it ends.
Seconds executeLaunch(const Launch& launch, Command& command);
Seconds executeCopy(const Copy& copy, Device& device, Command& command);
Seconds executeFill(const Fill& fill, Device& device, Command& command);
Seconds executeConditional(const Conditional& conditional, Device& device, Command& command);

/// Adds work to the scheduler, which has yet to be told to run it. `command` says where it goes and what it follows.
CommandPtr issue(Operation operation, Device& device, Command command);

// The rest is in stream_order.cpp.

/// How findings name a stream.
std::shared_ptr<const streams::Stream> labelOf(Stream& stream);

/// Issues work to a stream, or adds it to the graph that the stream is capturing.
void submit(Operation operation, cudaStream_t stream);
/// For a copy or a fill whose call takes no stream. The host waits for it if it can touch the memory.
void submitBlocking(Operation operation);
/// Frees stream-ordered memory now, though the work that uses it may not have been awaited.
void releaseUnordered(Release release, Device& device);

// These make the host wait for a stream, for all of a device's, or for all devices. A kernel's fault comes to light
// here.
void synchronize(Stream& stream);
void synchronize(Device& device);
void synchronizeDevices();
/// Waits for a device whatever its state, before something that its work may use is destroyed. Gives the time at which
/// that work ended.
Seconds drain(Device& device);
/// Work is carried out when it is issued, unless a seed holds it back or it waits for something.
bool hasWorkLeft(const Device& device);

// Whether the work has ended. If so, that is a wait.
bool query(Stream& stream);
bool query(std::span<const CommandPtr> commands, Device& device);

inline Dim3 toDim3(dim3 extent) { return {extent.x, extent.y, extent.z}; }

}  // namespace warpscope::cuda
