// Stencils and filters.
#include "../measure.cuh"

__constant__ float weights[81];

__global__ void threePoint(float* out, const float* in, int n) {
  const int i = globalIndex();
  if (i > 0 && i < n - 1) out[i] = 0.25f * in[i - 1] + 0.5f * in[i] + 0.25f * in[i + 1];
}
__global__ void window(float* out, const float* in, int radius) {
  float sum = 0;
  for (int k = 0; k <= 2 * radius; ++k) sum += in[globalIndex() + k];
  out[globalIndex()] = sum;
}
__global__ void sharedWindow(float* out, const float* in) {
  __shared__ float cells[256 + 14];
  cells[threadIdx.x] = in[globalIndex()];
  if (threadIdx.x < 14) cells[256 + threadIdx.x] = in[globalIndex() + 256];
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 15; ++k) sum += cells[threadIdx.x + k];
  out[globalIndex()] = sum;
}
template <typename T>
__global__ void ninePoint(T* out, const T* in, int n, int xStep, int yStep) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x == 0 || y == 0 || x == n - 1 || y == n - 1) return;
  T sum = 0;
  for (int dy = -1; dy <= 1; ++dy) {
    for (int dx = -1; dx <= 1; ++dx) sum += in[(y + dy) * yStep + (x + dx) * xStep];
  }
  out[y * yStep + x * xStep] = sum * T(0.11);
}
template <typename T>
__global__ void cube(T* out, const T* in, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  const int z = blockIdx.z * blockDim.z + threadIdx.z, i = (z * n + y) * n + x;
  if (min(x, min(y, z)) == 0 || max(x, max(y, z)) == n - 1) return;
  out[i] = in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n] - 6 * in[i];
}
__global__ void convolve(float* out, const float* in, int n, int width) {
  const int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  float sum = 0;
  for (int j = 0; j < width; ++j) {
    for (int i = 0; i < width; ++i) {
      const int column = x + i - width / 2, row = y + j - width / 2;
      if (column >= 0 && column < n && row >= 0 && row < n) sum += weights[j * width + i] * in[row * n + column];
    }
  }
  out[y * n + x] = sum;
}
__global__ void convolveTile(float* out, const float* in, int n) {
  __shared__ float tile[20][20];
  for (int i = threadIdx.y * 16 + threadIdx.x; i < 400; i += 256) {
    tile[i / 20][i % 20] = in[(blockIdx.y * 16 + i / 20) * n + blockIdx.x * 16 + i % 20];
  }
  __syncthreads();
  float sum = 0;
  for (int j = 0; j < 5; ++j) {
    for (int i = 0; i < 5; ++i) sum += weights[j * 5 + i] * tile[threadIdx.y + j][threadIdx.x + i];
  }
  out[(blockIdx.y * 16 + threadIdx.y) * n + blockIdx.x * 16 + threadIdx.x] = sum;
}
__global__ void toGrey(unsigned char* out, const unsigned char* in) {
  const unsigned i = globalIndex();
  out[i] = 0.21f * in[3 * i] + 0.71f * in[3 * i + 1] + 0.07f * in[3 * i + 2];
}
__global__ void edges(unsigned char* out, const unsigned char* in, int n) {
  const int i = (blockIdx.y * 16 + threadIdx.y + 1) * n + blockIdx.x * 16 + threadIdx.x + 1;
  const int across = in[i - n + 1] + 2 * in[i + 1] + in[i + n + 1] - in[i - n - 1] - 2 * in[i - 1] - in[i + n - 1];
  const int down = in[i + n - 1] + 2 * in[i + n] + in[i + n + 1] - in[i - n - 1] - 2 * in[i - n] - in[i - n + 1];
  out[i] = min(255, abs(across) + abs(down));
}
__global__ void wrapAround(float* out, const float* in, int n) {
  const int x = globalIndex() % n, y = globalIndex() / n;
  out[y * n + x] =
      in[y * n + (x + 1) % n] + in[y * n + (x + n - 1) % n] + in[(y + 1) % n * n + x] + in[(y + n - 1) % n * n + x];
}
__global__ void downColumns(float* out, const float* in, int n) {
  for (int y = 1, i = n + globalIndex(); y < n - 1; ++y, i += n) out[i] = in[i - n] + in[i] + in[i + n];
}

int main(int argc, char** argv) {
  readArguments(argc, argv);
  float *in = randomReals<float>(17 * kMi), *out = filled<float>(17 * kMi);
  double *wideIn = randomReals<double>(5 * kMi), *wideOut = (double*)out;
  unsigned char *bytesIn = (unsigned char*)in, *bytesOut = (unsigned char*)out;
  const dim3 square(16, 16), flat(32, 8);
  for (const int mi : {2, 16}) {
    measure(named("three-point-mi", mi), [&] { threePoint<<<mi * kMi / 256, 256>>>(out, in, mi * kMi); });
  }
  for (const int radius : {3, 16}) {
    measure(named("window", radius), [&] { window<<<2 * kMi / 256, 256>>>(out, in, radius); });
  }
  measure("window-shared", [&] { sharedWindow<<<4 * kMi / 256, 256>>>(out, in); });
  measure("nine-point", [&] { ninePoint<<<dim3(128, 128), square>>>(out, in, 2048, 1, 2048); });
  measure("nine-point-8x8", [&] { ninePoint<<<dim3(128, 128), dim3(8, 8)>>>(out, in, 1024, 1, 1024); });
  measure("nine-point-32x32", [&] { ninePoint<<<dim3(64, 64), dim3(32, 32)>>>(out, in, 2048, 1, 2048); });
  measure("nine-point-swapped", [&] { ninePoint<<<dim3(32, 128), flat>>>(out, in, 1024, 1024, 1); });
  measure("nine-point-double", [&] { ninePoint<<<dim3(64, 256), flat>>>(wideOut, wideIn, 2048, 1, 2048); });
  measure("cube", [&] { cube<<<dim3(6, 48, 96), dim3(32, 4, 2)>>>(out, in, 192); });
  measure("cube-8x8x8", [&] { cube<<<dim3(16, 16, 16), dim3(8, 8, 8)>>>(out, in, 128); });
  measure("cube-double", [&] { cube<<<dim3(5, 40, 80), dim3(32, 4, 2)>>>(wideOut, wideIn, 160); });
  for (const int width : {3, 7}) {
    measure(named("convolve", width), [&] { convolve<<<dim3(64, 64), square>>>(out, in, 1024, width); });
  }
  measure("convolve-tile", [&] { convolveTile<<<dim3(128, 128), square>>>(out, in, 2048); });
  measure("to-grey", [&] { toGrey<<<8 * kMi / 256, 256>>>(bytesOut, bytesIn); });
  measure("edges", [&] { edges<<<dim3(128, 128), square>>>(bytesOut, bytesIn, 2050); });
  measure("wrap-around", [&] { wrapAround<<<1536 * 1536 / 256, 256>>>(out, in, 1536); });
  measure("down-columns", [&] { downColumns<<<16, 128>>>(out, in, 2048); });
}
