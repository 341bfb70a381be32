#include <cuda.h>
#include <cuda_fp16.h>

#include <cstdint>

constexpr int kTile = 64, kThreads = 128;
constexpr int kChunk = 8, kChunksInRow = kTile / kChunk;  // A chunk is 16 bytes.

__device__ uint32_t sharedAddress(const void* pointer) { return __cvta_generic_to_shared(pointer); }

// The swizzle repeats after eight rows of 128 bytes, and must start with the tile.
struct __align__(1024) Tile {
  half values[kTile * kTile];
};

// Tells the tensor cores where 16 columns of a tile are: the address, 1,024 bytes to each next eight rows, and the
// swizzle of 128 bytes. Sizes are in units of 16 bytes.
__device__ uint64_t describe(const Tile& tile, int column) {
  return (sharedAddress(tile.values + column) & 0x3ffff) >> 4 | uint64_t{1024 / 16} << 32 | uint64_t{1} << 62;
}

#define EIGHT(i)                                                                                              \
  "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3]), "+f"(d[i + 4]), "+f"(d[i + 5]), "+f"(d[i + 6]), \
      "+f"(d[i + 7])

// Adds the product of two tiles to the warpgroup's sums. Until the wait, neither those nor the tiles may be touched.
__device__ void multiplyTiles(float (&d)[kTile / 2], const Tile& a, const Tile& b) {
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
  for (int column = 0; column < kTile; column += 16) {
    asm volatile(
        "wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 {%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, "
        "%13, "
        "%14, %15, %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31}, %32, %33, 1, 1, 1, "
        "0, 0;"
        : EIGHT(0), EIGHT(8), EIGHT(16), EIGHT(24)
        : "l"(describe(a, column)), "l"(describe(b, column)));
  }
  asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
               : EIGHT(0), EIGHT(8), EIGHT(16), EIGHT(24)::"memory");
}

// An mbarrier's phase ends when all expected threads have arrived and all expected bytes have come.
__device__ void waitForPhase(uint64_t& barrier, int phase) {
  asm volatile(
      "{ .reg .pred done; again: mbarrier.try_wait.parity.shared.b64 done, [%0], %1; @!done bra again; }" ::"r"(
          sharedAddress(&barrier)),
      "r"(phase % 2)
      : "memory");
}

__device__ void fetch(Tile& tile, const CUtensorMap& map, int row, int column, uint64_t& barrier) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];" ::"r"(
          sharedAddress(&tile)),
      "l"(&map), "r"(column), "r"(row), "r"(sharedAddress(&barrier))
      : "memory");
}

__device__ void initialize(uint64_t& barrier, int arrivals) {
  asm volatile("mbarrier.init.shared.b64 [%0], %1; fence.proxy.async.shared::cta;" ::"r"(sharedAddress(&barrier)),
               "r"(arrivals)
               : "memory");
}

__device__ void arriveAndExpect(uint64_t& barrier, int bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(sharedAddress(&barrier)), "r"(bytes)
               : "memory");
}

// Describes a matrix, and the tile that one copy moves.
CUtensorMap mapOf(half* matrix, cuuint64_t n) {
  const cuuint64_t extents[] = {n, n}, rowBytes[] = {n * sizeof(half)};
  const cuuint32_t box[] = {kTile, kTile}, steps[] = {1, 1};
  CUtensorMap map;
  cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2, matrix, extents, rowBytes, box, steps,
                         CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_NONE,
                         CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  return map;
}

__global__ void multiplyKernel(float* c, const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b,
                               int n) {
  __shared__ Tile tileOfA, tileOfB;
  __shared__ uint64_t full;
  if (threadIdx.x == 0) initialize(full, 1);
  float sums[kTile / 2] = {};
  for (int round = 0; round < n / kTile; ++round) {
    __syncthreads();  // The mbarrier is ready, and nobody needs the last tiles any more.
    if (threadIdx.x == 0) {
      arriveAndExpect(full, 2 * sizeof(Tile));
      fetch(tileOfA, a, blockIdx.y * kTile, round * kTile, full);
      fetch(tileOfB, b, blockIdx.x * kTile, round * kTile, full);
    }
    waitForPhase(full, round);
    multiplyTiles(sums, tileOfA, tileOfB);
  }

  // Four lanes share a row. Of each eight columns a lane has two, in its row and in the one eight further down.
  int lane = threadIdx.x % 32, row = blockIdx.y * kTile + threadIdx.x / 32 * 16 + lane / 4;
#pragma unroll
  for (int i = 0; i < kTile / 2; i += 2) {
    int column = blockIdx.x * kTile + i / 4 * 8 + lane % 4 * 2;
    *reinterpret_cast<float2*>(&c[(row + i % 4 * 4) * n + column]) = make_float2(sums[i], sums[i + 1]);
  }
}

// c = a * b', for matrices of n by n that are stored row by row. n is a multiple of 64.
void multiply(float* c, half* a, half* b, int n) {
  multiplyKernel<<<dim3(n / kTile, n / kTile), kThreads>>>(c, mapOf(a, n), mapOf(b, n), n);
}
