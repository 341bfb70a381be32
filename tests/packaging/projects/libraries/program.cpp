#include <cuda_runtime.h>

#include <cstdio>

void launchAnswer(int* out);

int main() {
  int* answer = nullptr;
  cudaMallocManaged(&answer, sizeof(int));
  launchAnswer(answer);
  cudaDeviceSynchronize();
  std::printf("%d\n", *answer);
  cudaFree(answer);
}
