// Launches in clusters, their attributes and their occupancy.
#include "probe.h"

/// The cluster's extent, and whether the launch named one, as decimal digits.
__device__ void describe(int* out) {
  const dim3 size = __clusterDim();
  if (out) *out = size.x * 1000 + size.y * 100 + size.z * 10 + __clusterDimIsSpecified();
}
__global__ void plain(int* out) { describe(out); }
__global__ void large(int* out) { describe(out); }
__global__ void sizedLater(int* out) { describe(out); }
__global__ void __cluster_dims__(2, 1, 1) pairs(int* out) { describe(out); }
__global__ void __cluster_dims__(2, 2) squares(int* out) { describe(out); }
__global__ void __cluster_dims__(16) sixteens(int* out) { describe(out); }
__global__ void __cluster_dims__() needsSome(int* out) { describe(out); }
__global__ void __launch_bounds__(128, 1, 4) upToFour(int* out) { describe(out); }

using Kernel = void (*)(int*);
int* seen;
int n;
cudaFuncAttributes attributes;
cudaLaunchAttribute list[2];
const dim3 unset(0, 0, 0);

cudaLaunchConfig_t configure(dim3 grid, dim3 cluster, int threads = 32, size_t shared = 0, bool cooperative = false) {
  unsigned count = 0;
  if (cluster.x != 0) {
    list[count].id = cudaLaunchAttributeClusterDimension;
    list[count++].val.clusterDim = {cluster.x, cluster.y, cluster.z};
  }
  if (cooperative) {
    list[count].id = cudaLaunchAttributeCooperative;
    list[count++].val.cooperative = 1;
  }
  return {grid, dim3(threads), shared, nullptr, list, count};
}

cudaError_t finish(cudaError_t code) {
  cudaDeviceSynchronize();
  n = 0;
  if (code == cudaSuccess) cudaMemcpy(&n, seen, sizeof n, cudaMemcpyDeviceToHost);
  return code;
}
cudaError_t launch(Kernel kernel, dim3 grid, dim3 cluster, int threads = 32, size_t shared = 0, bool together = false) {
  const cudaLaunchConfig_t configuration = configure(grid, cluster, threads, shared, together);
  return finish(cudaLaunchKernelEx(&configuration, kernel, seen));
}
cudaError_t active(Kernel kernel, dim3 cluster, int threads = 32, size_t shared = 0, dim3 grid = 720720) {
  const cudaLaunchConfig_t configuration = configure(grid, cluster, threads, shared);
  n = -1;
  return cudaOccupancyMaxActiveClusters(&n, kernel, &configuration);
}
cudaError_t largest(Kernel kernel, dim3 cluster = unset, int threads = 32, size_t shared = 0, dim3 grid = 720720) {
  const cudaLaunchConfig_t configuration = configure(grid, cluster, threads, shared);
  n = -1;
  return cudaOccupancyMaxPotentialClusterSize(&n, kernel, &configuration);
}
cudaError_t clusterAttributes(Kernel kernel) {
  const cudaError_t code = cudaFuncGetAttributes(&attributes, kernel);
  printf("must be set %d, size %d %d %d, policy %d, not portable %d\n", attributes.clusterDimMustBeSet,
         attributes.requiredClusterWidth, attributes.requiredClusterHeight, attributes.requiredClusterDepth,
         attributes.clusterSchedulingPolicyPreference, attributes.nonPortableClusterSizeAllowed);
  return code;
}

