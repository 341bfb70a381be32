// What an H200 answered at the edges of captures and graphs.
#include <initializer_list>

#include "../../runtime/programs/expect.h"

__global__ void nothing() {}
__global__ void store(int* data) { *data = 1; }  // after its free

cudaStream_t captured, other;
int* device;

/// Makes a call during a capture of one kernel.
#define DURING(mode, call, code, survives)                                                          \
  do {                                                                                              \
    cudaStreamBeginCapture(captured, cudaStreamCaptureMode##mode);                                  \
    nothing<<<1, 1, 0, captured>>>();                                                               \
    EXPECT((call) == (code));                                                                       \
    cudaGraph_t graph = nullptr;                                                                    \
    size_t nodes = 0;                                                                               \
    if (cudaStreamEndCapture(captured, &graph) == cudaSuccess) cudaGraphGetNodes(graph, 0, &nodes); \
    EXPECT(nodes == (survives));                                                                    \
  } while (false)

cudaGraph_t newGraph() {
  cudaGraph_t graph;
  cudaGraphCreate(&graph, 0);
  return graph;
}

using Nodes = std::initializer_list<cudaGraphNode_t>;

cudaGraphNode_t kernel(cudaGraph_t graph, Nodes after = {}) {
  const cudaKernelNodeParams launch{(void*)nothing, 1, 1};
  cudaGraphNode_t node;
  cudaGraphAddKernelNode(&node, graph, after.begin(), after.size(), &launch);
  return node;
}

cudaGraphNode_t fill(cudaGraph_t graph, Nodes after = {}) {
  const cudaMemsetParams set{device, 0, 0, 1, 4, 1};
  cudaGraphNode_t node;
  cudaGraphAddMemsetNode(&node, graph, after.begin(), after.size(), &set);
  return node;
}

cudaGraphExecUpdateResult update(cudaGraph_t from, cudaGraph_t to) {
  cudaGraphExec_t executable;
  cudaGraphInstantiate(&executable, from, 0);
  cudaGraphExecUpdateResultInfo outcome;
  cudaGraphExecUpdate(executable, to, &outcome);
  return outcome.result;
}

void callsDuringACapture() {
  constexpr cudaError_t kUnsupported = cudaErrorStreamCaptureUnsupported, kImplicit = cudaErrorStreamCaptureImplicit;
  cudaEvent_t done;
  cudaEventCreate(&done);
  cudaEventRecord(done, other);
  cudaGraphExec_t executable;
  cudaGraphInstantiate(&executable, newGraph(), 0);
  cudaStreamCaptureStatus status;
  int* memory;
  DURING(Relaxed, cudaDeviceSynchronize(), kUnsupported, 0);
  DURING(Relaxed, cudaStreamSynchronize(0), kImplicit, 0);
  DURING(Relaxed, cudaStreamSynchronize(other), cudaSuccess, 1);
  DURING(Global, cudaStreamQuery(other), kUnsupported, 0);
  DURING(Global, cudaStreamIsCapturing(0, &status), kImplicit, 1);
  DURING(Global, cudaEventQuery(done), kUnsupported, 0);
  DURING(Global, cudaMemcpy(device, device + 1, 4, cudaMemcpyDefault), kImplicit, 0);
  DURING(Global, cudaMemsetAsync(device, 0, 0, captured), cudaSuccess, 1);
  DURING(Global, cudaMallocAsync(&memory, 4, other), kUnsupported, 0);
  DURING(Global, cudaFreeHost(nullptr), kUnsupported, 0);
  DURING(Global, cudaGraphLaunch(executable, captured), kUnsupported, 0);
  DURING(Global, cudaGraphLaunch(executable, other), cudaSuccess, 1);
  DURING(Global, cudaDeviceSetLimit(cudaLimitStackSize, 4096), kUnsupported, 0);
}

void graphThatAllocates() {
  int* memory;
  cudaGraph_t graph, clone;
  cudaGraphExec_t first, second;
  cudaGraphNode_t node;
  cudaStreamBeginCapture(captured, cudaStreamCaptureModeGlobal);
  cudaMallocAsync(&memory, 4, captured);
  cudaStreamEndCapture(captured, &graph);
  EXPECT(cudaGraphClone(&clone, graph) == cudaErrorNotSupported);
  EXPECT(cudaGraphAddChildGraphNode(&node, newGraph(), nullptr, 0, graph) == cudaErrorNotSupported);
  OK(cudaGraphInstantiate(&first, graph, 0));
  EXPECT(cudaGraphInstantiate(&second, graph, 0) == cudaErrorNotSupported);
  EXPECT(cudaGraphDestroyNode(kernel(graph)) == cudaErrorNotSupported);
  OK(cudaGraphLaunch(first, captured));
  EXPECT(cudaGraphLaunch(first, captured) == cudaErrorInvalidValue);
  store<<<1, 1, 0, captured>>>(memory);
  OK(cudaFreeAsync(memory, captured));
  EXPECT(cudaFreeAsync(memory, captured) == cudaErrorInvalidValue);
  store<<<1, 1, 0, captured>>>(memory);  // too late
  // The host's own free comes before all that it issues later.
  OK(cudaGraphLaunch(first, captured));
  cudaStreamSynchronize(captured);
  OK(cudaFree(memory));
  OK(cudaGraphLaunch(first, captured));
  cudaGraphExecDestroy(first);
  OK(cudaGraphInstantiate(&second, graph, 0));
}

void updatesPairNodesByTheirEdges() {
  cudaGraph_t chain = newGraph(), backwards = newGraph();
  fill(chain, {kernel(chain)});
  const cudaGraphNode_t last = fill(backwards), first = kernel(backwards);
  cudaGraphAddDependencies(backwards, &first, &last, nullptr, 1);
  EXPECT(update(chain, backwards) == cudaGraphExecUpdateSuccess);

  cudaGraph_t join = newGraph(), rootsSwapped = newGraph(), edgesSwapped = newGraph();
  kernel(join, {kernel(join), fill(join)});
  const cudaGraphNode_t early = fill(rootsSwapped);
  kernel(rootsSwapped, {kernel(rootsSwapped), early});
  kernel(edgesSwapped, {fill(edgesSwapped), kernel(edgesSwapped)});
  EXPECT(update(join, rootsSwapped) == cudaGraphExecUpdateSuccess);
  EXPECT(update(join, edgesSwapped) == cudaGraphExecUpdateErrorNodeTypeChanged);
  EXPECT(update(join, chain) == cudaGraphExecUpdateErrorTopologyChanged);
}

int main() {
  cudaStreamCreate(&captured);
  cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
  cudaMalloc(&device, 8);
  callsDuringACapture();
  graphThatAllocates();
  updatesPairNodesByTheirEdges();
  cudaDeviceReset();
  puts("done");
}
