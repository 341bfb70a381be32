// What the program sees of the devices that CUDA_VISIBLE_DEVICES names.
#include "probe.h"
__global__ void idle() {}
int main() {
  int n = -1;
  void* p;
  cudaDeviceProp properties;
  SHOW(cudaGetDeviceCount(&n), n);
  ASK(cudaGetDevice(&n));
  ASK(cudaSetDevice(0));
  ASK(cudaGetDeviceProperties(&properties, 0));
  ASK(cudaMalloc(&p, 4));
  ASK(cudaFree(nullptr));
  ASK((idle<<<1, 1>>>(), cudaGetLastError()));
  ASK(cudaGetLastError());
  ASK(cudaDeviceSynchronize());
  ASK(cudaDeviceReset());
  SHOW(cudaRuntimeGetVersion(&n), n);
  SHOW(cudaDriverGetVersion(&n), n);
  ASK(cuInit(0));
  ASK(cuDeviceGetCount(&n));
}
