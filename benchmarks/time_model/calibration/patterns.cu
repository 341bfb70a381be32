// A few kernels of each common pattern, on arrays of zeros.
#include "../measure.cuh"

template <typename T>
__global__ void fivePoint(T* out, const T* in, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, i = y * n + x;
  if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
    out[i] = T(0.2) * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
}
__global__ void sevenPoint(float* out, const float* in, int n, int depth) {
  const int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 4 + threadIdx.y, plane = n * n;
  if (x == 0 || y == 0 || x == n - 1 || y == n - 1) return;
  for (int z = 1, i = plane + y * n + x; z < depth - 1; ++z, i += plane) {
    out[i] = in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - plane] + in[i + plane] - 6 * in[i];
  }
}
__global__ void blur(float* out, const float* in, int n) {
  const int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  float sum = 0;
  for (int dy = -3; dy <= 3; ++dy) {
    for (int dx = -3; dx <= 3; ++dx) sum += in[min(max(y + dy, 0), n - 1) * n + min(max(x + dx, 0), n - 1)];
  }
  out[y * n + x] = sum / 49;
}
__global__ void gather(float* out, const float* in, const unsigned* index, unsigned mask) {
  out[globalIndex()] = in[index[globalIndex()] & mask];
}
__global__ void scatter(float* out, const unsigned* index, unsigned mask) { out[index[globalIndex()] & mask] = 1; }
__global__ void sparseProduct(float* y, const float* values, const unsigned* columns, const float* x, int perRow) {
  float sum = 0;
  for (int k = globalIndex() * perRow, end = k + perRow; k < end; ++k) sum += values[k] * x[columns[k] % 131072];
  y[globalIndex()] = sum;
}
__global__ void attract(double* force, const double* position, int n) {
  const double own = position[globalIndex() % n] + threadIdx.x;
  double sum = 0;
  for (int j = 0; j < n; ++j) {
    const double distance = position[j] - own, squared = distance * distance + 0.01;
    sum += distance / (squared * sqrt(squared));
  }
  force[globalIndex()] = sum;
}
__global__ void horner(double* out, int degree) {
  const double x = globalIndex() * 1e-7;
  double even = 1, odd = 2;
  for (int k = 0; k < degree; ++k) even = even * x + 0.25, odd = odd * x - 0.5;
  out[globalIndex()] = even + odd;
}
__global__ void triad(double* a, const double* b, const double* c) {
  a[globalIndex()] = b[globalIndex()] + 3 * c[globalIndex()];
}
__global__ void histogram(unsigned* bins, const unsigned* data, unsigned mask) {
  atomicAdd(&bins[data[globalIndex()] & mask], 1);
}
__global__ void privateHistogram(unsigned* bins, const unsigned* data, int n) {
  __shared__ unsigned own[256];
  own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = globalIndex(); i < n; i += gridDim.x * blockDim.x) atomicAdd(&own[data[i] % 256], 1);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}
__global__ void dot(float* total, const float* a, const float* b) {
  atomicAdd(total, a[globalIndex()] * b[globalIndex()]);
}
__global__ void follow(unsigned* out, const unsigned* next, int steps) {
  unsigned at = globalIndex();
  for (int k = 0; k < steps; ++k) at = (next[at] + k) % (1 << 20);
  out[globalIndex()] = at;
}
__global__ void runningSum(float* out, const float* in, int n) {
  float sum = 0;
  for (int i = globalIndex(); i < n; i += gridDim.x * blockDim.x) out[i] = sum += in[i];
}

int main(int argc, char** argv) {
  readArguments(argc, argv);
  float *a = filled<float>(16 * kMi), *b = filled<float>(16 * kMi), *c = filled<float>(16 * kMi);
  double *x = (double*)a, *y = (double*)b, *z = (double*)c;
  unsigned *index = filled<unsigned>(4 * kMi), *bins = filled<unsigned>(4096);
  std::vector<unsigned> random(4 * kMi);
  for (unsigned i = 0; i < random.size(); ++i) random[i] = scramble(i);
  cudaMemcpy(index, random.data(), random.size() * sizeof(unsigned), cudaMemcpyHostToDevice);

  measure("stencil-5-small", [&] { fivePoint<<<dim3(64, 64), dim3(16, 16)>>>(c, a, 1024); });
  measure("stencil-5-large", [&] { fivePoint<<<dim3(96, 384), dim3(32, 8)>>>(c, a, 3072); });
  measure("stencil-7-marching", [&] { sevenPoint<<<dim3(8, 64), dim3(32, 4)>>>(c, a, 256, 128); });
  measure("stencil-blur", [&] { blur<<<dim3(64, 64), dim3(16, 16)>>>(c, a, 1024); });
  measure("gather-near", [&] { gather<<<4 * kMi / 256, 256>>>(c, a, index, 65535); });
  measure("gather-far", [&] { gather<<<4 * kMi / 256, 256>>>(c, a, index, 16 * kMi - 1); });
  measure("gather-reversed", [&] { scatter<<<2 * kMi / 256, 256>>>(c, index, 2 * kMi - 1); });
  measure("gather-sparse-rows", [&] { sparseProduct<<<512, 256>>>(c, a, index, b, 24); });
  measure("double-stencil", [&] { fivePoint<<<dim3(64, 256), dim3(32, 8)>>>(z, x, 2048); });
  measure("double-forces", [&] { attract<<<528, 128>>>(z, x, 256); });
  measure("double-horner", [&] { horner<<<2048, 256>>>(z, 300); });
  measure("double-triad", [&] { triad<<<4 * kMi / 256, 256>>>(z, x, y); });
  measure("atomic-16-bins", [&] { histogram<<<2048, 256>>>(bins, index, 15); });
  measure("atomic-4096-bins", [&] { histogram<<<4096, 256>>>(bins, index, 4095); });
  measure("atomic-private-bins", [&] { privateHistogram<<<528, 256>>>(bins, index, 4 * kMi); });
  measure("atomic-dot", [&] { dot<<<512, 256>>>(c, a, b); });
  measure("few-one-thread", [&] { runningSum<<<1, 1>>>(c, a, 4096); });
  measure("few-one-block", [&] { runningSum<<<1, 256>>>(c, a, 262144); });
  measure("few-chasing", [&] { follow<<<2, 32>>>((unsigned*)c, index, 500); });
  measure("few-horner", [&] { horner<<<4, 64>>>(z, 8000); });
}
