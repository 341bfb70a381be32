// Plain kernels that stand in for cuSPARSE. A vector is a dense matrix of one column.

#include "cublas_matrices.h"
#include "cusparse_arguments.h"

namespace cusparse_stand_in {

using cublas_stand_in::conjugate;
using cublas_stand_in::isZero;
using cublas_stand_in::Scalar;
using cublas_stand_in::threadNumber;
using cublas_stand_in::valueOf;
using cublas_stand_in::operator*;
using cublas_stand_in::operator+;

__device__ inline long long indexAt(Indices indices, long long i) {
  return (indices.isWide ? ((const long long*)indices.values)[i] : ((const int*)indices.values)[i]) - indices.base;
}

/// How many of the first `count` indices, which are sorted, are below `limit`.
__device__ inline long long countBelow(Indices indices, long long count, long long limit) {
  long long low = 0;
  while (low < count) {
    const long long middle = (low + count) / 2;
    indexAt(indices, middle) < limit ? low = middle + 1 : count = middle;
  }
  return low;
}

struct Position {
  long long row, column;
};

__device__ inline Position positionOf(const Sparse& A, long long entry) {
  const long long major = A.isCompressed ? countBelow(A.majors, A.lines, entry + 1) - 1 : indexAt(A.majors, entry);
  const long long minor = indexAt(A.minors, entry);
  return A.transposed ? Position{minor, major} : Position{major, minor};
}

template <typename T>
__device__ T& placeIn(const Dense& matrix, long long row, long long column) {
  return ((T*)matrix.values)[row * matrix.rowStep + column * matrix.columnStep];
}

template <typename T>
__device__ T term(const Sparse& A, long long entry, const Dense& B, long long row, long long column) {
  const T a = ((const T*)A.values)[entry], b = placeIn<T>(B, row, column);
  return (A.conjugated ? conjugate(a) : a) * (B.conjugated ? conjugate(b) : b);
}

/// With a beta of zero the old value may be anything, and is not read.
template <typename T>
__device__ T scaled(const T& old, T beta) {
  return isZero(beta) ? T{} : beta * old;
}

template <typename T>
__device__ void accumulate(T& sum, T value) {
  atomicAdd(&sum, value);
}
__device__ inline void accumulate(double2& sum, double2 value) { atomicAdd(&sum.x, value.x), atomicAdd(&sum.y, value.y); }

/// For compressed rows, with a thread for each element of C.
template <typename T>
__global__ void multiplyRows(long long count, long long width, Scalar<T> alpha, Sparse A, Dense B, Scalar<T> beta,
                             Dense C) {
  const long long i = threadNumber(), row = i / width, column = i % width;
  if (i >= count) return;
  T sum{};
  for (long long entry = indexAt(A.majors, row), end = indexAt(A.majors, row + 1); entry < end; ++entry)
    sum = sum + term<T>(A, entry, B, indexAt(A.minors, entry), column);
  placeIn<T>(C, row, column) = valueOf(alpha) * sum + scaled(placeIn<T>(C, row, column), valueOf(beta));
}

template <typename T>
__global__ void scale(long long count, long long width, Scalar<T> beta, Dense C) {
  const long long i = threadNumber();
  if (i < count) placeIn<T>(C, i / width, i % width) = scaled(placeIn<T>(C, i / width, i % width), valueOf(beta));
}

/// For any other layout, with a thread for each entry of A and column of C.
template <typename T>
__global__ void addTerms(long long count, long long width, Scalar<T> alpha, Sparse A, Dense B, Dense C) {
  const long long i = threadNumber(), entry = i / width, column = i % width;
  if (i >= count) return;
  const Position at = positionOf(A, entry);
  accumulate(placeIn<T>(C, at.row, column), valueOf(alpha) * term<T>(A, entry, B, at.column, column));
}

template <typename T>
__global__ void spread(long long count, Sparse A, Dense C) {
  const long long entry = threadNumber();
  if (entry >= count) return;
  const Position at = positionOf(A, entry);
  placeIn<T>(C, at.row, at.column) = ((const T*)A.values)[entry];
}

/// Turns sorted rows into offsets, or with a `shift` of 1 offsets into rows.
__global__ void invertIndices(long long count, Indices from, long long size, int shift, int* to) {
  const long long i = threadNumber();
  if (i < count) to[i] = countBelow(from, size, i + shift) - shift + from.base;
}

#define KERNELS(T)                                                                                         \
  template __global__ void multiplyRows(long long, long long, Scalar<T>, Sparse, Dense, Scalar<T>, Dense); \
  template __global__ void scale(long long, long long, Scalar<T>, Dense);                                  \
  template __global__ void addTerms(long long, long long, Scalar<T>, Sparse, Dense, Dense);                \
  template __global__ void spread<T>(long long, Sparse, Dense);
KERNELS(float)
KERNELS(double)
KERNELS(float2)
KERNELS(double2)

}  // namespace cusparse_stand_in
