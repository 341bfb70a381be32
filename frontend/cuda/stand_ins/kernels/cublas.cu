// Plain kernels that stand in for cuBLAS. Matrices are stored by columns.

#include <initializer_list>

#include "cublas_matrices.h"

namespace cublas_stand_in {

/// With a beta of zero the old value may be anything, and is not read.
template <typename Stored, typename T>
__device__ void update(Stored& stored, T alpha, T sum, T beta) {
  stored = Stored(isZero(beta) ? alpha * sum : alpha * sum + beta * T(stored));
}

// ---- Vectors.

template <typename T>
__global__ void axpy(int n, Scalar<T> alpha, const T* x, int incx, T* y, int incy) {
  const long long i = threadNumber();
  if (i >= n || isZero(valueOf(alpha))) return;
  y[place(i, n, incy)] = valueOf(alpha) * x[place(i, n, incx)] + y[place(i, n, incy)];
}

template <typename T, typename Factor>
__global__ void scal(int n, Scalar<Factor> alpha, T* x, int incx) {
  const long long i = threadNumber();
  if (i < n) x[i * incx] = valueOf(alpha) * x[i * incx];
}

template <typename T>
__global__ void copy(int n, const T* x, int incx, T* y, int incy) {
  const long long i = threadNumber();
  if (i < n) y[place(i, n, incy)] = x[place(i, n, incx)];
}

template <typename T>
__global__ void swap(int n, T* x, int incx, T* y, int incy) {
  const long long i = threadNumber();
  if (i >= n) return;
  const T kept = x[place(i, n, incx)];
  x[place(i, n, incx)] = y[place(i, n, incy)];
  y[place(i, n, incy)] = kept;
}

// ---- Reductions, in double precision and in an order that never varies.

__device__ inline Partial nothing(Reduction how) {
  if (how == Reduction::Largest) return {-1, 1};
  return how == Reduction::Smallest ? Partial{INFINITY, 1} : Partial{0, 0};
}

__device__ inline Partial combined(Reduction how, Partial a, Partial b) {
  if (how == Reduction::Largest || how == Reduction::Smallest) {
    if (a.first == b.first) return a.second < b.second ? a : b;
    return (a.first > b.first) == (how == Reduction::Largest) ? a : b;
  }
  if (how != Reduction::Norm) return {a.first + b.first, a.second + b.second};
  // Squares are taken of ratios, which cannot overflow.
  const Partial larger = a.first > b.first ? a : b, smaller = a.first > b.first ? b : a;
  const double ratio = smaller.first == larger.first ? 1 : smaller.first / larger.first;
  return {larger.first, larger.second + smaller.second * ratio * ratio};
}

/// Only thread 0 gets the whole.
__device__ inline Partial overBlock(Reduction how, Partial own) {
  __shared__ Partial parts[kThreads];
  for (unsigned half = kThreads / 2; half > 0; half /= 2) {
    if (threadIdx.x >= half && threadIdx.x < 2 * half) parts[threadIdx.x] = own;
    __syncthreads();
    if (threadIdx.x < half) own = combined(how, own, parts[threadIdx.x + half]);
  }
  return own;
}

template <typename T>
__global__ void reduce(Reduction how, int n, const T* x, int incx, const T* y, int incy, Partial* partials) {
  Partial own = nothing(how);
  for (long long i = threadNumber(); i < n; i += gridDim.x * kThreads) {
    double2 z = widened(x[place(i, n, incx)]);
    if (how == Reduction::ConjugatedDot) z = conjugate(z);
    if (how == Reduction::Dot || how == Reduction::ConjugatedDot) {
      z = z * widened(y[place(i, n, incy)]);
      own = combined(how, own, {z.x, z.y});
    } else if (how == Reduction::Norm) {
      own = combined(how, combined(how, own, {fabs(z.x), 1}), {fabs(z.y), 1});
    } else if (const double size = fabs(z.x) + fabs(z.y); how == Reduction::AbsoluteSum || !isnan(size)) {
      own = combined(how, own, {size, i + 1.0});
    }
  }
  own = overBlock(how, own);
  if (threadIdx.x == 0) partials[blockIdx.x] = own;
}

__global__ void finish(Reduction how, unsigned count, const Partial* partials, ResultType type, void* result) {
  Partial all = overBlock(how, threadIdx.x < count ? partials[threadIdx.x] : nothing(how));
  if (threadIdx.x != 0) return;
  if (how == Reduction::Norm) all.first *= sqrt(all.second);
  if (count == 0) all = {0, 0};
  if (type == ResultType::Float) *(float*)result = (float)all.first;
  if (type == ResultType::Double) *(double*)result = all.first;
  if (type == ResultType::Complex) *(float2*)result = {(float)all.first, (float)all.second};
  if (type == ResultType::DoubleComplex) *(double2*)result = {all.first, all.second};
  if (type == ResultType::Index) *(int*)result = (int)all.second;
}

// ---- Matrices.

template <typename T>
__global__ void gemv(int rows, int columns, Scalar<T> alpha, const T* A, Layout a, const T* x, int incx, Scalar<T> beta,
                     T* y, int incy) {
  const long long row = threadNumber();
  if (row >= rows) return;
  T sum{};
  const int terms = isZero(valueOf(alpha)) ? 0 : columns;
  for (int i = 0; i < terms; ++i) sum = sum + element<T>(A, a, row, i) * x[place(i, columns, incx)];
  update(y[place(row, rows, incy)], valueOf(alpha), sum, valueOf(beta));
}

template <typename T>
__global__ void ger(int m, int n, Scalar<T> alpha, const T* x, int incx, const T* y, int incy, bool conjugated, T* A,
                    int lda) {
  const long long row = threadNumber() % m, column = threadNumber() / m;
  if (column >= n || isZero(valueOf(alpha))) return;
  const T factor = y[place(column, n, incy)];
  A[row + column * lda] =
      A[row + column * lda] + valueOf(alpha) * x[place(row, m, incx)] * (conjugated ? conjugate(factor) : factor);
}

template <typename T>
__global__ void geam(int m, int n, Scalar<T> alpha, const T* A, Layout a, Scalar<T> beta, const T* B, Layout b, T* C,
                     int ldc) {
  const long long row = threadNumber() % m, column = threadNumber() / m;
  if (column >= n) return;
  T sum{};
  if (!isZero(valueOf(alpha))) sum = valueOf(alpha) * element<T>(A, a, row, column);
  if (!isZero(valueOf(beta))) sum = sum + valueOf(beta) * element<T>(B, b, row, column);
  C[row + column * ldc] = sum;
}

/// `T` is what it computes in, and `Factor` the type of alpha and beta.
template <typename In, typename Out, typename T, typename Factor>
__global__ void gemm(int m, int n, int k, Scalar<Factor> alpha, const In* A, Layout a, const In* B, Layout b,
                     Scalar<Factor> beta, Out* C, Layout c) {
  multiplyPatch<T>(m, n, k, alpha, A, a, B, b, [&](int batch, long long row, long long column, T scale, T sum) {
    update(matrixOf(C, c, batch)[row + column * c.leading], scale, sum, T(valueOf(beta)));
  });
}

template <typename In, typename Out, typename T, typename Factor>
__global__ void gemmOfLists(int m, int n, int k, Scalar<Factor> alpha, const In* A, Layout a, const In* B, Layout b,
                            Scalar<Factor> beta, Out* C, Layout c) {
  multiplyPatch<T, true>(m, n, k, alpha, A, a, B, b, [&](int batch, long long row, long long column, T scale, T sum) {
    update(matrixOf<true>(C, c, batch)[row + column * c.leading], scale, sum, T(valueOf(beta)));
  });
}

// Taking a kernel's address is the shortest way to have it compiled.
template <typename In, typename Out, typename T, typename Factor = T>
void instantiateProducts(const void** kernels) {
  kernels[0] = (void*)gemm<In, Out, T, Factor>;
  kernels[1] = (void*)gemmOfLists<In, Out, T, Factor>;
}

template <typename T, typename Real>
void instantiate(const void** kernels) {
  for (const void* kernel : {(void*)axpy<T>, (void*)scal<T, T>, (void*)scal<T, Real>, (void*)copy<T>, (void*)swap<T>,
                             (void*)reduce<T>, (void*)gemv<T>, (void*)ger<T>, (void*)geam<T>})
    *kernels++ = kernel;
  instantiateProducts<T, T, T>(kernels);
}

template <typename Narrow>
void instantiateNarrow(const void** kernels) {
  instantiateProducts<Narrow, Narrow, float>(kernels);
  instantiateProducts<Narrow, float, float>(kernels);
}

void instantiateAll(const void** kernels) {
  instantiate<float, float>(kernels);
  instantiate<double, double>(kernels);
  instantiate<float2, float>(kernels);
  instantiate<double2, double>(kernels);
  instantiateNarrow<__half>(kernels);
  instantiateNarrow<__nv_bfloat16>(kernels);
  instantiateProducts<__half, __half, float, __half>(kernels);
  instantiateProducts<signed char, int, int>(kernels);
  instantiateProducts<signed char, float, float>(kernels);
  instantiateProducts<char2, float2, float2>(kernels);
}

}  // namespace cublas_stand_in
