// Built with --default-stream per-thread, so that the null stream is each thread's own.
#include <thread>

#include "../../runtime/programs/expect.h"

__global__ void add(int* sum) { ++*sum; }  // wait: threads

int main(int count, char**) {
  int *sum, result = 0;
  cudaMalloc(&sum, sizeof(int));
  cudaMemset(sum, 0, sizeof(int));
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  OK(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
  add<<<1, 1>>>(sum);
  add<<<1, 1, 0, 0>>>(sum);
  OK(cudaStreamEndCapture(cudaStreamPerThread, &graph));
  cudaGraphInstantiate(&executable, graph, 0);
  cudaGraphLaunch(executable, 0);
  if (count > 1) cudaStreamSynchronize(0);
  std::thread([&] {
    add<<<1, 1>>>(sum);
    cudaStreamSynchronize(0);
  }).join();
  cudaMemcpy(&result, sum, sizeof result, cudaMemcpyDeviceToHost);
  EXPECT(result == 3);
  cudaFree(sum);
  puts("done");
}
