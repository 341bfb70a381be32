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

template <typename T>
__device__ T* matrixOf(T* first, Layout layout, int batch) {
  return layout.isList ? ((T* const*)first)[batch] : first + batch * layout.stride;
}

template <typename T, typename Stored>
__device__ T element(const Stored* matrix, Layout layout, long long row, long long column) {
  const T value =
      converted<T>(matrix[layout.transposed ? column + row * layout.leading : row + column * layout.leading]);
  return layout.conjugated ? conjugate(value) : value;
}

/// Multiplies this thread's patch of A and B in `T`, and gives `store` each place, with alpha and the sum. The grid's x
/// counts through the whole batch.
template <typename T, typename In, typename Factor, typename Store>
__device__ void multiplyPatch(int m, int n, int k, Scalar<Factor> alpha, const In* A, Layout a, const In* B, Layout b,
                              Store store) {
  const unsigned down = (m - 1) / (warpSize * kPatch) + 1, across = (n - 1) / (kGemmWarps * kPatch) + 1;
  const int batch = blockIdx.x / down / across;
  const long long top = blockIdx.x % down * warpSize * kPatch + threadIdx.x;
  const long long left = (blockIdx.x / down % across * kGemmWarps + threadIdx.y) * kPatch;
  if (top >= m || left >= n) return;

  T sums[kPatch][kPatch] = {};
  // cuBLAS leaves A and B unread only if it sees on the host that alpha is zero.
  const int terms = alpha.onDevice == nullptr && isZero(T(alpha.value)) ? 0 : k;
  const T scale = terms == 0 ? T{} : T(valueOf(alpha));
  if (terms > 0) A = matrixOf(A, a, batch), B = matrixOf(B, b, batch);
#pragma unroll 1
  for (int i = 0; i < terms; ++i) {
    // Past the edge it reads the last row or column again, and later drops those sums.
    T column[kPatch], row[kPatch];
#pragma unroll
    for (int at = 0; at < kPatch; ++at) {
      column[at] = element<T>(A, a, min(top + at * warpSize, m - 1LL), i);
      row[at] = element<T>(B, b, i, min(left + at, n - 1LL));
    }
#pragma unroll
    for (int at = 0; at < kPatch * kPatch; ++at)
      sums[at / kPatch][at % kPatch] = sums[at / kPatch][at % kPatch] + column[at / kPatch] * row[at % kPatch];
  }
#pragma unroll 1
  for (int at = 0; at < kPatch * kPatch; ++at) {
    const long long y = top + at / kPatch * warpSize, x = left + at % kPatch;
    if (y < m && x < n) store(batch, y, x, scale, sums[at / kPatch][at % kPatch]);
  }
}

}  // namespace cublas_stand_in
