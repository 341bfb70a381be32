#pragma once

#include "frontend/cuda/runtime/operations.hpp"

namespace warpscope::cuda {

struct Node {
  Operation operation;
  std::vector<cudaGraphNode_t> after;
  HostSite site = currentCall().site;
  cudaGraphNode_t clonedFrom = nullptr;
  bool enabled = true;
  std::vector<void*> arguments;  ///< What cudaGraphKernelNodeGetParams last pointed the program to.
  std::map<cudaLaunchAttributeID, cudaLaunchAttributeValue> attributes;  ///< Of a kernel node, as they were set.
};

struct Graph {
  std::map<cudaGraphNode_t, Node> nodes;  ///< Handles only grow, so these are in the order of their making.
  cudaGraph_t handle = nullptr;           ///< Null until the program is given one.
  unsigned long long flags = 0;           ///< Of an executable graph.
  Device* device = nullptr;               ///< Likewise.
  CommandPtr lastLaunch;                  ///< Likewise. Its launches never overlap.
  std::weak_ptr<Graph> instance;          ///< The executable graph that was last made of it.

  bool isBody = false;                                             ///< Of a conditional node.
  std::map<cudaGraphConditionalHandle, unsigned> firstConditions;  ///< Each launch starts with these values.

  /// How findings name its nodes' place, and the stream that this name is for.
  std::shared_ptr<const streams::Stream> label, labelledFor;
};

cudaGraph_t handleOf(const std::shared_ptr<Graph>& graph);

/// Fails unless every node in `after` is one of the graph's.
cudaGraphNode_t addNode(const std::shared_ptr<Graph>& graph, Operation operation, std::vector<cudaGraphNode_t> after);

Graph& graphHolding(cudaGraphNode_t node);
Node& nodeFor(cudaGraphNode_t node);

/// A copy whose nodes have handles of their own.
std::shared_ptr<Graph> cloneGraph(const Graph& graph);

/// A copy to execute, whose nodes go by the handles of the originals. Fails if the graph has a cycle.
std::shared_ptr<Graph> snapshotGraph(const Graph& graph);

/// Every node after those that it depends on. Fails if the graph has a cycle.
std::vector<cudaGraphNode_t> executionOrder(const Graph& graph);

/// Gives each node to the scheduler, after what `launch` follows. Gives the commands that the launch ends with.
std::vector<CommandPtr> issueGraph(Graph& graph, Device& device, const Command& launch);

/// Fails if the graph allocates or frees memory, which a card then does not let the program do `what`.
void requireNoMemoryNodes(const Graph& graph, const char* what);

/// Tells the program the handles of the node's empty bodies.
Conditional makeConditional(cudaConditionalNodeParams& wanted);

cudaGraphNodeType typeOf(const Node& node);

}  // namespace warpscope::cuda
