// Matrix products, and the calls that name their matrices' types at run time. Which of two faults a call reports first
// differs between those calls, as it does in cuBLAS 13.

#include "frontend/cuda/stand_ins/cublas_products.hpp"

#include <algorithm>
#include <climits>

namespace warpscope::cuda::blas {

std::array<Layout, 3> Product::layouts() const {
  requireSizes({m, n, k, batches});
  return {a.layout("lda", m, k), b.layout("ldb", k, n), c.layout("ldc", m, n)};
}

uint32_t Product::blocks() const {
  using cublas_stand_in::kGemmWarps, cublas_stand_in::kPatch;
  const uint64_t count =
      sizeProduct(uint64_t{blocksFor(m, kWarpSize * kPatch)} * blocksFor(n, kGemmWarps * kPatch), batches);
  require(count <= INT_MAX, "the matrices are larger than any card's memory");
  return count;
}

namespace {

template <typename Factor>
void multiplyBy(BlasContext& context, const Product& product, const void* alpha, const void* beta) {
  multiply(context, product, static_cast<const Factor*>(alpha), static_cast<const Factor*>(beta));
}

/// Types that go together: that of A and B, that of C, and the plain form of the type to compute in.
struct Combination {
  cudaDataType in, out;
  cublasComputeType_t compute;
  const char *inName, *outName;
  void (*multiply)(BlasContext&, const Product&, const void* alpha, const void* beta);
};

constexpr Combination kCombinations[] = {
    {CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_16F, "__half", "__half", multiplyBy<__half>},
    {CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_32F, "__half", "__half", multiplyBy<float>},
    {CUDA_R_16F, CUDA_R_32F, CUBLAS_COMPUTE_32F, "__half", "float", multiplyBy<float>},
    {CUDA_R_16BF, CUDA_R_16BF, CUBLAS_COMPUTE_32F, "__nv_bfloat16", "__nv_bfloat16", multiplyBy<float>},
    {CUDA_R_16BF, CUDA_R_32F, CUBLAS_COMPUTE_32F, "__nv_bfloat16", "float", multiplyBy<float>},
    {CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F, "float", "float", multiplyBy<float>},
    {CUDA_R_64F, CUDA_R_64F, CUBLAS_COMPUTE_64F, "double", "double", multiplyBy<double>},
    {CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I, "signed char", "int", multiplyBy<int>},
    {CUDA_R_8I, CUDA_R_32F, CUBLAS_COMPUTE_32F, "signed char", "float", multiplyBy<float>},
    {CUDA_C_8I, CUDA_C_32F, CUBLAS_COMPUTE_32F, "char2", "float2", multiplyBy<float2>},
    {CUDA_C_32F, CUDA_C_32F, CUBLAS_COMPUTE_32F, "float2", "float2", multiplyBy<float2>},
    {CUDA_C_64F, CUDA_C_64F, CUBLAS_COMPUTE_64F, "double2", "double2", multiplyBy<double2>},
};

/// `compute` is a cublasComputeType_t, or as in older programs a cudaDataType.
std::optional<cublasComputeType_t> plainComputeType(int compute) {
  switch (compute) {
    case CUDA_R_16F:
    case CUBLAS_COMPUTE_16F:
    case CUBLAS_COMPUTE_16F_PEDANTIC: return CUBLAS_COMPUTE_16F;
    case CUDA_R_32F:
    case CUDA_C_32F:
    case CUBLAS_COMPUTE_32F:
    case CUBLAS_COMPUTE_32F_PEDANTIC:
    case CUBLAS_COMPUTE_32F_FAST_16F:
    case CUBLAS_COMPUTE_32F_FAST_16BF:
    case CUBLAS_COMPUTE_32F_FAST_TF32:
    case CUBLAS_COMPUTE_32F_EMULATED_16BFX9: return CUBLAS_COMPUTE_32F;
    case CUDA_R_64F:
    case CUDA_C_64F:
    case CUBLAS_COMPUTE_64F:
    case CUBLAS_COMPUTE_64F_PEDANTIC:
    case CUBLAS_COMPUTE_64F_EMULATED_FIXEDPOINT: return CUBLAS_COMPUTE_64F;
    case CUDA_R_32I:
    case CUBLAS_COMPUTE_32I:
    case CUBLAS_COMPUTE_32I_PEDANTIC: return CUBLAS_COMPUTE_32I;
    default: return std::nullopt;
  }
}

/// The types as the program passed them. They are ints, since they may be no value of their enumeration.
struct Types {
  int a, b, c, compute;
};

const Combination& combinationOf(Types types) {
  for (const Combination& known : kCombinations) {
    if (types.a == known.in && types.b == known.in && types.c == known.out &&
        plainComputeType(types.compute) == known.compute)
      return known;
  }
  throw ApiError{cudaErrorNotSupported, "the types of A, B and C and the type to compute in do not go together",
                 "give A and B one type, and compute in C's; halves and bfloat16s may also be computed as "
                 "CUBLAS_COMPUTE_32F, into their own type or into floats"};
}

void multiplyAs(const Combination& types, BlasContext& context, Product product, const void* alpha, const void* beta) {
  product.a.type = product.b.type = types.inName;
  product.c.type = types.outName;
  if (types.compute == CUBLAS_COMPUTE_32I && (product.a.leading % 4 != 0 || product.b.leading % 4 != 0))
    fail(cudaErrorNotSupported, "to multiply bytes as integers, `lda` and `ldb` must be multiples of 4");
  types.multiply(context, product, alpha, beta);
}

void requireValid(const Product& product, Types types, int algorithm) {
  constexpr int kLastDataType = 33;  // CUDA_R_4F_E2M1
  product.layouts();
  require(std::min({types.a, types.b, types.c}) >= 0 && std::max({types.a, types.b, types.c}) <= kLastDataType,
          "a matrix's type is not a cudaDataType");
  require((algorithm >= CUBLAS_GEMM_DEFAULT && algorithm <= CUBLAS_GEMM_ALGO23) ||
              (algorithm >= CUBLAS_GEMM_DEFAULT_TENSOR_OP && algorithm <= CUBLAS_GEMM_ALGO15_TENSOR_OP) ||
              algorithm == CUBLAS_GEMM_AUTOTUNE,
          "the algorithm is not a cublasGemmAlgo_t");
}

void multiplyBatch(BlasContext& context, const Product& product, Types types, int algorithm, const void* alpha,
                   const void* beta) {
  requireValid(product, types, algorithm);
  require(plainComputeType(types.compute).has_value(), "the type to compute in is not a cublasComputeType_t");
  if (!product.isEmpty()) multiplyAs(combinationOf(types), context, product, alpha, beta);
}

}  // namespace

extern "C" {

cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n,
                            int k, const void* alpha, const void* A, cudaDataType typeA, int lda, const void* B,
                            cudaDataType typeB, int ldb, const void* beta, void* C, cudaDataType typeC, int ldc,
                            int compute, cublasGemmAlgo_t algorithm) {
  const Types types{typeA, typeB, typeC, compute};
  return serveBlas([&] {
    BlasContext& context = blasContext(handle);
    const Product product{m, n, k, 1, {A, "", lda, transa}, {B, "", ldb, transb}, {C, "", ldc}};
    requireValid(product, types, algorithm);
    multiplyAs(combinationOf(types), context, product, alpha, beta);
  });
}

cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb,
                                          int m, int n, int k, const void* alpha, const void* A, cudaDataType typeA,
                                          int lda, long long strideA, const void* B, cudaDataType typeB, int ldb,
                                          long long strideB, const void* beta, void* C, cudaDataType typeC, int ldc,
                                          long long strideC, int batchCount, int compute, cublasGemmAlgo_t algorithm) {
  return serveBlas([&] {
    const Operand a{A, "", lda, transa, strideA}, b{B, "", ldb, transb, strideB}, c{C, "", ldc, CUBLAS_OP_N, strideC};
    multiplyBatch(blasContext(handle), {m, n, k, batchCount, a, b, c}, {typeA, typeB, typeC, compute}, algorithm, alpha,
                  beta);
  });
}

