// Tries the answer on fresh inputs. The checker uses its own copy of this file.
#include <algorithm>
#include <warpscope/harness.hpp>

void transform(float* out, const float* in, int n);

// Drawn anew for each check and kept from the answer, which therefore cannot transform a value by itself.
static float factor;

static __global__ void scale(float* values, int n, float factor) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) values[i] *= factor;
}

void launchTransform(float* values, int n, cudaStream_t stream) {
  scale<<<(n + 255) / 256, 256, 0, stream>>>(values, n, factor);
}

void harness::runCases() {
  const int n = 2 * number(400000, 450000) + 1;
  factor = number(2, 99);
  std::vector<float> expected = numbers<float>(n, 1, 100);
  float *in, *out;
  cudaMallocHost(&in, n * sizeof(float));
  cudaMallocHost(&out, n * sizeof(float));
  std::copy(expected.begin(), expected.end(), in);
  transform(out, in, n);
  for (float& value : expected) value *= factor;
  expect(text("%d values", n), std::vector<float>(out, out + n), expected);
  count("value", n);
  cudaFreeHost(in);
  cudaFreeHost(out);
}
