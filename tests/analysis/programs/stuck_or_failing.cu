// Each kernel hangs or fails on a card. The argument says which to run, and the program prints the launch's error.
#include <cstdio>
#include <map>
#include <string>

#include "hopper.cuh"

__device__ void fetch(int* in, int rounds, int expected, int flips) {
  __shared__ __align__(16) int tile[kThreads];
  __shared__ Mbarrier filled;
  prepare(&filled, 1);
  for (int round = 0; round < rounds; ++round) {
    if (OWN == 0) EXPECT(&filled, expected);
    if (OWN == 0) BULK_IN(tile, in, 256, &filled);
    WAIT(&filled, round & flips);
    __syncthreads();
  }
}
__device__ void meet(int count) {
  __shared__ Mbarrier meeting;
  if (count >= 0) prepare(&meeting, count);
  ARRIVE(&meeting);
  WAIT(&meeting, 0);
}

__global__ void bytes(int* in) { fetch(in, 1, 512, 1); }
__global__ void parity(int* in) { fetch(in, 2, 256, 0); }
__global__ void range(int* in) { fetch(in, 1, 1 << 20, 1); }
__global__ void few(int*) { meet(kThreads + 1); }
__global__ void many(int*) { meet(20); }
__global__ void zero(int*) { meet(0); }
__global__ void unset(int*) { meet(-1); }
/// The others wait for the one that faults, and sleep longer each time, so that they never repeat themselves.
__global__ void backOff(int* data) {
  __shared__ Mbarrier meeting;
  prepare(&meeting, kThreads);
  if (OWN == 40) data[1L << 40] = 1;
  ARRIVE(&meeting);
  for (unsigned isOver = 0, pause = 1; !isOver; ++pause) {
    PTX("{ .reg .pred p; mbarrier.test_wait.parity.shared.b64 p, [%1], 0; selp.u32 %0, 1, 0, p; }"
        : "=r"(isOver)
        : AT(&meeting));
    __nanosleep(pause);
  }
}
__global__ void __cluster_dims__(2) rank(int* out) {
  __shared__ int word;
  *cg::this_cluster().map_shared_rank(&word, 2) = 1;
}
__global__ void __cluster_dims__(2) half(int*) { OWN < 32 ? cg::this_cluster().sync() : __syncthreads(); }
__global__ void __launch_bounds__(384, 1) registers(int*) {
  if (OWN < 128) PTX("setmaxnreg.dec.sync.aligned.u32 40;" ::);
  if (OWN >= 128) PTX("setmaxnreg.inc.sync.aligned.u32 240;" ::);
}

int main(int, char** arguments) {
  const std::map<std::string, void (*)(int*)> kernels{
      {"bytes", bytes}, {"parity", parity}, {"range", range}, {"few", few},   {"many", many},
      {"zero", zero},   {"unset", unset},   {"rank", rank},   {"half", half}, {"registers", registers},
      {"backOff", backOff}};
  const auto kernel = kernels.at(arguments[1]);
  const Ints data;
  kernel<<<2, kernel == registers ? 384 : kThreads>>>(data);
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
