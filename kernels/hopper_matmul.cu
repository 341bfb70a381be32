// The product of tensor_matmul.cu as an H100 does it best. Run it with `-arch=sm_90a`.
//
// With `wgmma`, four warps multiply tiles straight from shared memory. The tensor memory accelerator (TMA) copies a
// whole tile for one instruction of one thread, and swizzles it on the way.
#include <cuda.h>

#include "common/half_product.cuh"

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

// The threads copy and swizzle the tiles by themselves.
__global__ void multiplyByThreads(float* c, const half* a, const half* b) {
  __shared__ Tile tileOfA, tileOfB;
  float sums[kTile / 2] = {};
  for (int first = 0; first < kSize; first += kTile) {
#pragma unroll
    for (int round = 0; round < kTile * kChunksInRow / kThreads; ++round) {
      int i = round * kThreads + threadIdx.x, row = i / kChunksInRow, chunk = i % kChunksInRow;
      int from = row * kSize + first + chunk * kChunk, to = row * kTile + (chunk ^ row % 8) * kChunk;
      *reinterpret_cast<int4*>(tileOfA.values + to) =
          *reinterpret_cast<const int4*>(a + blockIdx.y * kTile * kSize + from);
      *reinterpret_cast<int4*>(tileOfB.values + to) =
          *reinterpret_cast<const int4*>(b + blockIdx.x * kTile * kSize + from);
    }
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");  // Lets the tensor cores see those stores.
    __syncthreads();
    multiplyTiles(sums, tileOfA, tileOfB);
    __syncthreads();
  }
  storeSums(c, sums);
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

// One thread of a fifth warp keeps the stages filled. Each stage has an mbarrier for "full" and one for "free".
__global__ void multiplyByTma(float* c, const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b) {
  constexpr int kStages = 2, kRounds = kSize / kTile;
  __shared__ Tile tilesOfA[kStages], tilesOfB[kStages];
  __shared__ uint64_t full[kStages], free[kStages];
  if (threadIdx.x == 0) {
    for (int stage = 0; stage < kStages; ++stage) {
      asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(sharedAddress(&full[stage])) : "memory");
      asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(sharedAddress(&free[stage])), "n"(kThreads) : "memory");
    }
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  }
  __syncthreads();

  if (threadIdx.x == kThreads) {
    for (int round = 0; round < kRounds; ++round) {
      int stage = round % kStages;
      if (round >= kStages) waitForPhase(free[stage], round / kStages - 1);
      asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(sharedAddress(&full[stage])),
                   "n"(2 * int{sizeof(Tile)})
                   : "memory");
      fetch(tilesOfA[stage], a, blockIdx.y * kTile, round * kTile, full[stage]);
      fetch(tilesOfB[stage], b, blockIdx.x * kTile, round * kTile, full[stage]);
    }
  } else if (threadIdx.x < kThreads) {
    float sums[kTile / 2] = {};
    for (int round = 0; round < kRounds; ++round) {
      int stage = round % kStages;
      waitForPhase(full[stage], round / kStages);
      multiplyTiles(sums, tilesOfA[stage], tilesOfB[stage]);
      asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(sharedAddress(&free[stage])) : "memory");
    }
    storeSums(c, sums);
  }
}

// Describes a matrix, and the tile that one copy moves. Dimensions are listed from the fastest.
CUtensorMap mapOf(half* matrix) {
  void* encode = nullptr;  // It is the driver's, and this way the program needs no `-lcuda`.
  require(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &encode, 12000, cudaEnableDefault));
  const cuuint64_t extents[] = {kSize, kSize}, rowBytes[] = {kSize * sizeof(half)};
  const cuuint32_t box[] = {kTile, kTile}, steps[] = {1, 1};
  CUtensorMap map;
  const CUresult result = reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(encode)(
      &map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2, matrix, extents, rowBytes, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
      CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  require(result == CUDA_SUCCESS ? cudaSuccess : cudaErrorInvalidValue);
  return map;
}

int main() {
  const HalfProduct product;
  half *a = product.a, *b = product.b;
  product.run("threads", multiplyByThreads, kThreads, a, b);
  product.run("tma", multiplyByTma, kThreads + 32, mapOf(a), mapOf(b));
  return failures;
}
