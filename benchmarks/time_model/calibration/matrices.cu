// Dense linear algebra, and work on each row of a matrix.
#include "../measure.cuh"

template <typename T>
__global__ void product(T* c, const T* a, const T* b, int n) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  T sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}
__global__ void productInMemory(float* c, const float* a, const float* b, int n) {
  const int column = blockIdx.x * 16 + threadIdx.x, row = blockIdx.y * 16 + threadIdx.y;
  for (int k = 0; k < n; ++k) c[row * n + column] += a[row * n + k] * b[k * n + column];
}
__global__ void productByRows(float* c, const float* a, const float* b, int n) {
  for (int column = 0; column < n; ++column) {
    float sum = 0;
    for (int k = 0; k < n; ++k) sum += a[globalIndex() * n + k] * b[k * n + column];
    c[globalIndex() * n + column] = sum;
  }
}
template <typename T, int Side, int Each>
__global__ void productOfTiles(T* c, const T* a, const T* b, int n) {
  __shared__ T left[Side][Side], right[Side][Side];
  const int x = threadIdx.x, y = threadIdx.y * Each, row = blockIdx.y * Side + y, column = blockIdx.x * Side + x;
  T sums[Each] = {};
  for (int tile = 0; tile < n; tile += Side) {
    for (int j = 0; j < Each; ++j) {
      left[y + j][x] = a[(row + j) * n + tile + x];
      right[y + j][x] = b[(tile + y + j) * n + column];
    }
    __syncthreads();
    for (int k = 0; k < Side; ++k) {
      for (int j = 0; j < Each; ++j) sums[j] += left[y + j][k] * right[k][x];
    }
    __syncthreads();
  }
  for (int j = 0; j < Each; ++j) c[(row + j) * n + column] = sums[j];
}
template <typename T>
__global__ void timesVector(T* y, const T* a, const T* x, int n, int rowStep, int columnStep) {
  T sum = 0;
  for (int k = 0; k < n; ++k) sum += a[globalIndex() * rowStep + k * columnStep] * x[k];
  y[globalIndex()] = sum;
}
__global__ void timesVectorByWarps(float* y, const float* a, const float* x, int n) {
  const int row = globalIndex() / 32;
  float sum = 0;
  for (int k = threadIdx.x % 32; k < n; k += 32) sum += a[row * n + k] * x[k];
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0U, sum, step);
  if (threadIdx.x % 32 == 0) y[row] = sum;
}
template <typename T>
__global__ void transpose(T* out, const T* in, int n, bool readsRows) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  out[readsRows ? x * n + y : y * n + x] = in[readsRows ? y * n + x : x * n + y];
}
__global__ void softmax(float* out, const float* in, int n) {
  const int start = globalIndex() / 32 * n, lane = threadIdx.x % 32;
  float sum = 0;
  for (int k = lane; k < n; k += 32) sum += expf(in[start + k]);
  for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(~0U, sum, step);
  for (int k = lane; k < n; k += 32) out[start + k] = expf(in[start + k]) / sum;
}
__global__ void nearestCentre(int* out, const float* points, const float* centres, int count, int dimensions) {
  float least = 1e30f;
  int best = 0;
  for (int centre = 0; centre < count; ++centre) {
    float distance = 0;
    for (int k = 0; k < dimensions; ++k) {
      const float difference = points[globalIndex() * dimensions + k] - centres[centre * dimensions + k];
      distance += difference * difference;
    }
    if (distance < least) least = distance, best = centre;
  }
  out[globalIndex()] = best;
}

int main(int argc, char** argv) {
  readArguments(argc, argv);
  float *a = randomReals<float>(16 * kMi), *b = randomReals<float>(kMi), *c = filled<float>(16 * kMi);
  double *x = randomReals<double>(4 * kMi), *y = randomReals<double>(kMi), *z = (double*)c;
  const dim3 square(16, 16);
  for (const int n : {128, 384}) {
    measure(named("product", n), [&] { product<<<dim3(n / 16, n / 16), square>>>(c, a, b, n); });
    measure(named("product-double", n), [&] { product<<<dim3(n / 16, n / 16), square>>>(z, x, y, n); });
  }
  measure("product-in-memory", [&] { productInMemory<<<dim3(16, 16), square>>>(c, a, b, 256); });
  measure("product-by-rows", [&] { productByRows<<<2, 64>>>(c, a, b, 128); });
  measure("tiles-32", [&] { productOfTiles<float, 32, 1><<<dim3(16, 16), dim3(32, 32)>>>(c, a, b, 512); });
  measure("tiles-32-by-8", [&] { productOfTiles<float, 32, 8><<<dim3(16, 16), dim3(32, 4)>>>(c, a, b, 512); });
  measure("tiles-double", [&] { productOfTiles<double, 16, 1><<<dim3(24, 24), square>>>(z, x, y, 384); });
  for (const int n : {512, 2048}) {
    measure(named("times-vector-rows", n), [&] { timesVector<<<n / 128, 128>>>(c, a, b, n, n, 1); });
    measure(named("times-vector-columns", n), [&] { timesVector<<<n / 128, 128>>>(c, a, b, n, 1, n); });
  }
  measure("times-vector-double", [&] { timesVector<<<8, 256>>>(z, x, y, 2048, 1, 2048); });
  measure("times-vector-by-warps", [&] { timesVectorByWarps<<<512, 256>>>(c, a, b, 4096); });
  measure("transpose-writing", [&] { transpose<<<dim3(128, 128), square>>>(c, a, 2048, true); });
  measure("transpose-reading", [&] { transpose<<<dim3(64, 256), dim3(32, 8)>>>(c, a, 2048, false); });
  measure("transpose-double", [&] { transpose<<<dim3(32, 32), dim3(32, 32)>>>(z, x, 1024, true); });
  measure("softmax", [&] { softmax<<<512, 256>>>(c, a, 1024); });
  measure("nearest-centre", [&] { nearestCentre<<<512, 256>>>((int*)c, a, b, 16, 8); });
}
