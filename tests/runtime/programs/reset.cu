// What cudaDeviceReset drops, and what it keeps.
#include <cuda.h>

#include "expect.h"

__device__ int counter = 5;
__global__ void take(bool* got) { *got = malloc(5 << 20) != nullptr; }
__global__ void count() { ++counter; }

bool heapHasRoom() {
  bool* got;
  OK(cudaMalloc(&got, sizeof *got));
  take<<<1, 1>>>(got);
  const bool answer = fetch(got);
  OK(cudaFree(got));
  return answer;
}

int main() {
  EXPECT(heapHasRoom());
  count<<<1, 1>>>();
  OK(cudaDeviceSetLimit(cudaLimitStackSize, 4096));

  int *plain, *pooled;
  OK(cudaMalloc(&plain, 512));
  OK(cudaMallocAsync(&pooled, 4, 0));
  cudaResourceDesc resource{cudaResourceTypeLinear};
  resource.res.linear = {plain, cudaCreateChannelDesc<int>(), 512};
  const cudaTextureDesc sampling{};
  cudaTextureObject_t texture;
  OK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));

  cudaGraph_t graph;
  cudaGraphExec_t executable;
  OK(cudaGraphCreate(&graph, 0));
  OK(cudaGraphInstantiate(&executable, graph, 0));
  CUmodule module;
  CUfunction function;
  EXPECT(!cuModuleLoadData(&module, ".version 8.0\n.target sm_75\n.address_size 64\n.visible .entry k() { ret; }"));

  OK(cudaDeviceReset());

  EXPECT(heapHasRoom());
  int value = 0;
  OK(cudaMemcpyFromSymbol(&value, counter, sizeof value));
  EXPECT(value == 5);
  size_t stack = 0;
  OK(cudaDeviceGetLimit(&stack, cudaLimitStackSize));
  EXPECT(stack == 1024);
  GIVES(cudaErrorInvalidValue, cudaFree(plain));
  GIVES(cudaErrorInvalidValue, cudaGetTextureObjectResourceDesc(&resource, texture));
  GIVES(cudaErrorInvalidValue, cudaGraphLaunch(executable, 0));
  EXPECT(cuModuleGetFunction(&function, module, "k") == CUDA_ERROR_INVALID_HANDLE);
  OK(cudaFreeAsync(pooled, 0));
  OK(cudaGraphDestroy(graph));
  puts("done");
}
