// Launches that fault or hang on a card. The first argument names one, and the second is its size.
#include <mma.h>

#include <cstdio>
#include <string>

using namespace nvcuda::wmma;

// An H100 faults at a depth of 32 with its default stack of 1,024 bytes, and at 128 with 4,096.
__device__ __noinline__ int descend(int depth, volatile int* p) {
  if (depth == 0) return 0;
  const int below = descend(depth - 1, p);  // recursion
  *p = below;
  return below + 1;
}
__global__ void recursion(int* p, int depth) { p[1] = descend(depth, p); }

__global__ void local(int* p, int i) {
  volatile char bytes[400 << 10];
  bytes[i] = 1;
  *p = bytes[0];
}

__global__ void child() {}
__global__ void children(int*, int count) {
  for (int i = 0; i < count; ++i) child<<<1, 1>>>();
}
__global__ void tails(int*, int count) {
  for (int i = 0; i < count; ++i) child<<<1, 1, 0, cudaStreamTailLaunch>>>();
}

__global__ void barrier(int*, int threads) { asm volatile("bar.sync 1, %0;" ::"r"(threads)); }

// The flag's writer faults first, and the others keep changing memory while they wait for it.
__global__ void waiting(int* p, int) {
  __shared__ int isDone;
  if (threadIdx.x == 0) isDone = 0;
  __syncthreads();
  for (bool goesOn = true; goesOn; __syncthreads()) {
    if (threadIdx.x == 0) isDone = ++p[1ll << 40];
    if (threadIdx.x == 32) ++*p;
    __syncthreads();
    goesOn = isDone == 0;
  }
}

// On an H100 the first two need 16 bytes, and the others 4.
template <class Element, class Layout, bool InShared>
__global__ void matrix(int* p, int bytes) {
  __shared__ __align__(32) int tile[256];
  for (int i = threadIdx.x; i < 256; i += blockDim.x) tile[i] = 0;
  __syncthreads();
  fragment<matrix_a, 16, 16, 16, Element, Layout> a;
  load_matrix_sync(a, (Element*)((char*)(InShared ? tile : p) + bytes), 16);
}

int main(int, char** arguments) {
  const std::string name = arguments[1];
  int* p;
  cudaMalloc(&p, 1024);
  cudaMemset(p, 0, 1024);
  if (name == "raised") cudaDeviceSetLimit(cudaLimitStackSize, 4096);
  cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 40);
  const auto launch = [&](const char* wanted, void (*kernel)(int*, int), int threads) {
    if (name == wanted) kernel<<<1, threads>>>(p, atoi(arguments[2]));
  };
  launch("recursion", recursion, 1);
  launch("raised", recursion, 1);
  launch("local", local, 1);
  launch("children", children, 1);
  launch("tails", tails, 1);
  launch("barrier", barrier, 64);
  launch("waiting", waiting, 64);
  launch("shared halves", matrix<half, col_major, true>, 32);
  launch("shared bytes", matrix<signed char, row_major, true>, 32);
  launch("global halves", matrix<half, col_major, false>, 32);
  launch("shared bfloat16", matrix<__nv_bfloat16, row_major, true>, 32);
  const cudaError_t launched = cudaGetLastError(), ran = cudaDeviceSynchronize();
  puts(cudaGetErrorName(launched != cudaSuccess ? launched : ran));
  cudaFree(p);
}
