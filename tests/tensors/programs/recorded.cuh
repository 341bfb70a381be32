// What the programs share whose output is compared with a card's. Each prints one digest for each case. With the
// argument `dump` it prints the words behind each digest as well.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

inline uint32_t randomBits() {
  static uint64_t state = 1;
  state = state * 6364136223846793005 + 1442695040888963407;
  return static_cast<uint32_t>((state ^ state >> 29) >> 32);
}

template <typename T>
T* onDevice(const std::vector<T>& values) {
  T* copy = nullptr;
  cudaMalloc(&copy, values.size() * sizeof(T));
  cudaMemcpy(copy, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
  return copy;
}

inline bool dumps = false;

/// Ends the line with a digest of `count` words in device memory.
inline void printDigest(const void* words, size_t count) {
  std::vector<uint32_t> values(count);
  const cudaError_t error = cudaMemcpy(values.data(), words, count * sizeof(uint32_t), cudaMemcpyDeviceToHost);
  uint64_t digest = 0;
  for (const uint32_t value : values) digest = ((digest << 29 | digest >> 35) ^ value) * 0x9E3779B97F4A7C15 + 1;
  if (error != cudaSuccess) printf(" %s", cudaGetErrorName(error));
  printf(": %016llx", static_cast<unsigned long long>(digest));
  for (size_t i = 0; dumps && i < count; ++i) printf(" %x", values[i]);
  printf("\n");
}
