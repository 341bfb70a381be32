#include <cuda_fp16.h>

#include <cstdint>

constexpr int kTile = 64, kThreads = 128;
constexpr int kChunk = 8, kChunksInRow = kTile / kChunk;  // A chunk is 16 bytes.

__device__ uint32_t sharedAddress(const void* pointer) { return __cvta_generic_to_shared(pointer); }

// Where a tile keeps a chunk of a row, in halves.
__device__ int placeOf(int row, int chunk) { return row * kTile + (chunk ^ row % 8) * kChunk; }

// Starts to copy a tile. The data goes past the registers, and the thread does not wait for it.
__device__ void fetch(half* tile, const half* corner, int n) {
#pragma unroll
  for (int round = 0; round < kTile * kChunksInRow / kThreads; ++round) {
    int i = round * kThreads + threadIdx.x, row = i / kChunksInRow, chunk = i % kChunksInRow;
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(sharedAddress(tile + placeOf(row, chunk))),
                 "l"(corner + row * n + chunk * kChunk)
                 : "memory");
  }
}

// Loads 16 rows of 16 halves as four matrices of 8 by 8. Each lane gives the address of one of their rows.
__device__ void loadSquare(uint32_t (&r)[4], const half* tile, int firstRow, int firstChunk) {
  int lane = threadIdx.x % 32;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])
               : "r"(sharedAddress(tile + placeOf(firstRow + lane % 16, firstChunk + lane / 16)))
               : "memory");
}

// The warp adds a product of 16 by 16 and 16 by 8 to its sums.
__device__ void multiplyAdd(float* d, const uint32_t (&a)[4], uint32_t b0, uint32_t b1) {
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, "
      "%3};"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

__global__ void multiplyKernel(float* c, const half* a, const half* b, int n) {
  __shared__ __align__(128) half tilesOfA[2][kTile * kTile], tilesOfB[2][kTile * kTile];
  auto start = [&](int round) {
    fetch(tilesOfA[round % 2], a + blockIdx.y * kTile * n + round * kTile, n);
    fetch(tilesOfB[round % 2], b + blockIdx.x * kTile * n + round * kTile, n);
  };

  float sums[kTile / 2] = {};
  start(0);
  asm volatile("cp.async.commit_group;" ::: "memory");
  for (int round = 0; round < n / kTile; ++round) {
    if (round + 1 < n / kTile) start(round + 1);
    asm volatile("cp.async.commit_group;" ::: "memory");  // The last round's is empty, and still counts.
    asm volatile("cp.async.wait_group 1;" ::: "memory");
    __syncthreads();
#pragma unroll
    for (int chunk = 0; chunk < kChunksInRow; chunk += 2) {
      uint32_t ofA[4], ofB[4];
      loadSquare(ofA, tilesOfA[round % 2], threadIdx.x / 32 * 16, chunk);
#pragma unroll
      for (int column = 0; column < kTile; column += 16) {
        loadSquare(ofB, tilesOfB[round % 2], column, chunk);
        multiplyAdd(sums + column / 2, ofA, ofB[0], ofB[2]);
        multiplyAdd(sums + column / 2 + 4, ofA, ofB[1], ofB[3]);
      }
    }
    __syncthreads();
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
  multiplyKernel<<<dim3(n / kTile, n / kTile), kThreads>>>(c, a, b, n);
}
