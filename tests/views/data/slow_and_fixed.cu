// Slow kernels, each with the fix that the report suggests for it. The comment above a kernel gives the kind of advice,
// and words that its fix must hold. `Fixed` applies that fix and changes nothing else.

#include <cmath>

#define KERNEL template <bool Fixed> __global__ void

constexpr int kCount = 1 << 17, kSide = 512;

__device__ int id() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ int all() { return gridDim.x * blockDim.x; }

// bank-conflict: `tile[32][33]`
KERNEL transposeTile(const float* in, float* out) {
  __shared__ float tile[32][Fixed ? 33 : 32];
  const int x = threadIdx.x, y = threadIdx.y;
  tile[y][x] = in[(blockIdx.y * 32 + y) * kSide + blockIdx.x * 32 + x];
  __syncthreads();
  out[(blockIdx.x * 32 + y) * kSide + blockIdx.y * 32 + x] = tile[x][y];
}

// bank-conflict: `rows[64][33]`
KERNEL sumOwnRow(const float* in, float* out) {
  __shared__ double rows[64][Fixed ? 33 : 32];
  for (int k = 0; k < 64; k += 2) rows[k + threadIdx.x / 32][threadIdx.x % 32] = k;
  __syncthreads();
  double sum = 0;
#pragma unroll 1
  for (int k = 0; k < 32; ++k) sum += rows[threadIdx.x][k];
  out[id()] = sum;
}

// bank-conflict: rows of 65 elements
KERNEL flatTile(const float* in, float* out) {
  constexpr int kPitch = Fixed ? 65 : 64;
  __shared__ float tile[64 * kPitch];
  for (int k = 0; k < 64; ++k) tile[k * kPitch + threadIdx.x] = k;
  __syncthreads();
  float sum = 0;
#pragma unroll 1
  for (int k = 0; k < 64; ++k) sum += tile[threadIdx.x * kPitch + k];
  out[id()] = sum;
}

// bank-conflict: `i + i / 32`
KERNEL runOfEight(const float* in, float* out) {
  __shared__ float items[2048 + 64];
  const auto at = [](unsigned i) { return Fixed ? i + i / 32 : i; };
  for (int k = 0; k < 8; ++k) items[at(k * 256 + threadIdx.x)] = k;
  __syncthreads();
  float sum = 0;
#pragma unroll 1
  for (int k = 0; k < 24; ++k) sum += items[at(threadIdx.x * 8 + k % 8)];
  out[id()] = sum;
}

// bank-conflict: `vectors[128][9]`
KERNEL wideColumn(const float* in, float* out) {
  __shared__ float4 vectors[128][Fixed ? 9 : 8];
  for (int k = 0; k < 8; ++k) vectors[k * 16 + threadIdx.x / 8][threadIdx.x % 8] = make_float4(k, k, k, k);
  __syncthreads();
  float sum = 0;
#pragma unroll 1
  for (int k = 0; k < 16; ++k) {
    const float4 v = vectors[threadIdx.x][k % 8];
    sum += v.x * v.y + v.z * v.w;
  }
  out[id()] = sum;
}

// bank-conflict: at chunk `c ^ (r % 8)`
KERNEL matrixRows(const float* in, float* out) {
  __shared__ int4 tile[32 * 8];
  const auto at = [](unsigned r, unsigned c) { return r * 8 + (Fixed ? c ^ (r % 8) : c); };
  tile[at(threadIdx.x / 8, threadIdx.x % 8)] = make_int4(1, 2, 3, 4);
  __syncthreads();
  unsigned sum = 0, a, b, c, d;
#pragma unroll 1
  for (int k = 0; k < 8; ++k) {
    const auto row = static_cast<unsigned>(__cvta_generic_to_shared(&tile[at(threadIdx.x % 32, k)]));
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(a), "=r"(b), "=r"(c), "=r"(d)
                 : "r"(row));
    sum += a + b + c + d;
  }
  out[id()] = sum;
}

// bank-conflict: sequential addressing
KERNEL stridedTree(const float* in, float* out) {
  __shared__ float part[256];
  const unsigned t = threadIdx.x;
  part[t] = in[id()];
#pragma unroll 1
  for (unsigned width = 1, step = 128; width < 256; width *= 2, step /= 2) {
    __syncthreads();
    if (t < step) part[Fixed ? t : 2 * width * t] += part[Fixed ? t + step : 2 * width * t + width];
  }
  if (t == 0) out[blockIdx.x] = part[0];
}

