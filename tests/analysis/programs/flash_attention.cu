// Attention with an online softmax, whose keys and values come in by `cp.async`. The argument names a wait or a barrier
// to leave out, counting from 1.
#include <cuda_pipeline.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>

constexpr int kRows = 64, kTile = 16, kTiles = 3, kDepth = 16;
using Row = float[kDepth];

__device__ void fetch(Row* to, const Row* from, int rows) {
  for (int i = 4 * threadIdx.x; i < rows * kDepth; i += 4 * kRows) __pipeline_memcpy_async(*to + i, *from + i, 16);
  __pipeline_commit();
}

__global__ void attend(const Row* queries, const Row* keys, const Row* values, Row* out, int omitted) {
  __shared__ __align__(16) Row q[kRows], k[kTile], v[kTile];
  const auto wait = [&](int number, int spared) {
    if (number != omitted) __pipeline_wait_prior(spared);
    if (number + 1 != omitted) __syncthreads();
  };
  fetch(q, queries, kRows);
  fetch(k, keys, kTile);
  wait(1, 1);
  float query[kDepth], sum[kDepth] = {}, most = -INFINITY, total = 0;
  for (int d = 0; d < kDepth; ++d) query[d] = q[threadIdx.x][d];
#pragma unroll 1
  for (int tile = 0; tile < kTiles; ++tile) {
    wait(3, 0);
    fetch(v, values + tile * kTile, kTile);
    float scores[kTile] = {};
    for (int j = 0; j < kTile; ++j) {
      for (int d = 0; d < kDepth; ++d) scores[j] += query[d] * k[j][d];
    }
    wait(5, 0);
    if (tile + 1 < kTiles) fetch(k, keys + (tile + 1) * kTile, kTile);
    for (int j = 0; j < kTile; ++j) {
      const float next = fmaxf(most, scores[j]), scale = expf(most - next), weight = expf(scores[j] - next);
      for (int d = 0; d < kDepth; ++d) sum[d] = sum[d] * scale + weight * v[j][d];
      total = total * scale + weight;
      most = next;
    }
  }
  for (int d = 0; d < kDepth; ++d) out[threadIdx.x][d] = sum[d] / total;
}

int main(int, char** arguments) {
  Row *ones, *out;
  cudaMallocManaged(&ones, kRows * sizeof(Row));
  cudaMallocManaged(&out, kRows * sizeof(Row));
  for (int i = 0; i < kRows * kDepth; ++i) ones[i / kDepth][i % kDepth] = 1;
  attend<<<1, kRows>>>(ones, ones, ones, out, atoi(arguments[1]));
  cudaDeviceSynchronize();
  printf("%g\n", out[kRows - 1][0]);
  cudaFree(ones);
  cudaFree(out);
}
