// Grids that leave most of the card idle, so that latency decides.
#include "../measure.cuh"

template <typename T>
__global__ void addAll(T* c, const T* a, const T* b, int n) {
  for (int i = globalIndex(); i < n; i += gridDim.x * blockDim.x) c[i] = a[i] + b[i];
}
__global__ void addAllApart(float* __restrict__ c, const float* __restrict__ a, const float* __restrict__ b, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x) c[i] = a[i] + b[i];
}
__global__ void sumAlone(float* out, const float* in, int n) {
  float sum = 0;
  for (int i = 0; i < n; ++i) sum += in[i];
  *out = sum;
}
__global__ void sumInMemory(float* out, const float* in, int n) {
  for (int i = 0; i < n; ++i) out[globalIndex()] += in[i * 64 + globalIndex()];
}
__global__ void sumInOneBlock(float* out, const float* in, int n) {
  __shared__ float sums[1024];
  float sum = 0;
  for (int i = threadIdx.x; i < n; i += blockDim.x) sum += in[i];
  sums[threadIdx.x] = sum;
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
  }
  if (threadIdx.x == 0) *out = sums[0];
}
__global__ void bitonic(float* out, const float* in) {
  __shared__ float keys[1024];
  const unsigned own = threadIdx.x;
  keys[own] = in[globalIndex()];
  for (unsigned run = 2; run <= blockDim.x; run *= 2) {
    for (unsigned step = run / 2; step > 0; step /= 2) {
      __syncthreads();
      const unsigned other = own ^ step;
      if (other > own && (keys[own] > keys[other]) == ((own & run) == 0)) {
        const float kept = keys[own];
        keys[own] = keys[other];
        keys[other] = kept;
      }
    }
  }
  __syncthreads();
  out[globalIndex()] = keys[own];
}
__global__ void diffuse(float* out, const float* in, int steps) {
  __shared__ float cells[2][258];
  const int i = threadIdx.x + 1;
  cells[0][i] = in[i];
  if (i < 3) cells[i - 1][0] = cells[i - 1][257] = 0;
  for (int step = 0; step < steps; ++step) {
    __syncthreads();
    const float* old = cells[step % 2];
    cells[1 - step % 2][i] = old[i] + 0.1f * (old[i - 1] - 2 * old[i] + old[i + 1]);
  }
  out[i] = cells[steps % 2][i];
}
__global__ void eliminate(double* upper, const double* diagonal, int n) {
  double previous = 0.5;
  for (int i = 0, at = globalIndex(); i < n; ++i, at += 256) upper[at] = previous = 1 / (diagonal[at] + 2 - previous);
}
template <int Chains>
__global__ void chains(float* out, int steps) {
  float values[Chains], sum = 0;
  for (int j = 0; j < Chains; ++j) values[j] = threadIdx.x + j;
  for (int k = 0; k < steps; ++k) {
    for (int j = 0; j < Chains; ++j) values[j] = values[j] * 0.999f + 0.5f;
  }
  for (int j = 0; j < Chains; ++j) sum += values[j];
  out[globalIndex()] = sum;
}
__global__ void findLargest(int* where, const float* in, int n) {
  int best = threadIdx.x;
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    if (in[i] > in[best]) best = i;
  }
  where[threadIdx.x] = best;
}
__global__ void fill(float* out, int n) {
  for (int i = globalIndex(); i < n; i += gridDim.x * blockDim.x) out[i] = i;
}

int main(int argc, char** argv) {
  readArguments(argc, argv);
  float *a = randomReals<float>(16 * kMi), *b = randomReals<float>(16 * kMi), *c = filled<float>(16 * kMi);
  double *x = randomReals<double>(kMi), *y = filled<double>(kMi);
  measure("add-one-thread", [&] { addAll<<<1, 1>>>(c, a, b, 4096); });
  measure("add-one-warp", [&] { addAll<<<1, 32>>>(c, a, b, 65536); });
  measure("add-one-warp-in-l1", [&] { addAll<<<1, 32>>>(c, a, b, 8192); });
  measure("add-one-block", [&] { addAll<<<1, 256>>>(c, a, b, kMi); });
  measure("add-one-full-block", [&] { addAll<<<1, 1024>>>(c, a, b, kMi); });
  measure("add-one-block-apart", [&] { addAllApart<<<1, 256>>>(c, a, b, kMi); });
  measure("add-lone-threads", [&] { addAll<<<256, 1>>>(c, a, b, 65536); });
  measure("add-16-blocks-in-dram", [&] { addAll<<<16, 256>>>(c, a, b, 8 * kMi); });
  measure("add-4-blocks-double", [&] { addAll<<<4, 128>>>(y, x, x, 262144); });
  measure("sum-alone", [&] { sumAlone<<<1, 1>>>(c, a, 32768); });
  measure("sum-in-memory", [&] { sumInMemory<<<1, 64>>>(c, a, 1024); });
  for (const int threads : {64, 1024}) {
    measure(named("sum-in-one-block", threads), [&] { sumInOneBlock<<<1, threads>>>(c, a, threads * 1024); });
  }
  measure("bitonic-one-block", [&] { bitonic<<<1, 1024>>>(c, a); });
  measure("bitonic-many-blocks", [&] { bitonic<<<1024, 256>>>(c, a); });
  measure("diffuse", [&] { diffuse<<<1, 256>>>(c, a, 1000); });
  measure("eliminate", [&] { eliminate<<<2, 128>>>(y, x, 512); });
  measure("chains-1-in-32-warps", [&] { chains<1><<<2, 1024>>>(c, 10000); });
  measure("chains-1-in-8-warps", [&] { chains<1><<<2, 256>>>(c, 10000); });
  measure("chains-8-in-1-warp", [&] { chains<8><<<2, 32>>>(c, 10000); });
  measure("find-largest", [&] { findLargest<<<1, 128>>>((int*)c, a, 65536); });
  measure("fill-one-warp", [&] { fill<<<1, 32>>>(c, 262144); });
  measure("fill-one-block", [&] { fill<<<1, 512>>>(c, kMi); });
}
