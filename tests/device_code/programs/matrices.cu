// WMMA in each shape, type and layout, against plain loops. The values are small whole numbers, so all sums are exact.
#include <mma.h>

#include <cstdio>
#include <type_traits>

using namespace nvcuda::wmma;

constexpr int kStride = 48, kSize = 32 * kStride;

template <int M, int N, int K, class Factor, class Stored, class Sum, class LayoutA, class LayoutB>
__global__ void multiply(const Stored* a, const Stored* b, Sum* sums, layout_t layout) {
  __shared__ __align__(32) Stored tile[kSize];
  for (int i = threadIdx.x; i < kSize; i += 32) tile[i] = b[i];
  __syncwarp();
  fragment<matrix_a, M, N, K, Factor, LayoutA> left;
  fragment<matrix_b, M, N, K, Factor, LayoutB> right;
  fragment<accumulator, M, N, K, Sum> product, old;
  load_matrix_sync(left, a, kStride);
  load_matrix_sync(right, tile, kStride);
  load_matrix_sync(old, sums, kStride, layout);
  fill_fragment(product, 1.0f);
  mma_sync(product, left, right, product);
  for (int i = 0; i < product.num_elements; ++i) product.x[i] = Sum(double(product.x[i]) + double(old.x[i]));
  store_matrix_sync(sums, product, kStride, layout);
}

int at(bool byRows, int row, int column) { return byRows ? row * kStride + column : column * kStride + row; }

template <int M, int N, int K, class Factor, class Sum, class LayoutA, class LayoutB, class Stored = Factor>
bool agrees(layout_t layout) {
  Stored *a, *b;
  Sum* sums;
  cudaMallocManaged(&a, kSize * sizeof *a);
  cudaMallocManaged(&b, kSize * sizeof *b);
  cudaMallocManaged(&sums, kSize * sizeof *sums);
  for (int i = 0; i < kSize; ++i) a[i] = Stored(float(i % 7)), b[i] = Stored(float(i % 5)), sums[i] = Sum(float(i % 11));
  multiply<M, N, K, Factor, Stored, Sum, LayoutA, LayoutB><<<1, 32>>>(a, b, sums, layout);
  bool same = cudaDeviceSynchronize() == cudaSuccess;
  for (int i = 0; i < M * N; ++i) {
    const int row = i / N, column = i % N, place = at(layout == mem_row_major, row, column);
    float sum = 1 + place % 11;
    for (int k = 0; k < K; ++k) {
      sum += float(a[at(std::is_same<LayoutA, row_major>(), row, k)]) *
             float(b[at(std::is_same<LayoutB, row_major>(), k, column)]);
    }
    same = same && float(sums[place]) == sum;
  }
  cudaFree(a), cudaFree(b), cudaFree(sums);
  return same;
}

int main() {
  const bool results[] = {agrees<16, 16, 16, half, float, row_major, col_major>(mem_row_major),
                          agrees<32, 8, 16, half, half, col_major, row_major>(mem_col_major),
                          agrees<8, 32, 16, half, float, row_major, row_major>(mem_col_major),
                          agrees<32, 8, 16, __nv_bfloat16, float, col_major, col_major>(mem_row_major),
                          agrees<16, 16, 16, signed char, int, row_major, col_major>(mem_row_major),
                          agrees<8, 32, 16, unsigned char, int, col_major, row_major>(mem_row_major),
                          agrees<16, 16, 8, precision::tf32, float, row_major, row_major, float>(mem_row_major),
                          agrees<8, 8, 4, double, double, row_major, col_major>(mem_col_major)};
  for (const bool& same : results) {
    if (!same) return printf("product %d differs\n", int(&same - results));
  }
  puts("passed");
}
