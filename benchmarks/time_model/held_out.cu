// Kernels that are set aside to measure the time model's error. Do not tune the model on them: add to calibration/.
#include "measure.cuh"

__global__ void wave(float* next, const float* now, const float* speed, int n) {
  const int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y, i = y * n + x;
  if (x < 2 || y < 2 || x >= n - 2 || y >= n - 2) return;
  const float near = now[i - 1] + now[i + 1] + now[i - n] + now[i + n];
  const float far = now[i - 2] + now[i + 2] + now[i - 2 * n] + now[i + 2 * n];
  next[i] = 2 * now[i] - next[i] + speed[i] * (16 * near - far - 60 * now[i]);
}
__global__ void life(unsigned char* next, const unsigned char* now, int n) {
  const int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  int alive = 0;
  for (int dy = -1; dy <= 1; ++dy) {
    for (int dx = -1; dx <= 1; ++dx) alive += now[((y + dy) & (n - 1)) * n + ((x + dx) & (n - 1))] & 1;
  }
  next[y * n + x] = alive == 3 || (alive == 4 && (now[y * n + x] & 1));
}
__global__ void twentySevenPoint(float* out, const float* in, int n) {
  const int i = ((blockIdx.z + 1) * n + blockIdx.y * 4 + threadIdx.y + 1) * n + blockIdx.x * 64 + threadIdx.x + 1;
  float sum = 0;
  for (int k = 0; k < 27; ++k) sum += in[i + (k / 9 - 1) * n * n + (k / 3 % 3 - 1) * n + k % 3 - 1];
  out[i] = sum;
}
__global__ void filterColumns(float* out, const float* in, const float* taps, int n, int count) {
  float sum = 0;
  for (int k = 0; k < count; ++k) sum += taps[k] * in[globalIndex() + k * n];
  out[globalIndex()] = sum;
}
__global__ void relaxTile(float* out, const float* in, int n) {
  __shared__ float tile[18][34];
  const int x = threadIdx.x + 1, y = threadIdx.y + 1, i = (blockIdx.y * 16 + y) * n + blockIdx.x * 32 + x;
  tile[y][x] = in[i];
  if (x == 1) tile[y][0] = in[i - 1], tile[y][33] = in[i + 32];
  if (y == 1) tile[0][x] = in[i - n], tile[17][x] = in[i + 16 * n];
  __syncthreads();
  out[i] = 0.25f * (tile[y][x - 1] + tile[y][x + 1] + tile[y - 1][x] + tile[y + 1][x]);
}

__global__ void reverseBits(float* out, const float* in, int bits) {
  out[globalIndex()] = in[__brev(globalIndex()) >> (32 - bits)];
}
__global__ void gatherTwice(float* out, const float* table, const unsigned* index, unsigned mask) {
  out[globalIndex()] = table[index[index[globalIndex()] & mask] & mask];
}
__global__ void averageCorners(float* out, const float* nodes, const uint4* corners, unsigned count) {
  const uint4 own = corners[globalIndex()];
  out[globalIndex()] = nodes[own.x % count] + nodes[own.y % count] + nodes[own.z % count] + nodes[own.w % count];
}
__global__ void interpolate(float* out, const float* table, const float* in, int size) {
  const float place = (in[globalIndex()] - 0.5f) * (size - 1);
  const int below = place;
  out[globalIndex()] = table[below] + (place - below) * (table[below + 1] - table[below]);
}
__global__ void rotate(float* out, const float* in, int n) {
  const int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  const int fromX = 0.8f * x - 0.6f * y + n / 2, fromY = 0.6f * x + 0.8f * y - n / 4;
  out[y * n + x] = fromX >= 0 && fromY >= 0 && fromX < n && fromY < n ? in[fromY * n + fromX] : 0;
}

