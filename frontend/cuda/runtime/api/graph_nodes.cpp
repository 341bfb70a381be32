// Adding nodes, changing them, and running the executable copy of their graph.

#include <algorithm>

#include "frontend/cuda/runtime/allocations.hpp"
#include "frontend/cuda/runtime/graph.hpp"

namespace warpscope::cuda {
namespace {

void add(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count, Operation operation) {
  require(after != nullptr || count == 0, "the list of dependencies is null");
  cudaGraphNode_t& added = out(node);
  added = addNode(runtime().graphs.share(graph), std::move(operation), {after, after + count});
}

Launch launchOf(const cudaKernelNodeParams* given) {
  if (in(given).extra != nullptr)
    failUnsupported("kernel arguments in `extra` are not supported", "pass them in kernelParams");
  return makeLaunch(given->func, {toDim3(given->gridDim), toDim3(given->blockDim), given->sharedMemBytes},
                    given->kernelParams);
}

HostCall hostCallOf(const cudaHostNodeParams* given) {
  require(in(given).fn != nullptr, "the function is null");
  return {*given};
}

/// Tells the program the address that the node will allocate.
Allocate allocationOf(cudaMemAllocNodeParams& wanted) {
  Allocate allocate{allocateGraphMemory(deviceAt(wanted.poolProps.location.id), wanted.bytesize)};
  wanted.dptr = reinterpret_cast<void*>(allocate.memory->allocation->base);
  return allocate;
}

Operation operationOf(cudaGraphNodeParams& work) {
  switch (work.type) {
    case cudaGraphNodeTypeKernel: return launchOf(&work.kernel);
    case cudaGraphNodeTypeMemcpy: return makeCopy(work.memcpy.copyParams);
    case cudaGraphNodeTypeMemset: return makeFill(work.memset);
    case cudaGraphNodeTypeHost: return hostCallOf(&work.host);
    case cudaGraphNodeTypeGraph: return RunGraph{cloneGraph(runtime().graphs[work.graph.graph])};
    case cudaGraphNodeTypeEmpty: return std::monostate();
    case cudaGraphNodeTypeWaitEvent: return WaitForEvent{runtime().events.share(work.eventWait.event)};
    case cudaGraphNodeTypeEventRecord: return RecordEvent{runtime().events.share(work.eventRecord.event)};
    case cudaGraphNodeTypeMemAlloc: return allocationOf(work.alloc);
    case cudaGraphNodeTypeMemFree: return makeRelease(work.free.dptr);
    default: failUnsupported("conditional and semaphore nodes are not supported");
  }
}

template <typename Kind>
Kind& as(Node& node) {
  auto* operation = std::get_if<Kind>(&node.operation);
  require(operation != nullptr, "the node is of another type");
  return *operation;
}

Node& nodeIn(cudaGraphExec_t executable, cudaGraphNode_t node) {
  auto& nodes = runtime().executables[executable].nodes;
  require(nodes.contains(node), "the executable graph was not made from that node's graph");
  return nodes.at(node);
}

cudaKernelNodeParams describeLaunch(Node& node) {
  Launch& launch = as<Launch>(node);
  node.arguments.clear();
  for (const KernelParameter& parameter : launch.function.kernel->parameters)
    node.arguments.push_back(launch.parameters.data() + parameter.offset);
  const auto& [grid, block, sharedBytes, cooperative] = launch.shape;
  return {const_cast<void*>(launch.hostAddress), dim3(grid.x, grid.y, grid.z), dim3(block.x, block.y, block.z),
          static_cast<unsigned>(sharedBytes),    node.arguments.data(),        nullptr};
}

cudaGraphExec_t instantiate(cudaGraph_t graph, unsigned long long flags) {
  if ((flags & cudaGraphInstantiateFlagDeviceLaunch) != 0)
    failUnsupported("launching a graph from a kernel is not supported");
  const std::shared_ptr<Graph> executable = snapshotGraph(runtime().graphs[graph]);
  executable->flags = flags;
  executable->device = &currentDevice();
  return runtime().executables.add(executable);
}

/// Nodes are paired in the order of their making.
cudaGraphExecUpdateResultInfo compareShapes(const Graph& executable, const Graph& graph) {
  if (executable.nodes.size() != graph.nodes.size()) return {cudaGraphExecUpdateErrorTopologyChanged};
  std::map<cudaGraphNode_t, cudaGraphNode_t> twins;
  auto old = executable.nodes.begin();
  for (const auto& [handle, node] : graph.nodes) twins[handle] = (old++)->first;
  for (const auto& [handle, node] : graph.nodes) {
    const Node& twin = executable.nodes.at(twins[handle]);
    if (typeOf(twin) != typeOf(node)) return {cudaGraphExecUpdateErrorNodeTypeChanged, handle};
    if (!std::ranges::equal(node.after, twin.after, {}, [&](cudaGraphNode_t earlier) { return twins[earlier]; }))
      return {cudaGraphExecUpdateErrorTopologyChanged, handle};
  }
  return {cudaGraphExecUpdateSuccess};
}

void requireMemoryFreed(const Graph& executable) {
  if ((executable.flags & cudaGraphInstantiateFlagAutoFreeOnLaunch) != 0) return;
  for (const auto& [handle, node] : executable.nodes) {
    const auto* allocate = std::get_if<Allocate>(&node.operation);
    require(allocate == nullptr || !allocate->memory->live,
            "memory that the graph's last launch allocated has not been freed");
  }
}

}  // namespace

extern "C" {

cudaError_t cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                             const cudaGraphEdgeData* /*edges*/, size_t count, cudaGraphNodeParams* work) {
  return serve([&] { add(node, graph, after, count, operationOf(out(work))); });
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                  size_t count) {
  return serve([&] { add(node, graph, after, count, std::monostate()); });
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count,
                                   const cudaKernelNodeParams* launch) {
  return serve([&] { add(node, graph, after, count, launchOf(launch)); });
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams* launch) {
  return serve([&] { out(launch) = describeLaunch(nodeFor(node)); });
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams* launch) {
  return serve([&] { as<Launch>(nodeFor(node)) = launchOf(launch); });
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* launch) {
  return serve([&] { as<Launch>(nodeIn(executable, node)) = launchOf(launch); });
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count,
                                   const cudaMemcpy3DParms* copy) {
  return serve([&] { add(node, graph, after, count, makeCopy(in(copy))); });
}

cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, cudaMemcpy3DParms* copy) {
  return serve([&] { out(copy) = as<Copy>(nodeFor(node)).parameters; });
}