// uncoalesced: swap the roles
KERNEL columnsFirst(const float* in, float* out) {
  const int row = blockIdx.y * 32 + (Fixed ? threadIdx.y : threadIdx.x);
  const int column = blockIdx.x * 32 + (Fixed ? threadIdx.x : threadIdx.y);
  out[row * kSide + column] = 2 * in[row * kSide + column];
}

// uncoalesced: pass a tile through shared memory
KERNEL transposeDirect(const float* in, float* out) {
  const int x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * 32, top = blockIdx.y * 32;
  if constexpr (Fixed) {
    __shared__ float tile[32][33];
    tile[y][x] = in[(top + y) * kSide + left + x];
    __syncthreads();
    out[(left + y) * kSide + top + x] = tile[x][y];
  } else {
    out[(left + x) * kSide + top + y] = in[(top + y) * kSide + left + x];
  }
}

// uncoalesced: step through the data by the number of threads
KERNEL ownChunk(const float* in, float* out) {
#pragma unroll 1
  for (int k = 0; k < 16; ++k) {
    const int i = Fixed ? k * all() + id() : id() * 16 + k;
    out[i] = in[i] + 1;
  }
}

// uncoalesced: store it transposed
KERNEL rowSums(const float* in, float* out) {
  float sum = 0;
  for (int k = 0; k < 64; ++k) sum += in[Fixed ? k * all() + id() : id() * 64 + k];
  out[id()] = sum;
}

// uncoalesced: keep each field in an array of its own
KERNEL oneField(const float* in, float* out) { out[id()] = in[Fixed ? id() : id() * 8]; }

// uncoalesced: keep each field in an array of its own
KERNEL storeFields(const float* in, float* out) {
  for (int field = 0; field < 6; ++field) out[Fixed ? field * kCount + id() : id() * 6 + field] = field;
}

// uncoalesced: blockDim.x 32
KERNEL narrowBlocks(const float* in, float* out) {
  const int i = (blockIdx.y * blockDim.y + threadIdx.y) * kSide + id();
  out[i] = in[i];
}

// uncoalesced: sort or group
KERNEL gather(const float* in, float* out) {
  float sum = 0;
  for (unsigned k = 0; k < 4; ++k) {
    const unsigned i = k * kCount + id(), mixed = i * 2654435761U;
    sum += in[Fixed ? i : (mixed ^ mixed >> 13) * 40503U >> 13];
  }
  out[id()] = sum;
}

// divergence: branch on `threadIdx.x / 32`
KERNEL evenAndOdd(const float* in, float* out) {
  float v = in[id()];
  if ((Fixed ? threadIdx.x / 32 : threadIdx.x) % 2 == 0) {
    for (int k = 0; k < 100; ++k) v = v * v + 1;
  } else {
    for (int k = 0; k < 100; ++k) v = v * 3 - v * v;
  }
  out[id()] = v;
}

// divergence: pack the working threads together
KERNEL moduloTree(const float* in, float* out) {
  __shared__ float part[256];
  const unsigned t = threadIdx.x;
  part[t] = in[id()];
#pragma unroll 1
  for (unsigned width = 1, step = 128; width < 256; width *= 2, step /= 2) {
    __syncthreads();
    if (Fixed ? t < step : t % (2 * width) == 0) part[t] += part[t + (Fixed ? step : width)];
  }
  if (t == 0) out[blockIdx.x] = part[0];
}

// divergence: sort or partition the data
KERNEL mixedItems(const float* in, float* out) {
  const unsigned item = Fixed ? id() / 32 : id();
  float v = in[id()];
  if ((item * item * 2654435761U >> 20) % 4 == 0) {
    for (int k = 0; k < 200; ++k) v = v * v + 1;
  }
  out[id()] = v;
}

// uneven-loop: sort or tile the items
KERNEL unevenItems(const float* in, float* out) {
  const unsigned item = Fixed ? id() / 32 : id(), rounds = item * 7 % 32;
  float v = in[id()];
#pragma unroll 1
  for (unsigned k = 0; k < rounds; ++k) v = __sinf(v) * __cosf(v);
  out[id()] = v;
}