__global__ void pairEnergy(double* out, const double* x, const double* y, int n) {
  double energy = 0;
  for (int j = 0; j < n; ++j) {
    const double dx = x[j] - x[globalIndex()], dy = y[j] - y[globalIndex()], inverse = 1 / (dx * dx + dy * dy + 0.1);
    const double sixth = inverse * inverse * inverse;
    energy += sixth * (sixth - 1);
  }
  out[globalIndex()] = energy;
}
__global__ void lorenz(double* out, int steps) {
  double x = 1 + globalIndex() * 1e-6, y = 1, z = 1;
  for (int k = 0; k < steps; ++k) {
    const double dx = 10 * (y - x), dy = x * (28 - z) - y, dz = x * y - 2.667 * z;
    x += 1e-3 * dx, y += 1e-3 * dy, z += 1e-3 * dz;
  }
  out[globalIndex()] = x + y + z;
}
__global__ void gaussians(double* out, const double* in, int n) {
  double sum = 0;
  for (int j = 0; j < n; ++j) sum += exp(-(in[globalIndex()] - in[j]) * (in[globalIndex()] - in[j]));
  out[globalIndex()] = sum;
}
__global__ void dotOfDoubles(double* out, const double* x, const double* y, int n) {
  double sum = 0;
  for (int i = globalIndex(); i < n; i += gridDim.x * blockDim.x) sum += x[i] * y[i];
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0U, sum, step);
  if (threadIdx.x % 32 == 0) out[globalIndex() / 32] = sum;
}
__global__ void normalise(double* out, const double* x, const double* y) {
  const unsigned i = globalIndex();
  out[i] = x[i] / sqrt(x[i] * x[i] + y[i] * y[i]);
}

__global__ void countLetters(unsigned* bins, const unsigned char* text, int n) {
  for (int i = globalIndex(); i < n; i += gridDim.x * blockDim.x) atomicAdd(&bins[text[i] % 26 / 4], 1);
}
__global__ void deposit(float* cells, const float* places, int count) {
  const float place = (places[globalIndex()] - 0.5f) * count;
  const int cell = place;
  atomicAdd(&cells[cell], cell + 1 - place);
  atomicAdd(&cells[cell + 1], place - cell);
}
__global__ void sumClusters(float* sums, unsigned* sizes, const float* in, const unsigned* labels) {
  const unsigned cluster = labels[globalIndex()] % 20;
  atomicAdd(&sums[cluster], in[globalIndex()]);
  atomicAdd(&sizes[cluster], 1);
}
__global__ void findRange(unsigned* range, const unsigned* in) {
  atomicMin(&range[0], in[globalIndex()]);
  atomicMax(&range[1], in[globalIndex()]);
}
__global__ void countBytes(unsigned* bins, const unsigned char* in, int n) {
  __shared__ unsigned own[256];
  own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = globalIndex(); i < n; i += gridDim.x * blockDim.x) atomicAdd(&own[in[i]], 1);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

__global__ void scaleInPlace(float* values, int n) {
  for (int i = globalIndex(); i < n; i += gridDim.x * blockDim.x) values[i] = values[i] * 0.999f + 0.001f;
}
__global__ void smoothRows(float* out, const float* in, int n) {
  float level = 0;
  for (int k = 0; k < n; ++k) out[globalIndex() * n + k] = level = 0.9f * level + 0.1f * in[globalIndex() * n + k];
}
__global__ void scanInOneBlock(float* out, const float* in, int n) {
  __shared__ float sums[512];
  float carried = 0;
  for (int i = threadIdx.x; i < n; i += 512) {
    sums[threadIdx.x] = in[i];
    for (int step = 1; step < 512; step *= 2) {
      __syncthreads();
      const float before = threadIdx.x >= step ? sums[threadIdx.x - step] : 0;
      __syncthreads();
      sums[threadIdx.x] += before;
    }
    __syncthreads();
    out[i] = carried + sums[threadIdx.x];
    carried += sums[511];
    __syncthreads();
  }
}
__global__ void newton(float* out, int steps) {
  float root = 1;
  for (int k = 0; k < steps; ++k) root = 0.5f * (root + (threadIdx.x + k + 2) / root);
  out[globalIndex()] = root;
}
__global__ void rank(int* out, const float* in, int n) {
  int smaller = 0;
  for (int j = 0; j < n; ++j) smaller += in[j] < in[globalIndex()];
  out[globalIndex()] = smaller;
}

