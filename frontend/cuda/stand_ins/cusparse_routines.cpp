// Checks the arguments of each of cuSPARSE's routines, and launches its kernels from kernels/cusparse.cu.

#include <cstring>

#include "frontend/cuda/stand_ins/cublas_checks.hpp"
#include "frontend/cuda/stand_ins/cusparse_objects.hpp"

namespace warpscope::cuda::sparse {
namespace {

using blas::named;
using cublas_stand_in::Scalar;

template <typename... Arguments>
void launchOver(int64_t count, const SparseContext& context, const std::string& kernel, Arguments... arguments) {
  blas::launchEach(sparseKernels(), count, context.stream, kernel, count, arguments...);
}

/// Calls `work` with a zero of that type.
template <typename Work>
void withElement(cudaDataType type, Work work) {
  switch (type) {
    case CUDA_R_32F: return work(0.0F);
    case CUDA_R_64F: return work(0.0);
    case CUDA_C_32F: return work(float2{});
    case CUDA_C_64F: return work(double2{});
    default: sparseKernels().refuse("for this type");
  }
}

template <typename T>
Scalar<T> factorAt(const SparseContext& context, const void* pointer, const char* name) {
  if (context.pointerMode == CUSPARSE_POINTER_MODE_DEVICE && pointer != nullptr)
    return {{}, static_cast<const T*>(pointer)};
  blas::requireOnHost(pointer, name, "cuSPARSE", "CUSPARSE_POINTER_MODE_DEVICE with cusparseSetPointerMode");
  // A program's `std::complex` is less aligned than `T`.
  Scalar<T> factor{};
  std::memcpy(&factor.value, pointer, sizeof(T));
  return factor;
}

void transpose(cusparse_stand_in::Sparse& data) { data.transposed = !data.transposed; }
void transpose(cusparse_stand_in::Dense& data) { std::swap(data.rowStep, data.columnStep); }

template <typename Matrix>
Matrix applied(cusparseOperation_t operation, Matrix matrix) {
  require(static_cast<unsigned>(operation) <= CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE, "there is no such operation");
  if (operation == CUSPARSE_OPERATION_NON_TRANSPOSE) return matrix;
  std::swap(matrix.rows, matrix.columns);
  transpose(matrix.data);
  matrix.data.conjugated = operation == CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE;
  return matrix;
}

/// C = alpha A B + beta C
class SparseProduct {
 public:
  SparseProduct(cusparseHandle_t handle, const SparseMatrix& A, const DenseMatrix& B, const DenseMatrix& C,
                cudaDataType type)
      : context_(objectFor(handle)), A_(A), B_(B), C_(C) {
    if (A.columns != B.rows || A.rows != C.rows || B.columns != C.columns) {
      fail(cudaErrorInvalidValue, "after the operations, {}x{} times {}x{} does not give {}x{}", A.rows, A.columns,
           B.rows, B.columns, C.rows, C.columns);
    }
    // cuSPARSE mixes types only where A's is narrower than the one that it computes in.
    if (A.type != type) sparseKernels().refuse("in mixed precision");
    if (B.type != type || C.type != type) fail(cudaErrorNotSupported, "the types of the operands do not go together");
  }

  void run(const void* alphaAt, const void* betaAt) const {
    withElement(C_.type, [&]<typename T>(T /*zero*/) {
      const Scalar<T> alpha = factorAt<T>(context_, alphaAt, "alpha"), beta = factorAt<T>(context_, betaAt, "beta");
      const int64_t width = C_.columns, count = C_.rows * width;
      if (A_.data.isCompressed && !A_.data.transposed && A_.data.entries > 0) {
        return launchOver(count, context_, named<T>("multiplyRows"), width, alpha, A_.data, B_.data, beta, C_.data);
      }
      launchOver(count, context_, named<T>("scale"), width, beta, C_.data);
      launchOver(A_.data.entries * width, context_, named<T>("addTerms"), width, alpha, A_.data, B_.data, C_.data);
    });
  }

