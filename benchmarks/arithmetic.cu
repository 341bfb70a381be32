// Kernels whose time goes into tensor cores, math functions, halves and shuffles. Usage: arithmetic SIZE [KERNEL].
// A product is SIZE x SIZE x SIZE / 2, and any other kernel has SIZE x SIZE threads. SIZE is a multiple of 128.
// Prints each kernel's CPU seconds, without compilation, and a digest of its results' bits. Run it with
// `--host-clock real`. The kernel `wmma` needs `--compiler nvcc`.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <string>
#include <vector>

constexpr int kBlock = 128, kTile = 64, kDepth = 32, kPadding = 8;

template <int Rows, int Columns>
__device__ void copyTile(half (*tile)[Columns + kPadding], const half* from, int stride) {
  for (int i = threadIdx.x * 8; i < Rows * Columns; i += kBlock * 8) {
    const int row = i / Columns, column = i % Columns;
    *reinterpret_cast<uint4*>(&tile[row][column]) = *reinterpret_cast<const uint4*>(from + row * stride + column);
  }
}

__device__ unsigned sharedAddress(const half* place) { return static_cast<unsigned>(__cvta_generic_to_shared(place)); }

// Each of four warps computes a quarter of the block's tile.
__global__ void mmaProduct(const half* a, const half* b, float* c, int n) {
  __shared__ __align__(16) half left[kTile][kDepth + kPadding], right[kDepth][kTile + kPadding];
  const int lane = threadIdx.x % 32, top = threadIdx.x / 64 * 32, side = threadIdx.x / 32 % 2 * 32;
  float sums[2][4][4] = {};
  for (int base = 0; base < n / 2; base += kDepth) {
    copyTile<kTile, kDepth>(left, a + blockIdx.y * kTile * (n / 2) + base, n / 2);
    copyTile<kDepth, kTile>(right, b + base * n + blockIdx.x * kTile, n);
    __syncthreads();
    for (int k = 0; k < kDepth; k += 16) {
      unsigned x[2][4], y[4][2];
#pragma unroll
      for (int i = 0; i < 2; ++i) {
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(x[i][0]), "=r"(x[i][1]), "=r"(x[i][2]), "=r"(x[i][3])
                     : "r"(sharedAddress(&left[top + 16 * i + lane % 16][k + lane / 16 * 8])));
      }
#pragma unroll
      for (int j = 0; j < 4; ++j) {
        asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];"
                     : "=r"(y[j][0]), "=r"(y[j][1])
                     : "r"(sharedAddress(&right[k + lane % 16][side + 8 * j])));
      }
#pragma unroll
      for (int tile = 0; tile < 8; ++tile) {
        const unsigned *p = x[tile / 4], *q = y[tile % 4];
        float* d = sums[tile / 4][tile % 4];
        asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
            "{%0, %1, %2, %3};"
            : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
            : "r"(p[0]), "r"(p[1]), "r"(p[2]), "r"(p[3]), "r"(q[0]), "r"(q[1]));
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < 32; ++i) {
    const int row = blockIdx.y * kTile + top + i / 16 * 16 + i / 2 % 2 * 8 + lane / 4;
    c[row * n + blockIdx.x * kTile + side + i / 4 % 4 * 8 + lane % 4 * 2 + i % 2] = sums[i / 16][i / 4 % 4][i % 4];
  }
}

#if __has_include(<mma.h>)
#include <mma.h>

// Each warp computes 16 x 16 results, straight from global memory.
__global__ void wmmaProduct(const half* a, const half* b, float* c, int n) {
  using namespace nvcuda::wmma;
  const int row = blockIdx.y * 16, column = blockIdx.x * kTile + threadIdx.x / 32 * 16;
  fragment<matrix_a, 16, 16, 16, half, row_major> x;
  fragment<matrix_b, 16, 16, 16, half, row_major> y;
  fragment<accumulator, 16, 16, 16, float> sums;
  fill_fragment(sums, 0.0F);
  for (int k = 0; k < n / 2; k += 16) {
    load_matrix_sync(x, a + row * (n / 2) + k, n / 2);
    load_matrix_sync(y, b + k * n + column, n);
    mma_sync(sums, x, y, sums);
  }
  store_matrix_sync(c + row * n + column, sums, n, mem_row_major);
}
#endif

// The other kernels apply one of these to each of their inputs, which lie between 1/2 and 3/2.

