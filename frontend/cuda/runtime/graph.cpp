#include "frontend/cuda/runtime/graph.hpp"

#include <algorithm>

namespace warpscope::cuda {
namespace {

constexpr streams::Advice kAdviceForNodes{
    .betweenStreams =
        "Record an event after the work in {earlier}, and make the other stream wait for it with "
        "`cudaStreamWaitEvent`. Or put both into one stream.",
    .forHost = "Wait first: call `cudaDeviceSynchronize`, or `cudaStreamSynchronize` on the graph's stream.",
    .withinStream =
        "Make one node depend on the other: with `cudaGraphAddDependencies`, or in a capture with `cudaEventRecord` "
        "and `cudaStreamWaitEvent`."};

/// Sweeps only when the table has doubled, so that a program which captures in a loop pays a constant for each node.
void forgetDestroyedNodes() {
  auto& [owners, sweepAt] = runtime().nodeOwners;
  if (owners.size() < sweepAt) return;
  std::erase_if(owners, [](const auto& entry) { return entry.second.expired(); });
  sweepAt = 2 * owners.size() + 1;
}

template <typename... Kinds>
bool holdsAnyOf(const Operation& operation) {
  return (std::holds_alternative<Kinds>(operation) || ...);
}

}  // namespace

cudaGraph_t handleOf(const std::shared_ptr<Graph>& graph) {
  if (graph->handle == nullptr) graph->handle = runtime().graphs.add(graph);
  return graph->handle;
}

cudaGraphNode_t addNode(const std::shared_ptr<Graph>& graph, Operation operation, std::vector<cudaGraphNode_t> after) {
  for (cudaGraphNode_t earlier : after)
    require(graph->nodes.contains(earlier), "a dependency is not a node of this graph");
  require(std::set(after.begin(), after.end()).size() == after.size(), "a dependency is given twice");
  if (graph->isBody && holdsAnyOf<HostCall, WaitForEvent, RecordEvent, Allocate, Release>(operation))
    fail(cudaErrorNotSupported, "a conditional node's body holds only kernels, copies, fills and other graphs");
  const auto handle = reinterpret_cast<cudaGraphNode_t>(newHandleNumber());
  graph->nodes.emplace(handle, Node{std::move(operation), std::move(after)});
  forgetDestroyedNodes();
  runtime().nodeOwners.graphs.emplace(handle, graph);
  return handle;
}

Graph& graphHolding(cudaGraphNode_t node) {
  const auto& owners = runtime().nodeOwners.graphs;
  const auto owner = owners.find(node);
  const std::shared_ptr<Graph> graph = owner == owners.end() ? nullptr : owner->second.lock();
  require(graph && graph->nodes.contains(node), "the node was never created, or has been destroyed");
  return *graph;
}

Node& nodeFor(cudaGraphNode_t node) { return graphHolding(node).nodes.at(node); }

std::shared_ptr<Graph> cloneGraph(const Graph& graph) {
  requireNoMemoryNodes(graph, "be cloned, or be a node of another graph");
  auto clone = std::make_shared<Graph>();
  std::map<cudaGraphNode_t, cudaGraphNode_t> twins;
  for (const auto& [handle, node] : graph.nodes) {
    if (std::holds_alternative<Conditional>(node.operation))
      fail(cudaErrorNotSupported, "a graph with a conditional node cannot be cloned, or be a node of another graph");
    const auto* child = std::get_if<RunGraph>(&node.operation);
    twins[handle] = addNode(clone, child ? RunGraph{cloneGraph(*child->graph)} : node.operation, {});
  }
  for (const auto& [handle, node] : graph.nodes) {
    Node& twin = clone->nodes.at(twins[handle]);
    twin.clonedFrom = handle;
    twin.site = node.site;
    for (cudaGraphNode_t earlier : node.after) twin.after.push_back(twins[earlier]);
  }
  return clone;
}

std::shared_ptr<Graph> snapshotGraph(const Graph& graph) {
  executionOrder(graph);
  auto snapshot = std::make_shared<Graph>(Graph{graph.nodes});
  snapshot->firstConditions = graph.firstConditions;
  for (auto& [handle, node] : snapshot->nodes) {
    if (auto* conditional = std::get_if<Conditional>(&node.operation))
      std::ranges::transform(conditional->bodies, conditional->bodies.begin(),
                             [](const auto& body) { return snapshotGraph(*body); });
    if (auto* child = std::get_if<RunGraph>(&node.operation)) child->graph = snapshotGraph(*child->graph);
  }
  return snapshot;
}

std::vector<cudaGraphNode_t> executionOrder(const Graph& graph) {
  std::map<cudaGraphNode_t, size_t> waitingFor;
  std::multimap<cudaGraphNode_t, cudaGraphNode_t> dependents;
  std::vector<cudaGraphNode_t> order;
  for (const auto& [handle, node] : graph.nodes) {
    waitingFor[handle] = node.after.size();
    for (cudaGraphNode_t earlier : node.after) dependents.emplace(earlier, handle);
    if (node.after.empty()) order.push_back(handle);
  }
  for (size_t done = 0; done < order.size(); ++done) {
    for (auto [edge, end] = dependents.equal_range(order[done]); edge != end; ++edge) {
      if (--waitingFor[edge->second] == 0) order.push_back(edge->second);
    }
  }
  require(order.size() == graph.nodes.size(), "the graph's dependencies form a cycle");
  return order;
}

std::vector<CommandPtr> issueGraph(Graph& graph, Device& device, const Command& launch) {
  if (graph.labelledFor != launch.stream) {
    graph.labelledFor = launch.stream;
    const bool isNested = launch.stream->advice == &kAdviceForNodes;
    graph.label =
        isNested
            ? launch.stream
            : std::make_shared<streams::Stream>(streams::Stream{"a graph in " + launch.stream->name, &kAdviceForNodes});
  }
  std::vector<CommandPtr> start = launch.after;
  start.push_back(graph.lastLaunch);
  if (!graph.firstConditions.empty()) {
    const auto reset = [values = graph.firstConditions](const Command& running) {
      for (const auto& [handle, value] : values) runtime().conditions[handle] = value;
      return running.followsUntil;
    };
    start = {scheduler().add({.stream = graph.label, .site = launch.site, .after = start, .work = reset})};
  }
  std::map<cudaGraphNode_t, CommandPtr> issued;
  std::set<cudaGraphNode_t> followed;
  for (cudaGraphNode_t handle : executionOrder(graph)) {
    const Node& node = graph.nodes.at(handle);
    Command command{.stream = graph.label, .site = node.site};
    if (node.after.empty()) command.after = start;
    for (cudaGraphNode_t earlier : node.after) command.after.push_back(issued[earlier]);
    followed.insert(node.after.begin(), node.after.end());
    issued[handle] = issue(node.enabled ? node.operation : std::monostate(), device, std::move(command));
  }
  for (const auto& [handle, command] : issued) {
    if (!followed.contains(handle)) start.push_back(command);
  }
  return start;
}

void requireNoMemoryNodes(const Graph& graph, const char* what) {
  for (const auto& [handle, node] : graph.nodes) {
    if (std::holds_alternative<Allocate>(node.operation) || std::holds_alternative<Release>(node.operation))
      fail(cudaErrorNotSupported, "a graph that allocates or frees memory cannot {}", what);
  }
}

cudaGraphNodeType typeOf(const Node& node) {
  if (std::holds_alternative<Allocate>(node.operation)) return cudaGraphNodeTypeMemAlloc;
  if (std::holds_alternative<Release>(node.operation)) return cudaGraphNodeTypeMemFree;
  if (std::holds_alternative<Conditional>(node.operation)) return cudaGraphNodeTypeConditional;
  return static_cast<cudaGraphNodeType>(node.operation.index());
}

}  // namespace warpscope::cuda
