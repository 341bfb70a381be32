// The products of cuBLASLt: D = epilogue(alpha A B + beta C). What is refused is what cuBLASLt 13 refuses on an H100.

#include <algorithm>
#include <climits>

#include "frontend/cuda/stand_ins/cublas_lt_objects.hpp"
#include "frontend/cuda/stand_ins/cublas_products.hpp"
#include "frontend/cuda/stand_ins/kernels/cublasLt_arguments.h"

namespace warpscope::cuda::blas {
namespace {

using cublas_stand_in::Activation;

/// Types that go together: that of A and B, that of C and D, and that of alpha and beta.
struct LtTypes {
  cudaDataType in, out, scale;
  const char *inName, *outName;
};

constexpr LtTypes kLtTypes[] = {{CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, "float", "float"},
                                {CUDA_R_16F, CUDA_R_16F, CUDA_R_32F, "__half", "__half"},
                                {CUDA_R_16F, CUDA_R_16F, CUDA_R_16F, "__half", "__half"},
                                {CUDA_R_16F, CUDA_R_32F, CUDA_R_32F, "__half", "float"},
                                {CUDA_R_16BF, CUDA_R_16BF, CUDA_R_32F, "__nv_bfloat16", "__nv_bfloat16"},
                                {CUDA_R_16BF, CUDA_R_32F, CUDA_R_32F, "__nv_bfloat16", "float"},
                                {CUDA_R_64F, CUDA_R_64F, CUDA_R_64F, "double", "double"}};

/// A matrix as the product sees it, after its operation.
struct LtMatrix {
  int rows, columns;
  Layout layout;
};

LtMatrix ltMatrix(const char* name, const LtLayout& stored, int operation = CUBLAS_OP_N) {
  require(static_cast<unsigned>(operation) <= CUBLAS_OP_C, "an operation is not CUBLAS_OP_N, _T or _C");
  if (stored.order != CUBLASLT_ORDER_COL && stored.order != CUBLASLT_ORDER_ROW) ltKernels().refuse("for tiled orders");
  if (std::max({stored.rows, stored.columns, static_cast<uint64_t>(stored.leading)}) > INT_MAX)
    fail(cudaErrorNotSupported, "a size of {} is negative, or has more than 31 bits", name);
  const bool byRows = stored.order == CUBLASLT_ORDER_ROW, transposed = operation != CUBLAS_OP_N;
  const auto rows = static_cast<int>(stored.rows), columns = static_cast<int>(stored.columns);
  if (const int line = byRows ? columns : rows; stored.leading < line) {
    fail(cudaErrorInvalidValue, "the leading dimension of {} is {}, and it has {} {}", name, stored.leading, line,
         byRows ? "columns" : "rows");
  }
  return {transposed ? columns : rows,
          transposed ? rows : columns,
          {.leading = static_cast<int>(stored.leading), .transposed = byRows != transposed, .stride = stored.stride}};
}

class LtProduct {
 public:
  /// Fails unless the descriptors go together.
  LtProduct(const LtDescription& how, const LtLayout& a, const LtLayout& b, const LtLayout& c, const LtLayout& d)
      : how_(how),
        a_(ltMatrix("A", a, how.operationA)),
        b_(ltMatrix("B", b, how.operationB)),
        c_(ltMatrix("C", c)),
        d_(ltMatrix("D", d)),
        batches_(d.batches) {
    if (a_.columns != b_.rows || a_.rows != d_.rows || b_.columns != d_.columns || c_.rows != d_.rows ||
        c_.columns != d_.columns) {
      fail(cudaErrorInvalidValue, "after their operations, A is {} by {}, B {} by {}, C {} by {} and D {} by {}",
           a_.rows, a_.columns, b_.rows, b_.columns, c_.rows, c_.columns, d_.rows, d_.columns);
    }
    require(batches_ >= 0 && a.batches == batches_ && b.batches == batches_ && c.batches == batches_,
            "the four matrices must have the same batch count");
    types_ = std::ranges::find_if(kLtTypes, [&](const LtTypes& types) {
      return a.type == types.in && b.type == types.in && c.type == types.out && d.type == types.out &&
             std::cmp_equal(how.scaleType, +types.scale);
    });
    if (types_ == std::end(kLtTypes)) ltKernels().refuse("for these types");
    checkEpilogue();
  }

  void run(const void* alpha, const void* A, const void* B, const void* beta, const void* C, void* D,
           cudaStream_t stream) const {
    checkPointers();
    if (d_.rows == 0 || d_.columns == 0 || batches_ == 0) return;
    const auto multiplyBy = [&]<typename Factor>(Factor, const char* computed) {
      const auto scalar = [&](const void* pointer, const char* name) {
        return scalarIn(how_.pointerMode == CUBLASLT_POINTER_MODE_DEVICE, static_cast<const Factor*>(pointer), name,
                        "cuBLASLt", "CUBLASLT_MATMUL_DESC_POINTER_MODE to CUBLASLT_POINTER_MODE_DEVICE");
      };
      ltKernels().launch(
          fmt::format("matmul<{}, {}, {}, {}>", types_->inName, types_->outName, computed, kNameOf<Factor>),
          {Product{d_.rows, d_.columns, a_.columns, batches_}.blocks()}, {kWarpSize, cublas_stand_in::kGemmWarps},
          stream, d_.rows, d_.columns, a_.columns, scalar(alpha, "alpha"), A, a_.layout, B, b_.layout,
          scalar(beta, "beta"), C, c_.layout, D, d_.layout, epilogue());
    };
    if (types_->scale == CUDA_R_32F) multiplyBy(float(), "float");
    if (types_->scale == CUDA_R_16F) multiplyBy(__half(), "float");
    if (types_->scale == CUDA_R_64F) multiplyBy(double(), "double");

    if (how_.epilogue == CUBLASLT_EPILOGUE_DGELU_BGRAD) sumRows(D, types_->outName, d_, stream);
    if (how_.epilogue == CUBLASLT_EPILOGUE_BGRADA) sumRows(A, types_->inName, a_, stream);
    if (how_.epilogue == CUBLASLT_EPILOGUE_BGRADB) {
      LtMatrix turned{b_.columns, b_.rows, b_.layout};
      turned.layout.transposed = !turned.layout.transposed;
      sumRows(B, types_->inName, turned, stream);
    }
  }