void launches() {
  SHOW(launch(plain, 4, unset), n);
  SHOW(launch(plain, 4, 1), n);
  SHOW(launch(plain, 6, 3), n);
  SHOW(launch(plain, dim3(2, 4, 2), dim3(2, 2, 2)), n);
  SHOW(launch(plain, dim3(2, 3), dim3(2, 2)), n);
  SHOW(launch(plain, 9, 9), n);
  SHOW(launch(plain, 0, 2), n);
  SHOW(launch(plain, 3, 2, 2000), n);
  SHOW(launch(plain, 8, 8, 1024), n);
  SHOW(launch(plain, 8, 2, 32, 0, true), n);
  SHOW(launch(pairs, 4, unset), n);
  SHOW(launch(pairs, 3, unset), n);
  SHOW(launch(pairs, 4, 2), n);
  SHOW(launch(pairs, 4, 4), n);
  SHOW(launch(pairs, 4, 1), n);
  SHOW(launch(pairs, dim3(2, 2), dim3(1, 2)), n);
  SHOW(finish((pairs<<<3, 32>>>(seen), cudaGetLastError())), n);
  SHOW(finish((squares<<<dim3(2, 4), 32>>>(seen), cudaGetLastError())), n);
  SHOW(launch(needsSome, 4, unset), n);
  SHOW(launch(needsSome, 4, 1), n);
  SHOW(launch(needsSome, 4, 4), n);
  SHOW(launch(upToFour, 8, unset), n);
  SHOW(launch(upToFour, 8, 4), n);
  SHOW(launch(upToFour, 8, 8), n);
  SHOW(launch(sixteens, 16, unset), n);
}

void settings() {
  ASK(clusterAttributes(plain));
  ASK(clusterAttributes(pairs));
  ASK(clusterAttributes(squares));
  ASK(clusterAttributes(needsSome));
  ASK(cudaFuncSetAttribute(sixteens, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
  SHOW(launch(sixteens, 16, unset), n);
  ASK(cudaFuncSetAttribute(large, cudaFuncAttributeNonPortableClusterSizeAllowed, 2));
  ASK(cudaFuncSetAttribute(large, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
  ASK(cudaFuncSetAttribute(large, cudaFuncAttributeMaxDynamicSharedMemorySize, 227 << 10));
  ASK(cudaFuncSetAttribute(large, cudaFuncAttributeClusterSchedulingPolicyPreference, 3));
  ASK(cudaFuncSetAttribute(large, cudaFuncAttributeClusterSchedulingPolicyPreference, 1));
  ASK(clusterAttributes(large));
  SHOW(launch(large, 16, 16), n);
  SHOW(launch(large, 16, 16, 1024, 227 << 10), n);
  SHOW(launch(large, 17, 17), n);
  SHOW(launch(large, 132, 2, 32, 200 << 10, true), n);
  SHOW(launch(large, 132, 4, 32, 200 << 10, true), n);
  ASK(cudaFuncSetAttribute(pairs, cudaFuncAttributeRequiredClusterWidth, 2));
  ASK(cudaFuncSetAttribute(pairs, cudaFuncAttributeRequiredClusterWidth, 4));
  ASK(cudaFuncSetAttribute(sizedLater, cudaFuncAttributeClusterDimMustBeSet, 1));
  ASK(cudaFuncSetAttribute(sizedLater, cudaFuncAttributeRequiredClusterWidth, -1));
  ASK(cudaFuncSetAttribute(sizedLater, cudaFuncAttributeRequiredClusterWidth, 4));
  SHOW(launch(sizedLater, 4, unset), n);
  ASK(cudaFuncSetAttribute(sizedLater, cudaFuncAttributeRequiredClusterHeight, 1));
  ASK(cudaFuncSetAttribute(sizedLater, cudaFuncAttributeRequiredClusterDepth, 1));
  ASK(clusterAttributes(sizedLater));
  SHOW(launch(sizedLater, 4, unset), n);
  SHOW(launch(sizedLater, 4, 2), n);
}

void occupancy() {
  SHOW(active(plain, unset), n);
  SHOW(active(plain, 9), n);
  SHOW(active(plain, 2, 32, 0, 3), n);
  SHOW(active(plain, 2, 32, 0, 2), n);
  SHOW(active(plain, 2, 32, 0, 0), n);
  SHOW(active(plain, 2, 0), n);
  SHOW(active(plain, 2, 2000), n);
  SHOW(active(plain, 2, 32, 100 << 10), n);
  SHOW(active(pairs, unset), n);
  SHOW(active(pairs, 4), n);
  SHOW(active(upToFour, 8), n);
  SHOW(active(large, 18), n);
  SHOW(largest(plain), n);
  SHOW(largest(plain, 2), n);
  SHOW(largest(plain, unset, 32, 0, 3), n);
  SHOW(largest(plain, unset, 32, 0, 0), n);
  SHOW(largest(plain, unset, 0), n);
  SHOW(largest(plain, unset, 2000), n);
  SHOW(largest(plain, unset, 32, 100 << 10), n);
  SHOW(largest(pairs), n);
  SHOW(largest(upToFour), n);
  SHOW(largest(large), n);
  SHOW(largest(large, unset, 1024, 227 << 10), n);
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&n, pairs, 32, 0), n);
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&n, pairs, 1024, 0), n);
  const int shapes[][2] = {{32, 0}, {128, 0}, {256, 0}, {384, 0}, {512, 0}, {640, 0}, {1024, 0}, {128, 200}};
  for (const auto& shape : shapes) {
    printf("%d threads, %d KiB:", shape[0], shape[1]);
    for (int size = 1; size <= 16; ++size) printf(" %d", (active(large, size, shape[0], shape[1] << 10), n));
    printf("\n");
  }
}