 private:
  const SparseContext& context_;
  SparseMatrix A_;
  DenseMatrix B_, C_;
};

void requireAlike(const SparseMatrix& from, const DenseMatrix& to) {
  require(from.rows == to.rows && from.columns == to.columns && from.type == to.type,
          "the two matrices differ in their size or type");
}

void invertIndices(cusparseHandle_t handle, const int* from, int size, int shift, int* to, int count,
                   cusparseIndexBase_t base) {
  launchOver(count, objectFor(handle), "invertIndices", indicesOf(from, CUSPARSE_INDEX_32I, base), int64_t{size}, shift,
             to);
}

}  // namespace

extern "C" {

// The stand-in needs no buffer of the program's, and has nothing to prepare.
#define PRODUCT(Name, product, ...)                                              \
  cusparseStatus_t cusparse##Name##_bufferSize(__VA_ARGS__, size_t* bytes) {     \
    return serveSparse([&] {                                                     \
      require(alpha != nullptr && beta != nullptr, "`alpha` or `beta` is null"); \
      product;                                                                   \
      out(bytes) = 0;                                                            \
    });                                                                          \
  }                                                                              \
  cusparseStatus_t cusparse##Name##_preprocess(__VA_ARGS__, void*) {             \
    return serveSparse([&] {                                                     \
      require(alpha != nullptr && beta != nullptr, "`alpha` or `beta` is null"); \
      product;                                                                   \
    });                                                                          \
  }                                                                              \
  cusparseStatus_t cusparse##Name(__VA_ARGS__, void*) {                          \
    return serveSparse([&] { (product).run(alpha, beta); });                     \
  }
PRODUCT(SpMV, SparseProduct(handle, applied(opA, objectFor(A)), objectFor(x), objectFor(y), type),
        WARPSCOPE_SPMV_PARAMETERS)
PRODUCT(SpMM, SparseProduct(handle, applied(opA, objectFor(A)), applied(opB, objectFor(B)), objectFor(C), type),
        WARPSCOPE_SPMM_PARAMETERS)
#undef PRODUCT

cusparseStatus_t cusparseSparseToDense_bufferSize(cusparseHandle_t /*handle*/, cusparseConstSpMatDescr_t from,
                                                  cusparseDnMatDescr_t to, cusparseSparseToDenseAlg_t /*algorithm*/,
                                                  size_t* bytes) {
  return serveSparse([&] {
    requireAlike(objectFor(from), objectFor(to));
    out(bytes) = 0;
  });
}

cusparseStatus_t cusparseSparseToDense(cusparseHandle_t handle, cusparseConstSpMatDescr_t from, cusparseDnMatDescr_t to,
                                       cusparseSparseToDenseAlg_t /*algorithm*/, void* /*buffer*/) {
  return serveSparse([&] {
    const SparseMatrix& A = objectFor(from);
    const DenseMatrix& C = objectFor(to);
    requireAlike(A, C);
    withElement(C.type, [&]<typename T>(T /*zero*/) {
      launchOver(C.rows * C.columns, objectFor(handle), named<T>("scale"), C.columns, Scalar<T>{}, C.data);
      launchOver(A.data.entries, objectFor(handle), named<T>("spread"), A.data, C.data);
    });
  });
}

cusparseStatus_t cusparseXcoo2csr(cusparseHandle_t handle, const int* rowIndices, int nonzeros, int rows, int* offsets,
                                  cusparseIndexBase_t base) {
  return serveSparse([&] {
    blas::requireSizes({nonzeros, rows});
    invertIndices(handle, rowIndices, nonzeros, 0, offsets, rows + 1, base);
  });
}

cusparseStatus_t cusparseXcsr2coo(cusparseHandle_t handle, const int* offsets, int nonzeros, int rows, int* rowIndices,
                                  cusparseIndexBase_t base) {
  return serveSparse([&] {
    blas::requireSizes({nonzeros, rows});
    invertIndices(handle, offsets, rows, 1, rowIndices, nonzeros, base);
  });
}

}  // extern "C"
}  // namespace warpscope::cuda::sparse