cublasStatus_t cublasGemmBatchedEx(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m,
                                   int n, int k, const void* alpha, const void* const* A, cudaDataType typeA, int lda,
                                   const void* const* B, cudaDataType typeB, int ldb, const void* beta, void* const* C,
                                   cudaDataType typeC, int ldc, int batchCount, int compute,
                                   cublasGemmAlgo_t algorithm) {
  return serveBlas([&] {
    const Operand a{A, "", lda, transa, 0, true}, b{B, "", ldb, transb, 0, true}, c{C, "", ldc, CUBLAS_OP_N, 0, true};
    multiplyBatch(blasContext(handle), {m, n, k, batchCount, a, b, c}, {typeA, typeB, typeC, compute}, algorithm, alpha,
                  beta);
  });
}

cublasStatus_t cublasSgemmEx(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n,
                             int k, const float* alpha, const void* A, cudaDataType typeA, int lda, const void* B,
                             cudaDataType typeB, int ldb, const float* beta, void* C, cudaDataType typeC, int ldc) {
  return serveBlas([&] {
    BlasContext& context = blasContext(handle);
    if (typeC == CUDA_C_32F) fail(cudaErrorNotSupported, "C is complex, and this call is for real numbers");
    multiplyAs(combinationOf({typeA, typeB, typeC, CUBLAS_COMPUTE_32F}), context,
               {m, n, k, 1, {A, "", lda, transa}, {B, "", ldb, transb}, {C, "", ldc}}, alpha, beta);
  });
}

}  // extern "C"
}  // namespace warpscope::cuda::blas
