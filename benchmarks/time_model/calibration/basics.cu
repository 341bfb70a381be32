// Streaming, simple arithmetic and tallies, on arrays of zeros.
#include "../measure.cuh"

__global__ void saxpy(float* y, const float* x, int n) {
  for (int i = globalIndex(); i < n; i += gridDim.x * blockDim.x) y[i] += 2 * x[i];
}
__global__ void add(float* c, const float* a, const float* b) {
  c[globalIndex()] = a[globalIndex()] + b[globalIndex()];
}
__global__ void copyWide(float4* out, const float4* in) { out[globalIndex()] = in[globalIndex()]; }
__global__ void readStrided(float* out, const float* in, int stride) {
  out[globalIndex()] = in[globalIndex() * stride];
}
__global__ void writeStrided(float* out, int stride) { out[globalIndex() * stride] = 1; }
__global__ void lookUp(float* out, const float* table, unsigned mask) {
  out[globalIndex()] = table[scramble(globalIndex()) & mask];
}
__global__ void sumLines(float* out, const float* in, int n, int lineStep, int step) {
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += in[globalIndex() * lineStep + k * step];
  out[globalIndex()] = sum;
}
__global__ void tiledProduct(float* c, const float* a, const float* b, int n) {
  __shared__ float left[16][16], right[16][16];
  const int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 16 + y, column = blockIdx.x * 16 + x;
  float sum = 0;
  for (int tile = 0; tile < n; tile += 16) {
    left[y][x] = a[row * n + tile + x];
    right[y][x] = b[(tile + y) * n + column];
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}
__global__ void sumByShuffles(float* out, const float* in) {
  float value = in[globalIndex()];
  for (int step = 16; step > 0; step /= 2) value += __shfl_down_sync(~0U, value, step);
  if (threadIdx.x % 32 == 0) out[globalIndex() / 32] = value;
}
__global__ void scan(float* out, const float* in) {
  __shared__ float sums[256];
  sums[threadIdx.x] = in[globalIndex()];
  for (unsigned step = 1; step < blockDim.x; step *= 2) {
    __syncthreads();
    const float before = threadIdx.x >= step ? sums[threadIdx.x - step] : 0;
    __syncthreads();
    sums[threadIdx.x] += before;
  }
  out[globalIndex()] = sums[threadIdx.x];
}
template <typename T>
__global__ void iterate(T* out, int steps) {
  T value = threadIdx.x;
  for (int k = 0; k < steps; ++k) value = value * value * T(0.001) + T(0.5);
  out[globalIndex()] = value;
}
__global__ void hash(unsigned* out, int steps, unsigned modulus) {
  unsigned value = globalIndex();
  for (int k = 0; k < steps; ++k) value = modulus == 0 ? scramble(value + k) : (value * 31 + k) % modulus;
  out[globalIndex()] = value;
}
__global__ void waves(float* out, int steps) {
  float value = threadIdx.x * 0.01f;
  for (int k = 0; k < steps; ++k) value = sinf(value) + expf(-value) / sqrtf(value + 2);
  out[globalIndex()] = value;
}
__global__ void escape(int* out, int n) {
  const float cx = globalIndex() % n * 3.0f / n - 2, cy = globalIndex() / n * 3.0f / n - 1.5f;
  float x = 0, y = 0;
  int k = 0;
  for (; k < 256 && x * x + y * y < 4; ++k) {
    const float next = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next;
  }
  out[globalIndex()] = k;
}
template <typename T>
__global__ void tally(T* bins, unsigned mask) {
  atomicAdd(&bins[scramble(globalIndex()) & mask], T(1));
}
__global__ void count(int* total) { atomicAdd(total, 1); }

int main(int argc, char** argv) {
  readArguments(argc, argv);
  float *a = filled<float>(16 * kMi), *b = filled<float>(16 * kMi), *c = filled<float>(16 * kMi);
  measure("add-in-l2", [&] { add<<<kMi / 256, 256>>>(c, a, b); });
  measure("add-in-dram", [&] { add<<<8 * kMi / 1024, 1024>>>(c, a, b); });
  for (const int blocks : {8, 132, 1056}) {
    measure(named("saxpy-blocks", blocks), [&] { saxpy<<<blocks, 256>>>(c, a, blocks == 8 ? kMi : 8 * kMi); });
  }
  measure("copy-wide", [&] { copyWide<<<4 * kMi / 256, 256>>>((float4*)c, (float4*)a); });
  for (const int stride : {4, 32}) {
    measure(named("read-stride", stride), [&] { readStrided<<<16 * kMi / stride / 256, 256>>>(c, a, stride); });
    measure(named("write-stride", stride), [&] { writeStrided<<<16 * kMi / stride / 256, 256>>>(c, stride); });
  }
  for (const int kib : {16, 4096, 65536}) {
    measure(named("look-up-kib", kib), [&] { lookUp<<<2 * kMi / 256, 256>>>(c, a, kib * 256 - 1); });
  }
  measure("sum-rows", [&] { sumLines<<<16, 256>>>(c, a, 1024, 1024, 1); });
  measure("sum-columns", [&] { sumLines<<<16, 256>>>(c, a, 1024, 1, 4096); });
  measure("product-tiled", [&] { tiledProduct<<<dim3(32, 32), dim3(16, 16)>>>(c, a, b, 512); });
  measure("sum-by-shuffles", [&] { sumByShuffles<<<2 * kMi / 256, 256>>>(c, a); });
  measure("scan", [&] { scan<<<kMi / 256, 256>>>(c, a); });
  measure("iterate-float", [&] { iterate<<<1056, 256>>>(c, 1000); });
  measure("iterate-double", [&] { iterate<<<1056, 256>>>((double*)c, 1000); });
  measure("iterate-one-warp", [&] { iterate<<<1, 32>>>(c, 10000); });
  measure("hash", [&] { hash<<<1056, 256>>>((unsigned*)c, 200, 0); });
  measure("modulo", [&] { hash<<<1056, 256>>>((unsigned*)c, 200, 10007); });
  measure("math-library", [&] { waves<<<1056, 256>>>(c, 40); });
  measure("escape-time", [&] { escape<<<kMi / 256, 256>>>((int*)c, 1024); });
  for (const int bins : {1, 256, 65536}) {
    measure(named("tally-int", bins), [&] { tally<<<1024, 256>>>((int*)b, bins - 1); });
    measure(named("tally-float", bins), [&] { tally<<<1024, 256>>>(a, bins - 1); });
  }
  measure("count", [&] { count<<<4096, 256>>>((int*)b); });
  measure("ten-launches", [&] {
    for (int i = 0; i < 10; ++i) add<<<64, 256>>>(c, a, b);
  });
}