int main(int argc, char** argv) {
  readArguments(argc, argv);
  float *a = randomReals<float>(8 * kMi), *b = randomReals<float>(8 * kMi), *c = filled<float>(8 * kMi);
  double *x = randomReals<double>(4 * kMi), *y = randomReals<double>(4 * kMi), *z = filled<double>(4 * kMi);
  unsigned *words = randomWords(4 * kMi), *bins = filled<unsigned>(256);
  const unsigned char* bytes = (unsigned char*)words;

  measure("stencil-wave", [&] { wave<<<dim3(80, 320), dim3(32, 8)>>>(c, a, b, 2560); });
  measure("stencil-life", [&] { life<<<dim3(128, 128), dim3(16, 16)>>>((unsigned char*)c, bytes, 2048); });
  measure("stencil-27", [&] { twentySevenPoint<<<dim3(2, 32, 128), dim3(64, 4)>>>(c, a, 130); });
  measure("stencil-columns", [&] { filterColumns<<<2 * kMi / 256, 256>>>(c, a, b, 2048, 17); });
  measure("stencil-tile", [&] { relaxTile<<<dim3(64, 128), dim3(32, 16)>>>(c, a, 2050); });
  measure("gather-bits-reversed", [&] { reverseBits<<<4 * kMi / 256, 256>>>(c, a, 22); });
  measure("gather-twice", [&] { gatherTwice<<<kMi / 128, 128>>>(c, a, words, 4 * kMi - 1); });
  measure("gather-corners", [&] { averageCorners<<<kMi / 256, 256>>>(c, a, (uint4*)words, 100000); });
  measure("gather-interpolated", [&] { interpolate<<<4 * kMi / 256, 256>>>(c, b, a, 10000); });
  measure("gather-rotated", [&] { rotate<<<dim3(128, 128), dim3(16, 16)>>>(c, a, 2048); });
  measure("double-pairs", [&] { pairEnergy<<<264, 128>>>(z, x, y, 512); });
  measure("double-lorenz", [&] { lorenz<<<1024, 128>>>(z, 400); });
  measure("double-gaussians", [&] { gaussians<<<512, 256>>>(z, x, 64); });
  measure("double-dot", [&] { dotOfDoubles<<<528, 256>>>(z, x, y, 4 * kMi); });
  measure("double-normalise", [&] { normalise<<<kMi / 256, 256>>>(z, x, y); });
  measure("atomic-letters", [&] { countLetters<<<256, 256>>>(bins, bytes, kMi / 2); });
  measure("atomic-deposit", [&] { deposit<<<2048, 256>>>(c, a, 2000); });
  measure("atomic-clusters", [&] { sumClusters<<<1024, 256>>>(c, bins, a, words); });
  measure("atomic-range", [&] { findRange<<<4096, 256>>>(bins, words); });
  measure("atomic-bytes", [&] { countBytes<<<1056, 256>>>(bins, bytes, 8 * kMi); });
  measure("few-in-place", [&] { scaleInPlace<<<2, 128>>>(c, 131072); });
  measure("few-rows", [&] { smoothRows<<<2, 64>>>(c, a, 1000); });
  measure("few-scan", [&] { scanInOneBlock<<<1, 512>>>(c, a, 32768); });
  measure("few-newton", [&] { newton<<<1, 32>>>(c, 2000); });
  measure("few-rank", [&] { rank<<<16, 256>>>((int*)c, a, 4096); });
}
