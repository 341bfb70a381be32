// Adding nodes, changing them, and running the executable copy of their graph.

#include <algorithm>

#include "frontend/cuda/runtime/allocations.hpp"
#include "frontend/cuda/runtime/attribute_checks.hpp"
#include "frontend/cuda/runtime/capture.hpp"

namespace warpscope::cuda {
namespace {

void requireNotFreedIn(const Graph& graph, const Release& release) {
  for (const auto& [handle, node] : graph.nodes) {
    const auto* other = std::get_if<Release>(&node.operation);
    require(other == nullptr || other->memory != release.memory, "another node of the graph frees that memory");
  }
}

void add(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count, Operation operation) {
  require(after != nullptr || count == 0, "the list of dependencies is null");
  cudaGraphNode_t& added = out(node);
  if (const auto* release = std::get_if<Release>(&operation)) requireNotFreedIn(runtime().graphs[graph], *release);
  added = addNode(runtime().graphs.share(graph), std::move(operation), {after, after + count});
}

/// `shape` has the attributes that the node had before.
Launch launchOf(const cudaKernelNodeParams* given, LaunchShape shape = {}) {
  if (in(given).extra != nullptr)
    failUnsupported("kernel arguments in `extra` are not supported", "pass them in kernelParams");
  shape.grid = toDim3(given->gridDim);
  shape.block = toDim3(given->blockDim);
  shape.sharedBytes = given->sharedMemBytes;
  return makeLaunch(given->func, shape, given->kernelParams);
}

void setShape(Launch& launch, const LaunchShape& shape) {
  requireValidShape(launch.function, shape);
  requireResources(launch.function, shape);
  launch.shape = shape;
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
    case cudaGraphNodeTypeConditional: return makeConditional(work.conditional);
    default: failUnsupported("semaphore nodes are not supported");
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
  const auto& [grid, block, sharedBytes, cooperative, cluster, startsEarly] = launch.shape;
  return {const_cast<void*>(launch.hostAddress), dim3(grid.x, grid.y, grid.z), dim3(block.x, block.y, block.z),
          static_cast<unsigned>(sharedBytes),    node.arguments.data(),        nullptr};
}

cudaGraphExec_t instantiate(cudaGraph_t graph, unsigned long long flags) {
  if ((flags & cudaGraphInstantiateFlagDeviceLaunch) != 0)
    failUnsupported("launching a graph from a kernel is not supported");
  requireNoStrictCapture();
  Graph& original = runtime().graphs[graph];
  if (!original.instance.expired()) requireNoMemoryNodes(original, "have two executable graphs at once");
  const std::shared_ptr<Graph> executable = snapshotGraph(original);
  original.instance = executable;
  executable->flags = flags;
  executable->device = &currentDevice();
  return runtime().executables.add(executable);
}

/// The nodes that no other follows, in the order of their making.
std::vector<cudaGraphNode_t> sinksOf(const Graph& graph) {
  std::set<cudaGraphNode_t> sinks;
  for (const auto& [handle, node] : graph.nodes) sinks.insert(handle);
  for (const auto& [handle, node] : graph.nodes) {
    for (cudaGraphNode_t earlier : node.after) sinks.erase(earlier);
  }
  return {sinks.begin(), sinks.end()};
}

/// As on a card, the sinks are paired in the order of their making, and then each pair's dependencies in the order in
/// which they were given. `twins` gets the executable's node for each of the graph's.
cudaGraphExecUpdateResultInfo pairNodes(const Graph& executable, const Graph& graph,
                                        std::map<cudaGraphNode_t, cudaGraphNode_t>& twins) {
  std::vector<cudaGraphNode_t> fresh = sinksOf(graph), old = sinksOf(executable);
  if (executable.nodes.size() != graph.nodes.size() || fresh.size() != old.size())
    return {cudaGraphExecUpdateErrorTopologyChanged};
  for (size_t next = 0; next < fresh.size(); ++next) {
    const auto [pair, isNew] = twins.emplace(fresh[next], old[next]);
    if (pair->second != old[next]) return {cudaGraphExecUpdateErrorTopologyChanged, pair->first};
    if (!isNew) continue;
    const Node &node = graph.nodes.at(pair->first), &twin = executable.nodes.at(pair->second);
    if (typeOf(twin) != typeOf(node)) return {cudaGraphExecUpdateErrorNodeTypeChanged, pair->first};
    if (node.after.size() != twin.after.size()) return {cudaGraphExecUpdateErrorTopologyChanged, pair->first};
    fresh.insert(fresh.end(), node.after.begin(), node.after.end());
    old.insert(old.end(), twin.after.begin(), twin.after.end());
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
  return serve([&] {
    auto& old = as<Launch>(nodeFor(node));
    old = launchOf(launch, old.shape);
  });
}

cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node, cudaLaunchAttributeID id,
                                            const cudaLaunchAttributeValue* value) {
  return serve([&] {
    auto& launch = as<Launch>(nodeFor(node));
    LaunchShape shape = launch.shape;
    applyAttribute(shape, id, in(value));
    setShape(launch, shape);
    nodeFor(node).attributes[id] = *value;
  });
}

cudaError_t cudaGraphKernelNodeGetAttribute(cudaGraphNode_t node, cudaLaunchAttributeID id,
                                            cudaLaunchAttributeValue* value) {
  return serve([&] {
    const auto& launch = as<Launch>(nodeFor(node));
    out(value) = nodeFor(node).attributes[id];
    const Dim3 cluster = launch.shape.cluster.value_or(Dim3{0, 0, 0});
    if (id == cudaLaunchAttributeClusterDimension) value->clusterDim = {cluster.x, cluster.y, cluster.z};
    if (id == cudaLaunchAttributeCooperative) value->cooperative = launch.shape.cooperative ? 1 : 0;
  });
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* launch) {
  return serve([&] {
    auto& old = as<Launch>(nodeIn(executable, node));
    old = launchOf(launch, old.shape);
  });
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
    std::map<cudaGraphNode_t, cudaGraphNode_t> twins;
    out(outcome) = pairNodes(executable, *update, twins);
    if (outcome->result != cudaGraphExecUpdateSuccess)
      fail(cudaErrorGraphExecUpdateFailure, "the two graphs differ in their nodes or edges");
    for (const auto& [name, node] : update->nodes) {
      Node& twin = executable.nodes.at(twins.at(name));
      twin.operation = node.operation;
      twin.site = node.site;
    }
    executable.firstConditions = update->firstConditions;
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
