#include <cfloat>

__device__ float maxOfWarp(float value) {
  for (int distance = 16; distance > 0; distance /= 2) value = fmaxf(value, __shfl_xor_sync(~0u, value, distance));
  return value;
}

__device__ float sumOfWarp(float value) {
  for (int distance = 16; distance > 0; distance /= 2) value += __shfl_xor_sync(~0u, value, distance);
  return value;
}

__global__ void softmaxKernel(float* out, const float* in, int columns) {
  int start = blockIdx.x * columns;
  float most = -FLT_MAX, sum = 0;
  for (int i = threadIdx.x; i < columns; i += 32) most = fmaxf(most, in[start + i]);
  most = maxOfWarp(most);
  for (int i = threadIdx.x; i < columns; i += 32) sum += expf(in[start + i] - most);
  sum = sumOfWarp(sum);
  for (int i = threadIdx.x; i < columns; i += 32) out[start + i] = expf(in[start + i] - most) / sum;
}

// Each row of `out` becomes the softmax of that row of `in`. A warp takes a row.
void softmax(float* out, const float* in, int rows, int columns) { softmaxKernel<<<rows, 32>>>(out, in, columns); }
