// A matrix product on the tensor cores. They multiply so fast that all depends on feeding them: the forms differ in how
// a tile lies in shared memory, and in whether the next one is fetched while this one is used.
#include "common/half_product.cuh"

// Each layout says where a chunk of a row is kept, in halves.

// `ldmatrix` reads the same chunk of eight rows at once. Rows of 128 bytes put all eight on the same banks.
struct Plain {
  static constexpr int kHalves = kTile * kTile;
  __device__ static int at(int row, int chunk) { return row * kTile + chunk * kChunk; }
};

// A spare chunk after each row cures that. But every second row now starts in the middle of a 32-byte sector, and
// `cp.async` fetches its sectors twice.
struct Padded {
  static constexpr int kHalves = kTile * (kTile + kChunk);
  __device__ static int at(int row, int chunk) { return row * (kTile + kChunk) + chunk * kChunk; }
};

// A swizzle puts each row's chunks in another order. It takes no memory, and a sector's two chunks stay together.
struct Swizzled {
  static constexpr int kHalves = kTile * kTile;
  __device__ static int at(int row, int chunk) { return row * kTile + (chunk ^ row % 8) * kChunk; }
};

// Starts to copy a tile. The data goes past the registers, and the thread does not wait for it.
template <typename Layout>
__device__ void fetch(half* tile, const half* corner) {
#pragma unroll
  for (int round = 0; round < kTile * kChunksInRow / kThreads; ++round) {
    int i = round * kThreads + threadIdx.x, row = i / kChunksInRow, chunk = i % kChunksInRow;
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(sharedAddress(tile + Layout::at(row, chunk))),
                 "l"(corner + row * kSize + chunk * kChunk)
                 : "memory");
  }
}

// Loads 16 rows of 16 halves as four matrices of 8 by 8. Each lane gives the address of one of their rows.
template <typename Layout>
__device__ void loadSquare(uint32_t (&r)[4], const half* tile, int firstRow, int firstChunk) {
  int lane = threadIdx.x % 32;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])
               : "r"(sharedAddress(tile + Layout::at(firstRow + lane % 16, firstChunk + lane / 16)))
               : "memory");
}

// The warp adds a product of 16 by 16 and 16 by 8 to its sums.
__device__ void multiplyAdd(float* d, const uint32_t (&a)[4], uint32_t b0, uint32_t b1) {
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, "
      "%3};"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

// With several stages, the tiles of later rounds are on their way while one is multiplied.
template <typename Layout, int Stages>
__device__ void multiply(float* c, const half* a, const half* b) {
  __shared__ __align__(128) half tilesOfA[Stages][Layout::kHalves], tilesOfB[Stages][Layout::kHalves];
  auto start = [&](int round) {
    if (round < kSize / kTile) {
      fetch<Layout>(tilesOfA[round % Stages], a + blockIdx.y * kTile * kSize + round * kTile);
      fetch<Layout>(tilesOfB[round % Stages], b + blockIdx.x * kTile * kSize + round * kTile);
    }
    asm volatile("cp.async.commit_group;" ::: "memory");  // Even an empty group, so that the waits count right.
  };

  float sums[kTile / 2] = {};
  for (int round = 0; round < Stages - 1; ++round) start(round);
  for (int round = 0; round < kSize / kTile; ++round) {
    start(round + Stages - 1);
    asm volatile("cp.async.wait_group %0;" ::"n"(Stages - 1) : "memory");
    __syncthreads();  // All threads' parts of this round's tiles have come.
#pragma unroll
    for (int chunk = 0; chunk < kChunksInRow; chunk += 2) {
      uint32_t ofA[4], ofB[4];
      loadSquare<Layout>(ofA, tilesOfA[round % Stages], threadIdx.x / 32 * 16, chunk);
#pragma unroll
      for (int column = 0; column < kTile; column += 16) {
        loadSquare<Layout>(ofB, tilesOfB[round % Stages], column, chunk);
        multiplyAdd(sums + column / 2, ofA, ofB[0], ofB[2]);
        multiplyAdd(sums + column / 2 + 4, ofA, ofB[1], ofB[3]);
      }
    }
    __syncthreads();  // Nobody needs them any more.
  }
  storeSums(c, sums);
}

__global__ void multiplyPlain(float* c, const half* a, const half* b) { multiply<Plain, 1>(c, a, b); }
__global__ void multiplyPadded(float* c, const half* a, const half* b) { multiply<Padded, 1>(c, a, b); }
__global__ void multiplySwizzled(float* c, const half* a, const half* b) { multiply<Swizzled, 1>(c, a, b); }
__global__ void multiplyPipelined(float* c, const half* a, const half* b) { multiply<Swizzled, 3>(c, a, b); }

int main() {
  const HalfProduct product;
  const half *a = product.a, *b = product.b;
  product.run("plain", multiplyPlain, kThreads, a, b);
  product.run("padded", multiplyPadded, kThreads, a, b);
  product.run("swizzled", multiplySwizzled, kThreads, a, b);
  product.run("pipelined", multiplyPipelined, kThreads, a, b);
  return failures;
}
