// Tries the answer on fresh inputs. The checker uses its own copy of this file.
#include <algorithm>
#include <numeric>
#include <warpscope/harness.hpp>

float meanOverLargest(const float* values, int n, float* result);

// One warp each, so that they take a while and leave the card room for the other.
static __global__ void sum(float* total, const float* values, int n) {
  float own = 0;
  for (int i = threadIdx.x; i < n; i += 32) own += values[i];
  for (int step = 16; step > 0; step /= 2) own += __shfl_down_sync(~0u, own, step);
  if (threadIdx.x == 0) *total = own;
}

static __global__ void largest(float* best, const float* values, int n) {
  float own = 0;
  for (int i = threadIdx.x; i < n; i += 32) own = fmaxf(own, values[i]);
  for (int step = 16; step > 0; step /= 2) own = fmaxf(own, __shfl_down_sync(~0u, own, step));
  if (threadIdx.x == 0) *best = own;
}

static __global__ void divide(float* ratio, const float* total, const float* best, int n) { *ratio = *total / n / *best; }

void launchSum(float* total, const float* values, int n, cudaStream_t stream) { sum<<<1, 32, 0, stream>>>(total, values, n); }

void launchLargest(float* best, const float* values, int n, cudaStream_t stream) {
  largest<<<1, 32, 0, stream>>>(best, values, n);
}

void launchDivide(float* ratio, const float* total, const float* best, int n, cudaStream_t stream) {
  divide<<<1, 1, 0, stream>>>(ratio, total, best, n);
}

void harness::runCases() {
  const int n = number(60000, 70000);
  std::vector<float> values = numbers<float>(n, 0, 100);
  values[number(0, n - 1)] = number(200, 900);
  const Array<float> onDevice(values);
  float* result;
  cudaMallocHost(&result, sizeof *result);
  const float expected = std::accumulate(values.begin(), values.end(), 0.0f) / n / *std::max_element(values.begin(), values.end());
  expect<float>(text("%d values", n), {meanOverLargest(onDevice, n, result)}, {expected}, 1e-6);
  cudaFreeHost(result);
}
