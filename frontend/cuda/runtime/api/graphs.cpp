#include <algorithm>

#include "frontend/cuda/runtime/graph.hpp"
#include "frontend/system/files.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text.hpp"

namespace warpscope::cuda {
namespace {

using Nodes = std::vector<cudaGraphNode_t>;

/// With no buffer, gives the count. Otherwise fills the buffer, with null beyond the end of the list.
void giveList(const Nodes& list, cudaGraphNode_t* buffer, cudaGraphEdgeData* edges, size_t* count) {
  const size_t room = buffer ? out(count) : list.size();
  for (size_t i = 0; buffer != nullptr && i < room; ++i) buffer[i] = i < list.size() ? list[i] : nullptr;
  out(count) = std::min(room, list.size());
  if (buffer && edges) std::fill_n(edges, *count, cudaGraphEdgeData{});
}

template <typename Predicate>
Nodes nodesWhere(const Graph& graph, Predicate predicate) {
  Nodes chosen;
  for (const auto& [handle, node] : graph.nodes) {
    if (predicate(node)) chosen.push_back(handle);
  }
  return chosen;
}

bool dependsOn(const Node& node, cudaGraphNode_t earlier) {
  return std::ranges::find(node.after, earlier) != node.after.end();
}

/// Changes all the edges or none.
void changeEdges(Graph& graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to, size_t count, bool add) {
  require(count == 0 || (from != nullptr && to != nullptr), "a list of nodes is null");
  if (!add) requireNoMemoryNodes(graph, "lose an edge");
  std::set<std::pair<cudaGraphNode_t, cudaGraphNode_t>> edges;
  for (size_t i = 0; i < count; ++i) {
    require(graph.nodes.contains(from[i]) && graph.nodes.contains(to[i]) && from[i] != to[i],
            "an edge does not join two nodes of this graph");
    require(dependsOn(graph.nodes.at(to[i]), from[i]) != add && edges.emplace(from[i], to[i]).second,
            add ? "an edge exists already" : "an edge does not exist");
  }
  for (size_t i = 0; i < count; ++i) {
    Nodes& after = graph.nodes.at(to[i]).after;
    add ? after.push_back(from[i]) : static_cast<void>(std::erase(after, from[i]));
  }
}

std::string toDot(const Graph& graph) {
  constexpr std::array<const char*, std::variant_size_v<Operation>> kLabels{
      "kernel",     "memcpy",       "memset",   "host", "graph",      "empty",
      "event wait", "event record", "allocate", "free", "conditional"};
  std::string dot = "digraph {\n";
  for (const auto& [handle, node] : graph.nodes) {
    const auto* launch = std::get_if<Launch>(&node.operation);
    std::string label = launch ? shortKernelName(launch->function.kernel->name) : kLabels[node.operation.index()];
    std::erase_if(label, [](char letter) { return letter == '"' || letter == '\\'; });
    dot += fmt::format("  n{} [label=\"{}\"];\n", addressOf(handle), label);
    for (cudaGraphNode_t earlier : node.after)
      dot += fmt::format("  n{} -> n{};\n", addressOf(earlier), addressOf(handle));
  }
  return dot + "}\n";
}

}  // namespace

extern "C" {

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  return serve([&] {
    require(flags == 0, "the flags must be 0");
    out(graph) = handleOf(std::make_shared<Graph>());
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return serve([&] { runtime().graphs.remove(graph); });
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
  return serve([&] { out(clone) = handleOf(cloneGraph(runtime().graphs[graph])); });
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* found, cudaGraphNode_t original, cudaGraph_t clone) {
  return serve([&] {
    const Nodes twins =
        nodesWhere(runtime().graphs[clone], [&](const Node& node) { return node.clonedFrom == original; });
    require(original != nullptr && !twins.empty(), "the graph holds no clone of that node");
    out(found) = twins.front();
  });
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
  return serve([&] {
    Graph& graph = graphHolding(node);
    requireNoMemoryNodes(graph, "lose a node");
    graph.nodes.erase(node);
    for (auto& [handle, other] : graph.nodes) std::erase(other.after, node);
  });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  return serve([&] { out(type) = typeOf(nodeFor(node)); });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return serve(
      [&] { giveList(nodesWhere(runtime().graphs[graph], [](const Node&) { return true; }), nodes, nullptr, count); });
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return serve([&] {
    giveList(nodesWhere(runtime().graphs[graph], [](const Node& node) { return node.after.empty(); }), nodes, nullptr,
             count);
  });
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to, cudaGraphEdgeData* edges,
                              size_t* count) {
  return serve([&] {
    Nodes starts, ends;
    for (const auto& [handle, node] : runtime().graphs[graph].nodes) {
      starts.insert(starts.end(), node.after.begin(), node.after.end());
      ends.resize(starts.size(), handle);
    }
    size_t room = out(count);
    giveList(starts, from, edges, &room);
    giveList(ends, to, edges, count);
  });
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes, cudaGraphEdgeData* edges,
                                         size_t* count) {
  return serve([&] { giveList(nodeFor(node).after, nodes, edges, count); });
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* nodes, cudaGraphEdgeData* edges,
                                           size_t* count) {
  return serve([&] {
    giveList(nodesWhere(graphHolding(node), [&](const Node& other) { return dependsOn(other, node); }), nodes, edges,
             count);
  });
}

// Edge data can only let a node start earlier, so the full dependency is always a right way to keep it.
cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                     const cudaGraphEdgeData* /*edges*/, size_t count) {
  return serve([&] { changeEdges(runtime().graphs[graph], from, to, count, true); });
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                        const cudaGraphEdgeData* /*edges*/, size_t count) {
  return serve([&] { changeEdges(runtime().graphs[graph], from, to, count, false); });
}

cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char* path, unsigned /*flags*/) {
  return serve([&] {
    try {
      writeFileAtomically(&in(path), toDot(runtime().graphs[graph]));
    } catch (const InputError& error) {
      throw ApiError{cudaErrorOperatingSystem, error.what()};
    }
  });
}

}  // extern "C"
}  // namespace warpscope::cuda
