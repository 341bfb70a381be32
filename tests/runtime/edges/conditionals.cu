// Graphs with conditional nodes.
#include "probe.h"

__global__ void choose(cudaGraphConditionalHandle handle, unsigned value) { cudaGraphSetConditional(handle, value); }
__global__ void append(int* digits, int digit, cudaGraphConditionalHandle loop) {
  *digits = *digits * 10 + digit;
  if (loop != 0) cudaGraphSetConditional(loop, *digits % 1000 != 111);
}

int* digits;
cudaStream_t stream;

template <typename Issue>
void captureInto(cudaGraph_t graph, Issue issue) {
  cudaStreamBeginCaptureToGraph(stream, graph, nullptr, nullptr, 0, cudaStreamCaptureModeGlobal);
  issue();
  cudaStreamEndCapture(stream, nullptr);
}

/// Launches the graph twice. Its bodies append their numbers, and a negative `value` leaves the default in force.
cudaError_t run(cudaGraphConditionalNodeType type, unsigned bodies, int value, unsigned first = 0) {
  *digits = 0;
  cudaGraph_t graph;
  cudaGraphCreate(&graph, 0);
  cudaGraphConditionalHandle handle;
  cudaGraphConditionalHandleCreate(&handle, graph, first, cudaGraphCondAssignDefault);
  if (value >= 0) captureInto(graph, [&] { choose<<<1, 1, 0, stream>>>(handle, value); });
  cudaGraphNode_t before, node;
  size_t count = 1;
  cudaGraphGetNodes(graph, &before, &count);

  cudaGraphNodeParams parameters = {cudaGraphNodeTypeConditional};
  parameters.conditional = {handle, type, bodies};
  if (const cudaError_t code = cudaGraphAddNode(&node, graph, &before, nullptr, count, &parameters)) return code;
  for (unsigned i = 0; i < bodies; ++i) {
    captureInto(parameters.conditional.phGraph_out[i],
                [&] { append<<<1, 1, 0, stream>>>(digits, i + 1, type == cudaGraphCondTypeWhile ? handle : 0); });
  }
  cudaGraphExec_t instance;
  if (const cudaError_t code = cudaGraphInstantiate(&instance, graph, 0)) return code;
  for (int i = 0; i < 2; ++i) cudaGraphLaunch(instance, stream);
  return cudaStreamSynchronize(stream);
}

int main() {
  cudaMallocManaged(&digits, sizeof *digits);
  cudaStreamCreate(&stream);
  SHOW(run(cudaGraphCondTypeIf, 1, 0), *digits);
  SHOW(run(cudaGraphCondTypeIf, 1, 5), *digits);
  SHOW(run(cudaGraphCondTypeIf, 2, 0), *digits);
  SHOW(run(cudaGraphCondTypeIf, 2, -1, 1), *digits);
  SHOW(run(cudaGraphCondTypeIf, 3, 0), *digits);
  SHOW(run(cudaGraphCondTypeIf, 0, 0), *digits);
  SHOW(run(cudaGraphCondTypeWhile, 1, -1, 1), *digits);
  SHOW(run(cudaGraphCondTypeWhile, 1, 0, 1), *digits);
  SHOW(run(cudaGraphCondTypeWhile, 2, 0), *digits);
  SHOW(run(cudaGraphCondTypeSwitch, 4, 2), *digits);
  SHOW(run(cudaGraphCondTypeSwitch, 4, 4), *digits);
  cudaFree(digits);
}