void driver() {
  CUfunction function;
  cudaGetFuncBySymbol(&function, (void*)pairs);
  SHOW(cuFuncGetAttribute(&n, CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET, function), n);
  SHOW(cuFuncGetAttribute(&n, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH, function), n);
  void* arguments[] = {&seen};
  ASK(cuLaunchKernel(function, 3, 1, 1, 32, 1, 1, 0, nullptr, arguments, nullptr));
  cudaGetFuncBySymbol(&function, (void*)plain);
  configure(1, 4);
  const CUlaunchConfig configuration{8, 1, 1, 1024, 1, 1, 0, nullptr, (CUlaunchAttribute*)list, 1};
  SHOW(finish(cudaError_t(cuLaunchKernelEx(&configuration, function, arguments, nullptr))), n);
  SHOW(cuOccupancyMaxActiveClusters(&n, function, &configuration), n);
  SHOW(cuOccupancyMaxPotentialClusterSize(&n, function, &configuration), n);
}

cudaError_t run(cudaGraph_t graph) {
  cudaGraphExec_t instance;
  const cudaError_t code = cudaGraphInstantiate(&instance, graph, 0);
  return finish(code != cudaSuccess ? code : cudaGraphLaunch(instance, nullptr));
}

void graphs() {
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaLaunchConfig_t configuration = configure(8, 4);
  configuration.stream = stream;
  cudaLaunchKernelEx(&configuration, plain, seen);
  cudaGraph_t graph;
  cudaStreamEndCapture(stream, &graph);
  SHOW(run(graph), n);

  cudaGraphNode_t node;
  size_t count = 1;
  cudaGraphGetNodes(graph, &node, &count);
  cudaLaunchAttributeValue value{};
  SHOW(cudaGraphKernelNodeGetAttribute(node, cudaLaunchAttributeClusterDimension, &value), value.clusterDim.x);
  value.clusterDim.x = 2;
  ASK(cudaGraphKernelNodeSetAttribute(node, cudaLaunchAttributeClusterDimension, &value));
  SHOW(run(graph), n);
  value.clusterDim.x = 3;
  ASK(cudaGraphKernelNodeSetAttribute(node, cudaLaunchAttributeClusterDimension, &value));

  value.clusterDim.x = 2;
  cudaGraphKernelNodeSetAttribute(node, cudaLaunchAttributeClusterDimension, &value);
  void* arguments[] = {&seen};
  cudaKernelNodeParams parameters{(void*)plain, dim3(6), dim3(32), 0, arguments};
  ASK(cudaGraphKernelNodeSetParams(node, &parameters));
  SHOW(run(graph), n);

  cudaGraphCreate(&graph, 0);
  parameters.func = (void*)pairs;
  ASK(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &parameters));
  SHOW(run(graph), n);
  SHOW(cudaGraphKernelNodeGetAttribute(node, cudaLaunchAttributeClusterDimension, &value), value.clusterDim.x);
  parameters.gridDim.x = 3;
  ASK(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &parameters));
}

int main() {
  cudaMalloc(&seen, sizeof *seen);
  launches();
  settings();
  occupancy();
  driver();
  graphs();
  cudaFree(seen);
}
