// What the kernels that stand in for cuBLAS and cuBLASLt share.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "cublas_arguments.h"

namespace cublas_stand_in {

// ---- Arithmetic that reads alike for real and complex numbers.

template <typename T>
__device__ T conjugate(T x) {
  return x;
}
template <typename T>
__device__ bool isZero(T x) {
  return x == 0;
}
__device__ inline double2 widened(double x) { return {x, 0}; }

#define COMPLEX_ARITHMETIC(Complex, Real)                                                                              \
  __device__ inline Complex operator+(Complex a, Complex b) { return {a.x + b.x, a.y + b.y}; }                         \
  __device__ inline Complex operator*(Real a, Complex b) { return {a * b.x, a * b.y}; }                                \
  __device__ inline Complex operator*(Complex a, Complex b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; } \
  __device__ inline Complex conjugate(Complex z) { return {z.x, -z.y}; }                                               \
  __device__ inline bool isZero(Complex z) { return z.x == 0 && z.y == 0; }                                            \
  __device__ inline double2 widened(Complex z) { return {z.x, z.y}; }
COMPLEX_ARITHMETIC(float2, float)
COMPLEX_ARITHMETIC(double2, double)

template <typename T, typename Stored>
__device__ T converted(Stored value) {
  return T(value);
}
template <>
__device__ inline float2 converted(char2 z) {
  return {float(z.x), float(z.y)};
}

template <typename T>
__device__ T valueOf(Scalar<T> scalar) {
  return scalar.onDevice != nullptr ? *scalar.onDevice : scalar.value;
}

// ---- Indexing.

__device__ inline long long threadNumber() { return blockIdx.x * (long long)kThreads + threadIdx.x; }

/// A negative increment runs through the vector from its far end.
__device__ inline long long place(long long i, int n, int increment) {
  return (increment < 0 ? i + 1 - n : i) * increment;
}

/// Lists have kernels of their own. Where a pointer may come from memory, the race check has to watch every access.
template <bool InList = false, typename T>
__device__ T* matrixOf(T* first, Layout layout, int batch) {
  return InList ? ((T* const*)first)[batch] : first + batch * layout.stride;
}

template <typename T, typename Stored>
__device__ T element(const Stored* matrix, Layout layout, long long row, long long column) {
  const T value =
      converted<T>(matrix[layout.transposed ? column + row * layout.leading : row + column * layout.leading]);
  return layout.conjugated ? conjugate(value) : value;
}

// ---- Products. A block has a tile of `warpSize * kPatch` rows and `kGemmWarps * kPatch` columns.

/// One product of a batch, and the corner of this block's tile in it.
template <typename In>
struct Factors {
  int m, n, terms;
  const In *A, *B;
  Layout a, b;
  long long top, left;

