// A conditional node is one command, since how much work it does is known only when it runs.

#include "frontend/cuda/runtime/graph.hpp"

namespace warpscope::cuda {
namespace {

using Ranges = std::vector<std::string>;

template <typename Work>
Work within(const Ranges& ranges, Work work) {
  work.ranges = ranges;
  return work;
}

/// Its nodes run one after another, and each moves the command's start on to its own end.
void executeBody(const Graph& body, const Ranges& ranges, Device& device, Command& command) {
  for (const auto& [handle, value] : body.firstConditions) runtime().conditions[handle] = value;
  for (cudaGraphNode_t handle : executionOrder(body)) {
    const Node& node = body.nodes.at(handle);
    if (!node.enabled || device.fault != cudaSuccess) continue;
    Seconds& time = command.followsUntil;
    if (const auto* launch = std::get_if<Launch>(&node.operation))
      time = executeLaunch(within(ranges, *launch), command);
    if (const auto* copy = std::get_if<Copy>(&node.operation)) time = executeCopy(*copy, device, command);
    if (const auto* fill = std::get_if<Fill>(&node.operation)) time = executeFill(*fill, device, command);
    if (const auto* inner = std::get_if<Conditional>(&node.operation))
      time = executeConditional(within(ranges, *inner), device, command);
    if (const auto* child = std::get_if<RunGraph>(&node.operation)) executeBody(*child->graph, ranges, device, command);
  }
}

}  // namespace

Seconds executeConditional(const Conditional& conditional, Device& device, Command& command) {
  const unsigned& value = runtime().conditions[conditional.handle];
  if (conditional.type == cudaGraphCondTypeWhile) {
    while (value != 0 && device.fault == cudaSuccess)
      executeBody(*conditional.bodies.front(), conditional.ranges, device, command);
  } else if (const size_t chosen = conditional.type == cudaGraphCondTypeSwitch ? value
                                   : value != 0                                ? 0
                                                                               : 1;
             chosen < conditional.bodies.size()) {
    executeBody(*conditional.bodies[chosen], conditional.ranges, device, command);
  }
  return command.followsUntil;
}

Conditional makeConditional(cudaConditionalNodeParams& wanted) {
  constexpr unsigned kMostCases = 1 << 16;
  require(runtime().conditions.contains(wanted.handle), "the handle is not from cudaGraphConditionalHandleCreate");
  require(static_cast<unsigned>(wanted.type) <= cudaGraphCondTypeSwitch,
          "the type is not a cudaGraphConditionalNodeType");
  const unsigned most = wanted.type == cudaGraphCondTypeWhile ? 1 : wanted.type == cudaGraphCondTypeIf ? 2 : kMostCases;
  if (wanted.size == 0 || wanted.size > most)
    fail(cudaErrorInvalidValue, "a node of this type has 1 to {} bodies", most);
  Conditional conditional{wanted.handle, wanted.type, std::vector<std::shared_ptr<Graph>>(wanted.size),
                          std::make_shared<std::vector<cudaGraph_t>>(wanted.size)};
  for (unsigned i = 0; i < wanted.size; ++i) {
    conditional.bodies[i] = std::make_shared<Graph>();
    conditional.bodies[i]->isBody = true;
    (*conditional.bodyHandles)[i] = handleOf(conditional.bodies[i]);
  }
  wanted.phGraph_out = conditional.bodyHandles->data();
  return conditional;
}

extern "C" cudaError_t cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle* handle, cudaGraph_t graph,
                                                        unsigned first, unsigned flags) {
  return serve([&] {
    Graph& owner = runtime().graphs[graph];
    require(flags <= cudaGraphCondAssignDefault, "the flags hold an unknown bit");
    out(handle) = newHandleNumber();
    runtime().conditions[*handle] = 0;
    if (flags == cudaGraphCondAssignDefault) owner.firstConditions[*handle] = first;
  });
}

}  // namespace warpscope::cuda
