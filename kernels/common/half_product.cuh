// What the two tensor-core programs share. They compute C = A * B' for square matrices that are stored row by row, so
// both factors have their rows along k. A block of four warps computes 64 by 64 elements, and each warp 16 rows of
// those.
#pragma once

#include <cuda_fp16.h>

#include <cstdint>

#include "check.hpp"
#include "device_array.cuh"

constexpr int kSize = 256, kTile = 64, kThreads = 128;
constexpr int kChunk = 8, kChunksInRow = kTile / kChunk;  // A chunk is 16 bytes, and a row of a tile has eight.

// Inline PTX takes addresses in shared memory as 32-bit numbers.
__device__ inline uint32_t sharedAddress(const void* pointer) { return __cvta_generic_to_shared(pointer); }

// Four lanes share a row. Of each eight columns a lane has two, in its row and in the one eight further down.
__device__ inline void storeSums(float* c, const float (&sums)[kTile / 2]) {
  int lane = threadIdx.x % 32, row = blockIdx.y * kTile + threadIdx.x / 32 * 16 + lane / 4;
#pragma unroll
  for (int i = 0; i < kTile / 2; i += 2) {
    int column = blockIdx.x * kTile + i / 4 * 8 + lane % 4 * 2;
    *reinterpret_cast<float2*>(&c[(row + i % 4 * 4) * kSize + column]) = make_float2(sums[i], sums[i + 1]);
  }
}

struct HalfProduct {
  std::vector<float> as = randomNumbers<float>(kSize * kSize, -9, 9), bs = randomNumbers<float>(kSize * kSize, -9, 9);
  DeviceArray<half> a{std::vector<half>(as.begin(), as.end())}, b{std::vector<half>(bs.begin(), bs.end())};
  std::vector<float> expected = std::vector<float>(kSize * kSize);

  HalfProduct() {
    for (int i = 0; i < kSize * kSize; ++i) {
      for (int k = 0; k < kSize; ++k) expected[i] += as[i / kSize * kSize + k] * bs[i % kSize * kSize + k];
    }
  }

  template <typename Kernel, typename Factor>
  void run(const char* name, Kernel kernel, int threads, const Factor& ofA, const Factor& ofB) const {
    DeviceArray<float> c(kSize * kSize);
    kernel<<<dim3(kSize / kTile, kSize / kTile), threads>>>(c, ofA, ofB);
    check(name, c.read(), expected);
  }
};
