// What a card demands of the matrix instructions and of bulk copies. The first argument names a rule to break.
#include <cstdio>
#include <cstring>

#include "harness.cuh"

constexpr int kElements = 512;

__device__ unsigned cleared(unsigned short* tile) {
  for (int i = threadIdx.x; i < kElements; i += blockDim.x) tile[i] = 0;
  __syncthreads();
  return __cvta_generic_to_shared(tile);
}

// Only the first eight lanes give addresses that count.
__global__ void loadTile(int* out, int rowBytes, int lanes) {
  __shared__ __align__(16) unsigned short tile[kElements];
  const unsigned row = cleared(tile) + (threadIdx.x < 8 ? threadIdx.x * rowBytes : 2);
  if (threadIdx.x >= lanes) return;
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(out[THREAD]) : "r"(row) : "memory");
}

__global__ void loadFragment(int* out, int stride) {
  __shared__ __align__(32) unsigned short tile[kElements];
  cleared(tile);
  asm volatile(
      "{ .reg .b32 a<7>; wmma.load.a.sync.aligned.row.m16n16k16.f16 {%0, a0, a1, a2, a3, a4, a5, a6}, [%1], %2; }"
      : "=r"(out[THREAD])
      : "l"(tile), "r"(stride)
      : "memory");
}

__global__ void storeInBulk(int* out, int bytes) {
  __shared__ __align__(16) unsigned short tile[kElements];
  asm volatile(
      "fence.proxy.async; cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;"
      "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::"l"(out),
      "r"(cleared(tile)), "r"(bytes)
      : "memory");
}

int main(int count, char** arguments) {
  const auto breaks = [&](const char* rule) { return count > 1 && strcmp(arguments[1], rule) == 0; };
  const Ints out;
  loadTile<<<1, 32>>>(out, breaks("rows") ? 20 : 48, breaks("lanes") ? 16 : 32);
  loadFragment<<<1, 32>>>(out, breaks("stride") ? 18 : 24);
  storeInBulk<<<1, 1>>>(out, breaks("size") ? 24 : 32);
  puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