__device__ float optionPrice(float x) {
  const auto normal = [](float d) { return 0.5F + 0.5F * erff(d * 0.70710678F); };
  const float spread = 0.3F * sqrtf(x), d = (logf(x) + 0.065F * x) / spread;
  return x * normal(d) - expf(-0.02F * x) * normal(d - spread);
}

__device__ float softmax(float x) {
  float most = x;
  for (int step = 16; step > 0; step /= 2) most = fmaxf(most, __shfl_xor_sync(~0U, most, step));
  const float weight = __expf(x - most);
  float sum = weight;
  for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(~0U, sum, step);
  return weight / sum;
}

__device__ float gelu(float x) { return 0.5F * x * (1 + tanhf(0.79788456F * (x + 0.044715F * x * x * x))); }
__device__ float waves(float x) { return sinf(9 * x) * cosf(7 * x) + __sinf(x) * powf(x, 2.2F); }
__device__ float entropy(float x) { return static_cast<float>(log(1 + exp(static_cast<double>(x)))); }

__device__ float gravity(float x) {
  float pull = 0;
  for (int body = 0; body < 16; ++body) {
    const float distance = x - 0.1F * body, inverse = rsqrtf(distance * distance + 0.01F);
    pull += distance * inverse * inverse * inverse;
  }
  return pull;
}

template <typename Pair>
__device__ float pairs(float x) {
  const Pair factor(x * 0.6F, x * 0.4F);
  Pair sum = factor;
  for (int i = 0; i < 8; ++i) sum = __hfma2(sum, factor, factor);
  return __low2float(sum) + __high2float(sum);
}

template <typename Integer>
__device__ float digits(float x) {
  const auto base = static_cast<Integer>(x * 8);
  Integer rest = static_cast<Integer>(x * 1e9F) << (sizeof rest - 4) * 7, sum = 0;
  for (int i = 0; i < 8; ++i, rest /= base) sum += rest % base;
  return static_cast<float>(sum);
}

template <float (*function)(float)>
__global__ void apply(const half* a, const half* /*b*/, float* c, int /*n*/) {
  const int i = blockIdx.x * kBlock + threadIdx.x;
  c[i] = function(__half2float(a[i]));
}

int main(int argc, char** argv) {
  const int n = argc > 1 ? std::atoi(argv[1]) : 0, count = n * n;
  if (n <= 0 || n % kBlock != 0) return std::fputs("usage: arithmetic SIZE [KERNEL]\n", stderr), 2;
  std::vector<half> inputs(count);
  for (unsigned i = 0; i < inputs.size(); ++i) inputs[i] = 0.5F + (i * 2654435761U >> 22) / 1024.0F;
  half* a = nullptr;
  float* c = nullptr;
  cudaMalloc(&a, count * sizeof(half));
  cudaMalloc(&c, count * sizeof(float));
  cudaMemcpy(a, inputs.data(), count * sizeof(half), cudaMemcpyHostToDevice);

  const auto measure = [&](const char* name, void (*kernel)(const half*, const half*, float*, int), dim3 grid) {
    if (argc > 2 && std::string(argv[2]) != name) return;
    kernel<<<1, kBlock>>>(a, a + count / 2, c, n);
    cudaDeviceSynchronize();
    const std::clock_t start = std::clock();
    kernel<<<grid, kBlock>>>(a, a + count / 2, c, n);
    cudaDeviceSynchronize();
    const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    std::vector<unsigned> results(count);
    cudaMemcpy(results.data(), c, count * sizeof(float), cudaMemcpyDeviceToHost);
    unsigned digest = 0;
    for (const unsigned bits : results) digest = digest * 31 + bits;
    std::printf("%-10s %.4f %08x\n", name, seconds, digest);
  };
  measure("mma", mmaProduct, dim3(n / kTile, n / kTile));
#if __has_include(<mma.h>)
  measure("wmma", wmmaProduct, dim3(n / kTile, n / 16));
#endif
  const dim3 grid(count / kBlock);
  measure("options", apply<optionPrice>, grid);
  measure("softmax", apply<softmax>, grid);
  measure("gelu", apply<gelu>, grid);
  measure("waves", apply<waves>, grid);
  measure("entropy", apply<entropy>, grid);
  measure("gravity", apply<gravity>, grid);
  measure("half2", apply<pairs<half2>>, grid);
  measure("bfloat162", apply<pairs<__nv_bfloat162>>, grid);
  measure("digits32", apply<digits<unsigned>>, grid);
  measure("digits64", apply<digits<unsigned long long>>, grid);
  cudaFree(a);
  cudaFree(c);
}
