// Small kernels in which the card's requests are not those that the source spells out.
#include <cuda_fp16.h>

#include <cstdio>
#include <vector>

/// The weights are loaded once, though each result uses them all.
__global__ void weightsInRegisters(float* __restrict__ out, const float* __restrict__ weights) {
  __shared__ float row[32 * 8 + 16];
  for (int i = threadIdx.x; i < 32 * 8 + 16; i += 32) row[i] = i % 7;
  __syncthreads();
#pragma unroll
  for (int i = 0; i < 8; ++i) {
    float sum = 0;
#pragma unroll
    for (int k = 0; k < 17; ++k) sum += weights[k] * row[i * 32 + threadIdx.x + k];
    out[i * 32 + threadIdx.x] = sum;
  }
}

/// The same across the barriers of a loop.
__global__ void weightsAcrossBarriers(float* __restrict__ out, const float* __restrict__ weights, int rounds) {
  __shared__ float row[33];
  if (threadIdx.x == 0) row[32] = 0;
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
    __syncthreads();
    row[threadIdx.x] = round + threadIdx.x;
    __syncthreads();
    out[round * 32 + threadIdx.x] = weights[0] * row[threadIdx.x] + weights[1] * row[threadIdx.x + 1];
  }
}

/// Sixteen bytes are one load, whatever they are then taken for.
template <typename T>
__global__ void unpacked(float* out, const T* in, int count) {
  alignas(16) T elements[16 / sizeof(T)] = {};
  if (threadIdx.x < count) *reinterpret_cast<uint4*>(elements) = reinterpret_cast<const uint4*>(in)[threadIdx.x];
  float sum = 0;
  for (int i = 0; i < 16 / sizeof(T); ++i) sum += (i + 1) * static_cast<float>(elements[i]);
  out[threadIdx.x] = sum;
}

/// Each pair is one load, also where its address is made of the element's own and the same again.
__global__ void pairsOfHalving(float* out, unsigned active) {
  extern __shared__ float values[];
  const size_t own = threadIdx.x;
  values[own] = own;
  values[blockDim.x + own] = 1;
  __syncthreads();
  for (; active > 0; active /= 2) {
    float sum = 0;
    if (own < active) sum = values[2 * own] + values[2 * own + 1];
    __syncthreads();
    if (own < active) values[own] = sum;
    __syncthreads();
  }
  out[own] = values[0];
}

/// A store to global memory cannot change shared memory, so the element is loaded once.
__global__ void usedTwice(float* out, const int* places) {
  __shared__ float values[64];
  values[threadIdx.x] = values[threadIdx.x + 32] = threadIdx.x;
  __syncthreads();
  const float* const own = values + places[threadIdx.x] + 31 - threadIdx.x;
  out[threadIdx.x] = *own;
  out[threadIdx.x + 32] = *own + 1;
}

int main() {
  float *out, *ones;
  int* zeros;
  cudaMalloc(&out, 1024), cudaMalloc(&ones, 1024), cudaMalloc(&zeros, 1024);
  cudaMemcpy(ones, std::vector<float>(256, 1).data(), 1024, cudaMemcpyHostToDevice);
  cudaMemset(zeros, 0, 1024);
  const auto show = [&] {
    float value;
    cudaMemcpy(&value, out + 5, sizeof value, cudaMemcpyDeviceToHost);
    printf("%g\n", value);
  };
  weightsInRegisters<<<1, 32>>>(out, ones), show();
  weightsAcrossBarriers<<<1, 32>>>(out, ones, 8), show();
  unpacked<<<1, 32>>>(out, reinterpret_cast<const __half*>(ones), 32), show();
  unpacked<<<1, 32>>>(out, reinterpret_cast<const signed char*>(ones), 32), show();
  pairsOfHalving<<<1, 64, 512>>>(out, 64), show();
  usedTwice<<<1, 32>>>(out, zeros), show();
  cudaFree(out), cudaFree(ones), cudaFree(zeros);
}