// uneven-loop: let a whole warp share each item
KERNEL raggedRows(const float* in, float* out) {
  const unsigned row = Fixed ? id() / 32 : id(), length = row % 32 == 5 ? 256 : 32;
  float sum = 0;
#pragma unroll 1
  for (unsigned k = Fixed ? id() % 32 : 0; k < length; k += Fixed ? 32 : 1) sum += in[row * 256 + k];
  for (int distance = 16; Fixed && distance > 0; distance /= 2) sum += __shfl_down_sync(~0U, sum, distance);
  if (!Fixed || id() % 32 == 0) out[row] = sum;
}

// atomic-contention: combine the values first
KERNEL globalSum(const float* in, float* out) {
  float v = in[id()];
  for (int distance = 16; Fixed && distance > 0; distance /= 2) v += __shfl_down_sync(~0U, v, distance);
  __shared__ float ofWarp[8];
  if constexpr (Fixed) {
    if (threadIdx.x % 32 == 0) ofWarp[threadIdx.x / 32] = v;
    __syncthreads();
    for (int warp = 1; threadIdx.x == 0 && warp < 8; ++warp) v += ofWarp[warp];
  }
  if (!Fixed || threadIdx.x == 0) atomicAdd(out, v);
}

// atomic-contention: a copy of the array in shared memory
KERNEL histogram(const float* in, float* out) {
  __shared__ int copy[256];
  int* const bins = reinterpret_cast<int*>(out);
  if (Fixed) copy[threadIdx.x] = 0;
  if (Fixed) __syncthreads();
  for (unsigned i = id(); i < 4 * kCount; i += all()) {
    const unsigned mixed = i * 2654435761U + static_cast<unsigned>(in[i]);
    atomicAdd((Fixed ? copy : bins) + ((mixed ^ mixed >> 13) * 2654435761U >> 24), 1);
  }
  if (Fixed) __syncthreads();
  if (Fixed) atomicAdd(bins + threadIdx.x, copy[threadIdx.x]);
}

// atomic-contention: within each warp with `__shfl_down_sync`
KERNEL sharedSum(const float* in, float* out) {
  __shared__ float sum;
  if (threadIdx.x == 0) sum = 0;
  __syncthreads();
  float v = in[id()];
  for (int distance = 16; Fixed && distance > 0; distance /= 2) v += __shfl_down_sync(~0U, v, distance);
  if (!Fixed || threadIdx.x % 32 == 0) atomicAdd(&sum, v);
  __syncthreads();
  if (threadIdx.x == 0) out[blockIdx.x] = sum;
}

__constant__ float table[256];

// serialized-constant: in shared or global memory
KERNEL lookUp(const float* in, float* out) {
  float sum = 0;
  for (int k = 0; k < 8; ++k) sum += (Fixed ? in : table)[k * 32 + threadIdx.x % 32];
  out[id()] = sum;
}

// low-occupancy: use blocks of 64 threads
KERNEL oneWarpBlocks(const float* in, float* out) { out[id()] = in[id()] + 1; }

// low-occupancy: use blocks of
KERNEL hoardsShared(const float* in, float* out) {
  __shared__ float scratch[12000];
  scratch[threadIdx.x] = in[id()];
  __syncthreads();
  out[id()] = scratch[blockDim.x - 1 - threadIdx.x];
}

// small-grid: launch at least 132 blocks
KERNEL twoBlocks(const float* in, float* out) {
  for (int i = id(); i < 4 * kCount; i += all()) out[i] = in[i] * in[i];
}

// partial-warps: such as 128
KERNEL tinyBlocks(const float* in, float* out) { out[id()] = in[id()] + 1; }

// double-precision: write `0.9f` for `0.9` and `1e-3f` for `1e-3`
KERNEL literals(const float* in, float* out) {
  float v = in[id()];
  for (int k = 0; k < 50; ++k) {
    if (Fixed) v = 0.9f * v + 1e-3f;
    if (!Fixed) v = 0.9 * v + 1e-3;
  }
  out[id()] = v;
}

