// Accesses that follow an index.
#include "../measure.cuh"

template <typename T>
__global__ void gather(T* out, const T* table, const unsigned* index, unsigned mask) {
  out[globalIndex()] = table[index[globalIndex()] & mask];
}
__global__ void gatherNearby(float* out, const float* table, const unsigned* index, unsigned mask) {
  out[globalIndex()] = table[globalIndex() + (index[globalIndex()] & mask)];
}
__global__ void gatherMany(float* out, const float* table, int count, unsigned mask) {
  float sum = 0;
  for (int k = 0; k < count; ++k) sum += table[scramble(globalIndex() * count + k) & mask];
  out[globalIndex()] = sum;
}
__global__ void gatherRows(float* out, const float* table, const unsigned* index, unsigned rows) {
  out[globalIndex()] = table[index[globalIndex() / 64] % rows * 64 + threadIdx.x % 64];
}
__global__ void scatter(float* out, const float* in, const unsigned* index, unsigned mask) {
  out[index[globalIndex()] & mask] = in[globalIndex()];
}
__global__ void rowByThread(float* y, const unsigned* starts, const unsigned* columns, const float* values,
                            const float* x) {
  float sum = 0;
  for (int k = starts[globalIndex()]; k < starts[globalIndex() + 1]; ++k) sum += values[k] * x[columns[k] % 65536];
  y[globalIndex()] = sum;
}
__global__ void rowByWarp(float* y, const unsigned* starts, const unsigned* columns, const float* values,
                          const float* x) {
  const int row = globalIndex() / 32, lane = threadIdx.x % 32;
  float sum = 0;
  for (int k = starts[row] + lane; k < starts[row + 1]; k += 32) sum += values[k] * x[columns[k] % 65536];
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0U, sum, step);
  if (lane == 0) y[row] = sum;
}
__global__ void paddedRows(float* y, const unsigned* columns, const float* values, const float* x, int rows,
                           int width) {
  float sum = 0;
  for (int k = 0, i = globalIndex(); k < width; ++k, i += rows) sum += values[i] * x[columns[i] % rows];
  y[globalIndex()] = sum;
}
__global__ void bisect(unsigned* out, const unsigned* sorted, const unsigned* keys, int n) {
  const unsigned key = keys[globalIndex()] % sorted[n - 1];
  int low = 0, high = n;
  while (low < high) {
    const int middle = (low + high) / 2;
    if (sorted[middle] < key)
      low = middle + 1;
    else
      high = middle;
  }
  out[globalIndex()] = low;
}
struct Body {
  float position[3], velocity[3];
};
__global__ void moveBodies(Body* bodies) {
  Body& body = bodies[globalIndex()];
  for (int k = 0; k < 3; ++k) body.position[k] += 1e-6f * body.velocity[k];
}
__global__ void chase(unsigned* out, const unsigned* next, int steps, unsigned mask) {
  unsigned at = globalIndex();
  for (int k = 0; k < steps; ++k) at = (next[at & mask] + globalIndex()) & mask;
  out[globalIndex()] = at;
}
__global__ void sumChunks(float* out, const float* in, int chunk) {
  float sum = 0;
  for (int k = 0; k < chunk; ++k) sum += in[globalIndex() * chunk + k];
  out[globalIndex()] = sum;
}
__global__ void copyChunks(float* out, const float* in, int chunk) {
  for (int k = 0; k < chunk; ++k) out[globalIndex() * chunk + k] = in[globalIndex() * chunk + k];
}

int main(int argc, char** argv) {
  readArguments(argc, argv);
  float *table = randomReals<float>(32 * kMi), *out = filled<float>(16 * kMi), *x = randomReals<float>(kMi);
  unsigned* index = randomWords(16 * kMi);
  unsigned* starts = generated(kMi, [](unsigned row) { return row * 24 + scramble(row) % 24; });
  for (const int kib : {4, 64, 128, 256, 1024, 16384, 32768, 131072}) {
    measure(named("gather-kib", kib), [&] { gather<<<2 * kMi / 256, 256>>>(out, table, index, kib * 256 - 1); });
  }
  measure("gather-double", [&] { gather<<<kMi / 256, 256>>>((double*)out, (double*)table, index, kMi - 1); });
  measure("gather-wide", [&] { gather<<<kMi / 256, 256>>>((float4*)out, (float4*)table, index, 4 * kMi - 1); });
  for (const int reach : {64, 4096}) {
    measure(named("gather-within", reach), [&] { gatherNearby<<<4 * kMi / 256, 256>>>(out, table, index, reach - 1); });
  }
  for (const int kib : {32, 512, 65536}) {
    measure(named("gather-many-kib", kib), [&] { gatherMany<<<1024, 256>>>(out, table, 16, kib * 256 - 1); });
  }
  measure("gather-rows", [&] { gatherRows<<<8 * kMi / 256, 256>>>(out, table, index, 262144); });
  for (const int kib : {64, 4096, 65536}) {
    measure(named("scatter-kib", kib), [&] { scatter<<<kMi / 256, 256>>>(out, table, index, kib * 256 - 1); });
  }
  for (const int blocks : {16, 512}) {
    measure(named("row-by-thread", blocks), [&] { rowByThread<<<blocks, 256>>>(out, starts, index, table, x); });
  }
  measure("row-by-warp", [&] { rowByWarp<<<8192, 256>>>(out, starts, index, table, x); });
  measure("padded-rows", [&] { paddedRows<<<1024, 256>>>(out, index, table, x, 262144, 12); });
  measure("bisect", [&] { bisect<<<2048, 256>>>((unsigned*)out, starts, index, kMi); });
  measure("move-bodies", [&] { moveBodies<<<2 * kMi / 256, 256>>>((Body*)table); });
  for (const int kib : {16, 2048, 65536}) {
    measure(named("chase-kib", kib), [&] { chase<<<132, 64>>>((unsigned*)out, index, 100, kib * 256 - 1); });
  }
  for (const int chunk : {8, 64}) {
    measure(named("sum-chunks", chunk), [&] { sumChunks<<<4 * kMi / chunk / 256, 256>>>(out, table, chunk); });
    measure(named("copy-chunks", chunk), [&] { copyChunks<<<2 * kMi / chunk / 256, 256>>>(out, table, chunk); });
  }
}