cudaError_t cudaGraphMemcpyNodeSetParams(cudaGraphNode_t node, const cudaMemcpy3DParms* copy) {
  return serve([&] { as<Copy>(nodeFor(node)) = makeCopy(in(copy)); });
}

cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaMemcpy3DParms* copy) {
  return serve([&] { as<Copy>(nodeIn(executable, node)) = makeCopy(in(copy)); });
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                     size_t count, void* to, const void* from, size_t size, cudaMemcpyKind kind) {
  return serve([&] { add(node, graph, after, count, makeCopy(to, from, size, kind)); });
}

cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, void* to, const void* from, size_t size,
                                           cudaMemcpyKind kind) {
  return serve([&] { as<Copy>(nodeFor(node)) = makeCopy(to, from, size, kind); });
}

cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t executable, cudaGraphNode_t node, void* to,
                                               const void* from, size_t size, cudaMemcpyKind kind) {
  return serve([&] { as<Copy>(nodeIn(executable, node)) = makeCopy(to, from, size, kind); });
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count,
                                   const cudaMemsetParams* fill) {
  return serve([&] { add(node, graph, after, count, makeFill(in(fill))); });
}

cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, cudaMemsetParams* fill) {
  return serve([&] { out(fill) = as<Fill>(nodeFor(node)).parameters; });
}

cudaError_t cudaGraphMemsetNodeSetParams(cudaGraphNode_t node, const cudaMemsetParams* fill) {
  return serve([&] { as<Fill>(nodeFor(node)) = makeFill(in(fill)); });
}

cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaMemsetParams* fill) {
  return serve([&] { as<Fill>(nodeIn(executable, node)) = makeFill(in(fill)); });
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count,
                                 const cudaHostNodeParams* call) {
  return serve([&] { add(node, graph, after, count, hostCallOf(call)); });
}

cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t node, cudaHostNodeParams* call) {
  return serve([&] { out(call) = as<HostCall>(nodeFor(node)).parameters; });
}

cudaError_t cudaGraphHostNodeSetParams(cudaGraphNode_t node, const cudaHostNodeParams* call) {
  return serve([&] { as<HostCall>(nodeFor(node)) = hostCallOf(call); });
}

cudaError_t cudaGraphExecHostNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                           const cudaHostNodeParams* call) {
  return serve([&] { as<HostCall>(nodeIn(executable, node)) = hostCallOf(call); });
}

cudaError_t cudaGraphAddMemcpyNodeToSymbol(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                           size_t count, const void* symbol, const void* from, size_t size,
                                           size_t offset, cudaMemcpyKind kind) {
  return serve([&] { add(node, graph, after, count, makeCopyToSymbol(symbol, from, size, offset, kind)); });
}

cudaError_t cudaGraphAddMemcpyNodeFromSymbol(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                             size_t count, void* to, const void* symbol, size_t size, size_t offset,
                                             cudaMemcpyKind kind) {
  return serve([&] { add(node, graph, after, count, makeCopyFromSymbol(to, symbol, size, offset, kind)); });
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                       size_t count, cudaGraph_t child) {
  return serve([&] { add(node, graph, after, count, RunGraph{cloneGraph(runtime().graphs[child])}); });
}

cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t* child) {
  return serve([&] { out(child) = handleOf(as<RunGraph>(nodeFor(node)).graph); });
}

cudaError_t cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node, cudaGraph_t child) {
  return serve([&] { as<RunGraph>(nodeIn(executable, node)).graph = snapshotGraph(runtime().graphs[child]); });
}

cudaError_t cudaGraphAddEventRecordNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                        size_t count, cudaEvent_t event) {
  return serve([&] { add(node, graph, after, count, RecordEvent{runtime().events.share(event)}); });
}

cudaError_t cudaGraphAddEventWaitNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                      size_t count, cudaEvent_t event) {
  return serve([&] { add(node, graph, after, count, WaitForEvent{runtime().events.share(event)}); });
}

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                     size_t count, cudaMemAllocNodeParams* allocation) {
  return serve([&] { add(node, graph, after, count, allocationOf(out(allocation))); });
}

cudaError_t cudaGraphAddMemFreeNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                    size_t count, void* pointer) {
  return serve([&] { add(node, graph, after, count, makeRelease(pointer)); });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags) {
  return serve([&] { out(executable) = instantiate(graph, flags); });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags) {
  return serve([&] { out(executable) = instantiate(graph, flags); });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  return serve([&] { runtime().executables.remove(executable); });
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t executable, unsigned long long* flags) {
  return serve([&] { out(flags) = runtime().executables[executable].flags; });
}

cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream) {
  return serve([&] {
    runtime().executables.share(executable);
    streamFor(stream);
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  return serve([&] {
    requireMemoryFreed(runtime().executables[executable]);
    submit(RunGraph{runtime().executables.share(executable)}, stream);
  });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t handle, cudaGraph_t graph, cudaGraphExecUpdateResultInfo* outcome) {
  return serve([&] {
    Graph& executable = runtime().executables[handle];
    const std::shared_ptr<Graph> update = snapshotGraph(runtime().graphs[graph]);
    out(outcome) = compareShapes(executable, *update);
    if (outcome->result != cudaGraphExecUpdateSuccess)
      fail(cudaErrorGraphExecUpdateFailure, "the two graphs differ in their nodes or edges");
    auto source = update->nodes.begin();
    for (auto& [name, node] : executable.nodes) node.operation = (source++)->second.operation;
  });
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned enabled) {
  return serve([&] { nodeIn(executable, node).enabled = enabled != 0; });
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned* enabled) {
  return serve([&] { out(enabled) = nodeIn(executable, node).enabled; });
}

}  // extern "C"
}  // namespace warpscope::cuda