// double-precision: write `(float)M_PI` for `M_PI`
KERNEL piMacro(const float* in, float* out) {
  float v = in[id()];
  for (int k = 0; k < 10; ++k) {
    if (Fixed) v = sin(v * (float)M_PI);
    if (!Fixed) v = sin(v * M_PI);
  }
  out[id()] = v;
}

// local-array: constant bounds and `#pragma unroll`
KERNEL slidingWindow(const float* in, float* out) {
  const int taps = Fixed ? 8 : blockDim.x / 32;
  float window[8], v = in[id()];
  for (int k = 0; k < taps; ++k) window[k] = v + k;
#pragma unroll 1
  for (int round = 0; round < 10; ++round) {
    for (int k = 0; k < taps; ++k) v = window[k] = window[k] * v + 1;
  }
  out[id()] = v;
}

// register-spill: `__launch_bounds__` for at most 3 blocks
template <bool Fixed>
__global__ void __launch_bounds__(256, Fixed ? 3 : 8) manyValues(const float* in, float* out) {
  float v[64], sum = 0;
#pragma unroll
  for (int k = 0; k < 64; ++k) v[k] = in[id()] + k;
  for (unsigned round = 0; round < blockDim.x / 32; ++round) {
#pragma unroll
    for (int k = 0; k < 64; ++k) v[k] = v[k] * 0.5f + v[(k + 17) % 64];
  }
#pragma unroll
  for (int k = 0; k < 64; ++k) sum += v[k];
  out[id()] = sum;
}

struct Shape {
  dim3 grid = kCount / 256, block = 256;
};

// Each launch gets new arrays, so that none finds its data in L2.
void launch(void (*kernel)(const float*, float*), Shape shape) {
  constexpr size_t kBytes = 8 * kCount * sizeof(float);
  float *in, *out;
  cudaMalloc(&in, kBytes);
  cudaMalloc(&out, kBytes);
  cudaMemset(in, 0, kBytes);
  cudaMemset(out, 0, kBytes);
  kernel<<<shape.grid, shape.block>>>(in, out);
  cudaFree(in);
  cudaFree(out);
}

#define BOTH(kernel, ...) (launch(kernel<false>, Shape{__VA_ARGS__}), launch(kernel<true>, Shape{__VA_ARGS__}))
#define RESHAPED(kernel, slow, fixed) (launch(kernel<false>, slow), launch(kernel<true>, fixed))

int main() {
  const Shape tiles{dim3(16, 16), dim3(32, 32)};
  const auto inBlocksOf = [](unsigned threads, unsigned count) { return Shape{count / threads, threads}; };
  BOTH(transposeTile, tiles);
  BOTH(sumOwnRow, 264, 64);
  BOTH(flatTile, 264, 64);
  BOTH(runOfEight, 264, 256);
  BOTH(wideColumn, 264, 128);
  BOTH(matrixRows, 132, 256);
  BOTH(stridedTree);
  BOTH(columnsFirst, tiles);
  BOTH(transposeDirect, tiles);
  BOTH(ownChunk, 256, 256);
  BOTH(rowSums, 128, 128);
  BOTH(oneField);
  BOTH(storeFields);
  RESHAPED(narrowBlocks, (Shape{dim3(256, 4), dim3(2, 128)}), (Shape{dim3(16, 64), dim3(32, 8)}));
  BOTH(gather);
  BOTH(evenAndOdd);
  BOTH(moduloTree);
  BOTH(mixedItems);
  BOTH(unevenItems);
  RESHAPED(raggedRows, (Shape{20, 128}), (Shape{20 * 32, 128}));
  BOTH(globalSum);
  BOTH(histogram, 128, 256);
  BOTH(sharedSum);
  BOTH(lookUp);
  RESHAPED(oneWarpBlocks, inBlocksOf(32, 2 * kCount), inBlocksOf(64, 2 * kCount));
  RESHAPED(hoardsShared, inBlocksOf(64, kCount), inBlocksOf(512, kCount));
  RESHAPED(twoBlocks, (Shape{2, 256}), (Shape{132, 256}));
  RESHAPED(tinyBlocks, inBlocksOf(8, kCount / 2), inBlocksOf(128, kCount / 2));
  BOTH(literals);
  BOTH(piMacro, 132, 256);
  BOTH(slidingWindow, 264, 256);
  BOTH(manyValues, 264, 256);
}
