// The softmax of each row: exp(x - m) over the sum of those, where m is the row's maximum and keeps exp from
// overflowing. A warp takes a row. The forms differ in how often they read it.
#include <algorithm>
#include <cfloat>

#include "common/check.hpp"
#include "common/device_array.cuh"

constexpr int kRows = 1056, kColumns = 256, kRowsInBlock = 4;

__device__ float maxOfWarp(float value) {
  for (int distance = 16; distance > 0; distance /= 2) value = fmaxf(value, __shfl_xor_sync(~0u, value, distance));
  return value;
}

__device__ float sumOfWarp(float value) {
  for (int distance = 16; distance > 0; distance /= 2) value += __shfl_xor_sync(~0u, value, distance);
  return value;
}

__device__ int startOfRow() { return (blockIdx.x * kRowsInBlock + threadIdx.y) * kColumns; }

// One pass finds the maximum, one the sum, and one writes the results.
__global__ void softmaxInThreePasses(float* out, const float* in) {
  int start = startOfRow();
  float most = -FLT_MAX, sum = 0;
  for (int i = threadIdx.x; i < kColumns; i += 32) most = fmaxf(most, in[start + i]);
  most = maxOfWarp(most);
  for (int i = threadIdx.x; i < kColumns; i += 32) sum += expf(in[start + i] - most);
  sum = sumOfWarp(sum);
  for (int i = threadIdx.x; i < kColumns; i += 32) out[start + i] = expf(in[start + i] - most) / sum;
}

// The sum is kept relative to the largest value so far, and is scaled down whenever a larger one comes. So one pass
// gives both. FlashAttention rests on this, since it sees a row only a tile at a time.
__global__ void softmaxOnline(float* out, const float* in) {
  int start = startOfRow();
  float ownMost = -FLT_MAX, sum = 0;
  for (int i = threadIdx.x; i < kColumns; i += 32) {
    float value = in[start + i], larger = fmaxf(ownMost, value);
    sum = sum * expf(ownMost - larger) + expf(value - larger);
    ownMost = larger;
  }
  float most = maxOfWarp(ownMost);
  sum = sumOfWarp(sum * expf(ownMost - most));  // The lanes' sums are brought to one scale in the same way.
  for (int i = threadIdx.x; i < kColumns; i += 32) out[start + i] = expf(in[start + i] - most) / sum;
}

int main() {
  const std::vector<float> values = randomNumbers<float>(kRows * kColumns, 90, 110);  // exp of any would overflow.
  std::vector<float> expected(values.size());
  for (size_t start = 0; start < values.size(); start += kColumns) {
    const float most = *std::max_element(&values[start], &values[start] + kColumns);
    double sum = 0;
    for (size_t i = start; i < start + kColumns; ++i) sum += expected[i] = std::exp(values[i] - most);
    for (size_t i = start; i < start + kColumns; ++i) expected[i] /= sum;
  }

  DeviceArray<float> in(values);
  auto run = [&](const char* name, auto kernel) {
    DeviceArray<float> out(values.size());
    kernel<<<kRows / kRowsInBlock, dim3(32, kRowsInBlock)>>>(out, in);
    check(name, out.read(), expected, 1e-6);
  };
  run("three passes", softmaxInThreePasses);
  run("online", softmaxOnline);
  return failures;
}