 private:
  bool has(cublasLtEpilogue_t part) const { return (how_.epilogue & part) == part; }
  bool hasGradientOfBias() const {
    return has(CUBLASLT_EPILOGUE_BGRADA) || has(CUBLASLT_EPILOGUE_BGRADB) || has(CUBLASLT_EPILOGUE_DGELU_BGRAD);
  }
  bool hasAux() const { return has(CUBLASLT_EPILOGUE_GELU_AUX) || has(CUBLASLT_EPILOGUE_DGELU); }

  void checkEpilogue() const {
    const auto requireKernel = [](bool holds, const char* why) {
      if (!holds) throw ApiError{cudaErrorNotSupported, why};
    };
    if (has(CUBLASLT_EPILOGUE_RELU_AUX) || has(CUBLASLT_EPILOGUE_DRELU)) ltKernels().refuse("with ReLU's bit mask");
    if (static_cast<unsigned>(how_.pointerMode) > CUBLASLT_POINTER_MODE_DEVICE)
      ltKernels().refuse("with a vector alpha");
    requireKernel(how_.epilogue == CUBLASLT_EPILOGUE_DEFAULT || !d_.layout.transposed,
                  "an epilogue needs D to be stored by columns");
    requireKernel(!has(CUBLASLT_EPILOGUE_BGRADA) || !a_.layout.transposed, "BGRADA needs an A that is not transposed");
    requireKernel(!has(CUBLASLT_EPILOGUE_BGRADB) || b_.layout.transposed, "BGRADB needs a B that is transposed");
    requireKernel(how_.biasType < 0 || std::cmp_equal(how_.biasType, +types_->out), "the bias must have the type of D");
  }

  void checkPointers() const {
    const bool usesBias = has(CUBLASLT_EPILOGUE_BIAS) || hasGradientOfBias();
    require(!usesBias || how_.bias != nullptr, "the epilogue has a bias, and its pointer is not set");
    require(usesBias || how_.bias == nullptr, "the bias's pointer is set, and the epilogue has no bias");
    require(!hasAux() || how_.aux != nullptr, "the epilogue has an auxiliary matrix, and its pointer is not set");
    require(!hasAux() || (how_.auxLeading >= d_.rows && how_.auxLeading % 8 == 0 && how_.auxLeading <= INT_MAX),
            "the auxiliary matrix's leading dimension must be a multiple of 8, and at least the rows of D");
  }

  cublas_stand_in::Epilogue epilogue() const {
    return {.activation = has(CUBLASLT_EPILOGUE_DGELU)  ? Activation::GeluGradient
                          : has(CUBLASLT_EPILOGUE_GELU) ? Activation::Gelu
                          : has(CUBLASLT_EPILOGUE_RELU) ? Activation::Relu
                                                        : Activation::None,
            .bias = has(CUBLASLT_EPILOGUE_BIAS) ? how_.bias : nullptr,
            .biasStride = how_.biasStride,
            .input = hasAux() ? how_.aux : nullptr,
            .inputLayout = {.leading = static_cast<int>(how_.auxLeading), .stride = how_.auxStride}};
  }

  void sumRows(const void* matrix, const char* type, const LtMatrix& shape, cudaStream_t stream) const {
    launchEach(ltKernels(), int64_t{shape.rows} * batches_, stream,
               fmt::format("sumRows<{}, {}>", type, types_->outName), shape.rows, shape.columns, batches_, matrix,
               shape.layout, how_.bias, how_.biasStride);
  }

  const LtDescription& how_;
  LtMatrix a_, b_, c_, d_;
  int batches_;
  const LtTypes* types_ = nullptr;
};

}  // namespace

extern "C" {

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t handle, cublasLtMatmulDesc_t description,
                                              cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                                              cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
                                              cublasLtMatmulPreference_t preference, int wanted,
                                              cublasLtMatmulHeuristicResult_t* results, int* count) {
  return serveBlas([&] {
    ltContext(handle);
    ltObject(preference);
    out(count) = 0;
    require(wanted > 0, "the number of algorithms asked for must be positive");
    const LtProduct checked(ltObject(description), ltObject(a), ltObject(b), ltObject(c), ltObject(d));
    out(results) = {.state = CUBLAS_STATUS_SUCCESS, .wavesCount = 1};
    *count = 1;
  });
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t description, const void* alpha,
                              const void* A, cublasLtMatrixLayout_t a, const void* B, cublasLtMatrixLayout_t b,
                              const void* beta, const void* C, cublasLtMatrixLayout_t c, void* D,
                              cublasLtMatrixLayout_t d, const cublasLtMatmulAlgo_t* /*algorithm*/, void* /*workspace*/,
                              size_t /*workspaceBytes*/, cudaStream_t stream) {
  return serveBlas([&] {
    ltContext(handle);
    LtProduct(ltObject(description), ltObject(a), ltObject(b), ltObject(c != nullptr ? c : d), ltObject(d))
        .run(alpha, A, B, beta, C, D, stream);
  });
}

}  // extern "C"
}  // namespace warpscope::cuda::blas
