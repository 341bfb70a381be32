// A sum by shuffles and shared memory in HIP. With an argument, the kernel reads one element too many.

#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

#include <cstdio>
#include <vector>

constexpr int kCount = 4096, kThreads = 256;

__global__ void sum(const int* values, int* total, int shift) {
  HIP_DYNAMIC_SHARED(int, ofWarps)
  int own = values[blockIdx.x * blockDim.x + threadIdx.x + shift];  // shifted
  for (int distance = warpSize / 2; distance > 0; distance /= 2) own += __shfl_down(own, distance);
  if (threadIdx.x % warpSize == 0) ofWarps[threadIdx.x / warpSize] = own;
  __syncthreads();
  if (threadIdx.x < kThreads / warpSize) atomicAdd(total, ofWarps[threadIdx.x]);
}

int main(int count, char**) {
  hipDeviceProp_t card;
  hipGetDeviceProperties(&card, 0);
  const std::vector<int> threes(kCount, 3);
  int *values, *total, result = 0;
  hipMalloc(&values, kCount * sizeof(int));
  hipMalloc(&total, sizeof(int));
  hipMemcpy(values, threes.data(), kCount * sizeof(int), hipMemcpyHostToDevice);
  hipMemset(total, 0, sizeof(int));
  hipLaunchKernelGGL(sum, kCount / kThreads, kThreads, kThreads * sizeof(int), 0, values, total, count - 1);
  hipMemcpy(&result, total, sizeof(int), hipMemcpyDeviceToHost);
  std::printf("%s with %d lanes\n", result == 3 * kCount ? "right" : "wrong", card.warpSize);
  hipFree(values);
  hipFree(total);
}
