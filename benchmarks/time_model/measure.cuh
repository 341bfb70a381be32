// What the programs in this folder share. Each takes [REPEATS [NAME]] and prints lines of "name value".
#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

inline int repeats = 1;
inline std::string only;

inline void readArguments(int argc, char** argv) {
  if (argc > 1) repeats = std::max(1, atoi(argv[1]));
  if (argc > 2) only = argv[2];
}

/// The median time between two events around `work`, after one run that warms the caches.
template <typename Work>
double microseconds(Work work) {
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  work();
  std::vector<float> times(repeats);
  for (float& time : times) {
    cudaEventRecord(start);
    work();
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    cudaEventElapsedTime(&time, start, stop);
  }
  cudaEventDestroy(start);
  cudaEventDestroy(stop);
  if (const cudaError_t error = cudaGetLastError()) {
    fprintf(stderr, "%s\n", cudaGetErrorString(error));
    exit(1);
  }
  std::sort(times.begin(), times.end());
  return 1000.0 * times[repeats / 2];
}

inline void print(const std::string& name, double value) { printf("%s %.2f\n", name.c_str(), value); }

template <typename Work>
void measure(const std::string& name, Work work) {
  if (name.find(only) != std::string::npos) print(name, microseconds(work));
}

inline std::string named(const std::string& stem, long number) { return stem + "-" + std::to_string(number); }

template <typename T>
T* filled(size_t count, int byte = 0) {
  T* array = nullptr;
  cudaMalloc(&array, count * sizeof(T));
  cudaMemset(array, byte, count * sizeof(T));
  return array;
}

__device__ inline unsigned globalIndex() { return blockIdx.x * blockDim.x + threadIdx.x; }

__host__ __device__ inline unsigned scramble(unsigned x) {
  x = (x ^ x >> 16) * 0x45d9f3bU;
  x = (x ^ x >> 16) * 0x45d9f3bU;
  return x ^ x >> 16;
}

inline constexpr int kMi = 1 << 20;

/// An array on the device whose element `i` is `element(i)`.
template <typename Element>
auto generated(unsigned count, Element element) {
  using T = decltype(element(0U));
  std::vector<T> values(count);
  for (unsigned i = 0; i < count; ++i) values[i] = element(i);
  T* array = filled<T>(count);
  cudaMemcpy(array, values.data(), count * sizeof(T), cudaMemcpyHostToDevice);
  return array;
}

/// From 0.5 to 1.5: ordinary operands, which take no subroutine's slow path.
template <typename T>
T* randomReals(unsigned count) {
  return generated(count, [](unsigned i) { return T(0.5) + scramble(i + 1) % 65536 / T(65536); });
}

inline unsigned* randomWords(unsigned count) { return generated(count, scramble); }
