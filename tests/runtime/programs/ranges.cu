// NVTX in C and in C++.
#include <nvtx3/nvtx3.hpp>
#include <thread>

__global__ void first() {}
__global__ void second() {}

struct Solver {
  static constexpr const char* name = "solver";
};

void step() {
  NVTX3_FUNC_RANGE();
  first<<<1, 1>>>();
  const nvtx3::scoped_range_in<Solver> inner{"inner", nvtx3::rgb{1, 2, 3}};
  second<<<1, 1>>>();
  second<<<1, 1>>>();
}

void inConditionalNode() {
  cudaGraph_t graph;
  cudaGraphCreate(&graph, 0);
  cudaGraphNodeParams choice = {cudaGraphNodeTypeConditional};
  cudaGraphConditionalHandleCreate(&choice.conditional.handle, graph, 1, cudaGraphCondAssignDefault);
  choice.conditional.type = cudaGraphCondTypeIf;
  choice.conditional.size = 1;
  cudaGraphNode_t node;
  cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &choice);
  const cudaKernelNodeParams launch = {reinterpret_cast<void*>(second), dim3(1), dim3(1)};
  cudaGraphAddKernelNode(&node, choice.conditional.phGraph_out[0], nullptr, 0, &launch);
  cudaGraphExec_t instance;
  cudaGraphInstantiate(&instance, graph, 0);
  const nvtx3::scoped_range range{"the graph"};
  cudaGraphLaunch(instance, nullptr);
}

int main() {
  first<<<1, 1>>>();
  step();
  step();
  inConditionalNode();
  const nvtxRangeId_t whole = nvtxRangeStartW(L"\u00e9\u20ac");
  nvtxRangePushA("of another thread");
  std::thread([] { first<<<1, 1>>>(); }).join();
  nvtxRangePop();
  nvtxRangeEnd(whole);
  first<<<1, 1>>>();
  cudaDeviceSynchronize();
  return nvtxRangePop() >= 0;
}
