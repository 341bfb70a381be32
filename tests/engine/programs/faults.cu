// Runs the kernel that its argument names, and prints the error that the program then gets.
#include <cassert>
#include <cstdio>
#include <cstring>

__constant__ int table[8];

__global__ void justPastEnd(int* data, long long) { data[threadIdx.x + 40] = 1; }  // just past the end
__global__ void strayGlobal(int* data, long long far) { data[far] = 1; }           // stray global
__global__ void strayConstant(int* data, long long far) { *data = table[far]; }    // stray constant
__global__ void strayShared(int* data, long long far) {
  __shared__ int tile[4][8];
  tile[0][threadIdx.x % 8] = 1;
  __syncthreads();
  *data = tile[far][1];  // stray shared
}
__global__ void strayLocal(int* data, long long far) {
  volatile int mine[8];
  for (int i = 0; i < 8; ++i) mine[i] = i;
  *data = mine[far];  // stray local
}
__global__ void wildPointer(int*, long long far) { *reinterpret_cast<int*>(far) = 1; }  // wild pointer
__device__ int endless(volatile int* data, int depth) { return *data == 7 ? 0 : endless(data, depth + 1) ^ *data; }
__global__ void runaway(int* data, long long) { data[1] = endless(data, 0); }
__global__ void asserts(int*, long long) { assert(threadIdx.x < 30); }         // assertion
__global__ void unsupported(int*, long long) { asm volatile("discard.global.L2 [0], 128;"); }  // unsupported
__global__ void nullCall(int* data, long long far) { *data = reinterpret_cast<int (*)(int)>(far)(1); }  // null call

__global__ void absentLane(int* data, long long) {
  if (threadIdx.x < 16) data[threadIdx.x] = __shfl_down_sync(0xffff, threadIdx.x, 8);  // absent lane
}
__global__ void absentButUnused(int* data, long long) {
  if (threadIdx.x >= 16) return;
  int sum = threadIdx.x;
  for (int distance = 8; distance > 0; distance /= 2) sum += __shfl_down_sync(0xffff, sum, distance);
  if (threadIdx.x == 0) *data = sum;
}
__global__ void maskNamesOthers(int* data, long long) {
  if (threadIdx.x < 16) data[threadIdx.x] = __ballot_sync(0xffffffff, 1);  // mask names others
  __syncthreads();
}
__global__ void countsItsPolls(int* data, long long) {
  int polls = 0;
  while (atomicAdd(data, 0) == 0) ++polls;  // counts its polls
  data[1] = polls;
}
__global__ void loopsForever(int* data, long long far) {
  if (threadIdx.x >= 16) {
    for (volatile long long i = 0; i != far; i += 2) data[threadIdx.x] = i;  // loops for ever
  }
  __syncthreads();  // waits for the loop
}

int main(int, char** arguments) {
#define NAMED(kernel) {#kernel, kernel}
  const struct {
    const char* name;
    void (*kernel)(int*, long long);
  } kernels[] = {NAMED(justPastEnd), NAMED(strayGlobal), NAMED(strayConstant), NAMED(strayShared), NAMED(strayLocal),
                 NAMED(wildPointer), NAMED(runaway), NAMED(asserts), NAMED(unsupported), NAMED(nullCall),
                 NAMED(absentLane), NAMED(absentButUnused), NAMED(maskNamesOthers), NAMED(countsItsPolls),
                 NAMED(loopsForever)};
  int* data;
  cudaMalloc(&data, 64 * sizeof(int));  // allocation
  cudaMemset(data, 0, 64 * sizeof(int));
  for (const auto& [name, kernel] : kernels) {
    if (strcmp(name, arguments[1]) == 0) kernel<<<1, 32>>>(data, atoll(arguments[2]));
  }
  printf("%s", cudaGetErrorName(cudaDeviceSynchronize()));
  cudaFree(data);
}
