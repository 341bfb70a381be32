// Checks the arguments of each BLAS routine, and launches its kernel from kernels/cublas.cu.

#include <algorithm>
#include <cstring>

#include "frontend/cuda/stand_ins/cublas_products.hpp"

namespace warpscope::cuda::blas {
namespace {

using namespace cublas_stand_in;

template <typename T>
constexpr ResultType kResultType = std::is_same_v<T, float>     ? ResultType::Float
                                   : std::is_same_v<T, double>  ? ResultType::Double
                                   : std::is_same_v<T, float2>  ? ResultType::Complex
                                   : std::is_same_v<T, double2> ? ResultType::DoubleComplex
                                                                : ResultType::Index;

template <typename... Arguments>
void launchOver(int64_t items, const BlasContext& context, const std::string& kernel, Arguments... arguments) {
  launchEach(blasKernels(), items, context.stream, kernel, arguments...);
}

template <typename T>
void axpy(BlasContext& context, int n, const T* alpha, const T* x, int incx, T* y, int incy) {
  if (n <= 0) return;
  launchOver(n, context, named<T>("axpy"), n, scalarAt(context, alpha, "alpha"), x, incx, y, incy);
}

template <typename T, typename Factor>
void scal(BlasContext& context, int n, const Factor* alpha, T* x, int incx) {
  if (n <= 0 || incx <= 0) return;
  launchOver(n, context, fmt::format("scal<{}, {}>", kNameOf<T>, kNameOf<Factor>), n, scalarAt(context, alpha, "alpha"),
             x, incx);
}

template <typename T>
void copy(BlasContext& context, int n, const T* x, int incx, T* y, int incy) {
  launchOver(n, context, named<T>("copy"), n, x, incx, y, incy);
}

template <typename T>
void swap(BlasContext& context, int n, T* x, int incx, T* y, int incy) {
  launchOver(n, context, named<T>("swap"), n, x, incx, y, incy);
}

template <typename T, typename Result>
void reduce(BlasContext& context, Reduction how, int n, const T* x, int incx, const T* y, int incy, Result* result) {
  constexpr int kItemsPerThread = 16;
  const bool toHost = context.pointerMode == CUBLAS_POINTER_MODE_HOST;
  if (toHost) requireOnHost(result, "result");
  const bool isEmpty = n <= 0 || (y == nullptr && incx <= 0);
  const uint32_t blocks = isEmpty ? 0 : std::min(blocksFor(n, kItemsPerThread * kThreads), kMostPartials);
  const DeviceAddress partials = context.workspace.address(), staged = partials + kMostPartials * sizeof(Partial);
  launchOver(blocks * kThreads, context, named<T>("reduce"), how, n, x, incx, y, incy, partials);
  launchOver(kThreads, context, "finish", how, blocks, partials, kResultType<Result>,
             toHost ? staged : addressOf(result));
  if (!toHost) return;
  synchronize(*streamFor(context.stream));
  std::memcpy(result, session().memory().find(staged)->bytesAt(staged), sizeof *result);
}

template <bool conjugated, typename T>
void dot(BlasContext& context, int n, const T* x, int incx, const T* y, int incy, T* result) {
  reduce(context, conjugated ? Reduction::ConjugatedDot : Reduction::Dot, n, x, incx, y, incy, result);
}

#define OF_ONE_VECTOR(name, how)                                                 \
  template <typename T, typename Result>                                         \
  void name(BlasContext& context, int n, const T* x, int incx, Result* result) { \
    reduce<T>(context, Reduction::how, n, x, incx, nullptr, 0, result);          \
  }
OF_ONE_VECTOR(asum, AbsoluteSum)
OF_ONE_VECTOR(nrm2, Norm)
OF_ONE_VECTOR(amax, Largest)
OF_ONE_VECTOR(amin, Smallest)
#undef OF_ONE_VECTOR

template <typename T>
void gemv(BlasContext& context, cublasOperation_t trans, int m, int n, const T* alpha, const T* A, int lda, const T* x,
          int incx, const T* beta, T* y, int incy) {
  requireSizes({m, n});
  if (m == 0 || n == 0) return;
  require(incy != 0, "`incy` is zero");
  const int rows = trans == CUBLAS_OP_N ? m : n, columns = trans == CUBLAS_OP_N ? n : m;
  launchOver(rows, context, named<T>("gemv"), rows, columns, scalarAt(context, alpha, "alpha"), A,
             layoutOf("lda", lda, trans, rows, columns), x, incx, scalarAt(context, beta, "beta"), y, incy);
}

template <bool conjugated, typename T>
void ger(BlasContext& context, int m, int n, const T* alpha, const T* x, int incx, const T* y, int incy, T* A,
         int lda) {
  requireSizes({m, n});
  require(incx != 0 && incy != 0, "an increment is zero");
  const Layout a = layoutOf("lda", lda, CUBLAS_OP_N, m, n);
  if (m == 0 || n == 0) return;
  launchOver(int64_t{m} * n, context, named<T>("ger"), m, n, scalarAt(context, alpha, "alpha"), x, incx, y, incy,
             conjugated, A, a.leading);
}

template <typename T>
void geam(BlasContext& context, cublasOperation_t transa, cublasOperation_t transb, int m, int n, const T* alpha,
          const T* A, int lda, const T* beta, const T* B, int ldb, T* C, int ldc) {
  requireSizes({m, n});
  const Layout a = layoutOf("lda", lda, transa, m, n), b = layoutOf("ldb", ldb, transb, m, n),
               c = layoutOf("ldc", ldc, CUBLAS_OP_N, m, n);
  if (m == 0 || n == 0) return;
  const auto isLaidOutAsC = [&](const Layout& layout) { return !layout.transposed && layout.leading == ldc; };
  require((A != C || isLaidOutAsC(a)) && (B != C || isLaidOutAsC(b)),
          "C is also an operand, which is transposed or has another leading dimension");
  launchOver(int64_t{m} * n, context, named<T>("geam"), m, n, scalarAt(context, alpha, "alpha"), A, a,
             scalarAt(context, beta, "beta"), B, b, C, c.leading);
}

template <typename T>
void gemmStrided(BlasContext& context, cublasOperation_t transa, cublasOperation_t transb, int m, int n, int k,
                 const T* alpha, const T* A, int lda, long long strideA, const T* B, int ldb, long long strideB,
                 const T* beta, T* C, int ldc, long long strideC, int batches) {
  const Operand a{A, kNameOf<T>, lda, transa, strideA}, b{B, kNameOf<T>, ldb, transb, strideB};
  multiply(context, {m, n, k, batches, a, b, {C, kNameOf<T>, ldc, CUBLAS_OP_N, strideC}}, alpha, beta);
}

template <typename T>
void gemm(BlasContext& context, cublasOperation_t transa, cublasOperation_t transb, int m, int n, int k, const T* alpha,
          const T* A, int lda, const T* B, int ldb, const T* beta, T* C, int ldc) {
  gemmStrided(context, transa, transb, m, n, k, alpha, A, lda, 0, B, ldb, 0, beta, C, ldc, 0, 1);
}

template <typename T>
void gemmBatched(BlasContext& context, cublasOperation_t transa, cublasOperation_t transb, int m, int n, int k,
                 const T* alpha, const T* const* A, int lda, const T* const* B, int ldb, const T* beta, T* const* C,
                 int ldc, int batches) {
  const Operand a{A, kNameOf<T>, lda, transa, 0, true}, b{B, kNameOf<T>, ldb, transb, 0, true};
  multiply(context, {m, n, k, batches, a, b, {C, kNameOf<T>, ldc, CUBLAS_OP_N, 0, true}}, alpha, beta);
}

}  // namespace

extern "C" {

#define WITH_CONTEXT(handle, ...) (blasContext(handle), __VA_ARGS__)
#define WARPSCOPE_PLAIN(name, implementation, parameters, arguments)  \
  cublasStatus_t name parameters {                                    \
    return serveBlas([&] { implementation WITH_CONTEXT arguments; }); \
  }
#define WARPSCOPE_V2 WARPSCOPE_PLAIN
#include <warpscope_host/cublas_routines.inc>
#undef WITH_CONTEXT

}  // extern "C"
}  // namespace warpscope::cuda::blas