  // Past the edge they read the last row or column again, and those sums are later dropped.
  template <typename T>
  __device__ T ofA(long long row, int i) const {
    return element<T>(A, a, min(row, m - 1LL), i);
  }
  template <typename T>
  __device__ T ofB(int i, long long column) const {
    return element<T>(B, b, i, min(column, n - 1LL));
  }
};

/// Each thread adds up a patch, term by term.
template <typename T, typename In, typename Store>
__device__ void multiplyTile(const Factors<In>& factors, Store store) {
  const long long top = factors.top + threadIdx.x, left = factors.left + threadIdx.y * kPatch;
  if (top >= factors.m || left >= factors.n) return;
  T sums[kPatch][kPatch] = {};
#pragma unroll 1
  for (int i = 0; i < factors.terms; ++i) {
    T column[kPatch], row[kPatch];
#pragma unroll
    for (int at = 0; at < kPatch; ++at) {
      column[at] = factors.template ofA<T>(top + at * warpSize, i);
      row[at] = factors.template ofB<T>(i, left + at);
    }
#pragma unroll
    for (int at = 0; at < kPatch * kPatch; ++at)
      sums[at / kPatch][at % kPatch] = sums[at / kPatch][at % kPatch] + column[at / kPatch] * row[at % kPatch];
  }
#pragma unroll 1
  for (int at = 0; at < kPatch * kPatch; ++at)
    store(top + at / kPatch * warpSize, left + at % kPatch, sums[at / kPatch][at % kPatch]);
}

#define ADD_SIXTEEN_TERMS(Narrow, type)                                                                           \
  __device__ inline void addSixteenTerms(Narrow, float(&sums)[4], const unsigned(&a)[4], const unsigned(&b)[2]) { \
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32." type "." type                                           \
                 ".f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"                                     \
                 : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])                                     \
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));                             \
  }
ADD_SIXTEEN_TERMS(__half, "f16")
ADD_SIXTEEN_TERMS(__nv_bfloat16, "bf16")

/// Tensor cores add sixteen terms at once and cut off the sum. Kernels that use them are commonly held to cuBLAS's
/// result within less than a rounding step, so this adds as they do. Each warp has 2 x 2 of `mma`'s tiles.
template <typename In, typename Store>
__device__ void multiplyTileOnTensorCores(const Factors<In>& factors, Store store) {
  const long long top = factors.top + threadIdx.y * warpSize;
  if (top >= factors.m) return;
  const int group = threadIdx.x / 4, pair = threadIdx.x % 4 * 2;
  const auto packed = [&](int i, auto elementAt) {
    const auto bitsAt = [&](int at) -> unsigned {
      return at < factors.terms ? __builtin_bit_cast(unsigned short, elementAt(at)) : 0;
    };
    return bitsAt(i) | bitsAt(i + 1) << 16;
  };
  float sums[4][4] = {};
#pragma unroll 1
  for (int first = pair; first - pair < factors.terms; first += 16) {
    unsigned a[2][4], b[2][2];
#pragma unroll
    for (int at = 0; at < 8; ++at) {
      a[at / 4][at % 4] = packed(first + at / 2 % 2 * 8, [&](int i) {
        return factors.template ofA<In>(top + at / 4 * 16 + at % 2 * 8 + group, i);
      });
    }
#pragma unroll
    for (int at = 0; at < 4; ++at) {
      b[at / 2][at % 2] = packed(first + at % 2 * 8,
                                 [&](int i) { return factors.template ofB<In>(i, factors.left + at / 2 * 8 + group); });
    }
#pragma unroll
    for (int tile = 0; tile < 4; ++tile) addSixteenTerms(In(), sums[tile], a[tile / 2], b[tile % 2]);
  }
#pragma unroll 1
  for (int at = 0; at < 16; ++at)
    store(top + at / 8 * 16 + at / 2 % 2 * 8 + group, factors.left + at / 4 % 2 * 8 + pair + at % 2,
          sums[at / 4][at % 4]);
}

/// Multiplies this block's tile of A and B in `T`, and gives `store` each place, with alpha and the sum. The grid's x
/// counts through the whole batch.
template <typename T, bool InLists = false, typename In, typename Factor, typename Store>
__device__ void multiplyPatch(int m, int n, int k, Scalar<Factor> alpha, const In* A, Layout a, const In* B, Layout b,
                              Store store) {
  constexpr int kRows = 32 * kPatch, kColumns = kGemmWarps * kPatch;
  const unsigned down = (m - 1) / kRows + 1, across = (n - 1) / kColumns + 1;
  const int batch = blockIdx.x / down / across;
  // cuBLAS leaves A and B unread only if it sees on the host that alpha is zero.
  const int terms = alpha.onDevice == nullptr && isZero(T(alpha.value)) ? 0 : k;
  const T scale = terms == 0 ? T{} : T(valueOf(alpha));
  if (terms > 0) A = matrixOf<InLists>(A, a, batch), B = matrixOf<InLists>(B, b, batch);
  const Factors<In> factors{
      m, n, terms, A, B, a, b, blockIdx.x % down * (long long)kRows, blockIdx.x / down % across * (long long)kColumns};
  const auto storeIfInside = [&](long long row, long long column, T sum) {
    if (row < m && column < n) store(batch, row, column, scale, sum);
  };
  if constexpr (__is_same(In, __half) || __is_same(In, __nv_bfloat16)) {
    multiplyTileOnTensorCores(factors, storeIfInside);
  } else {
    multiplyTile<T>(factors, storeIfInside);
  }
}

}  // namespace cublas_stand_in
