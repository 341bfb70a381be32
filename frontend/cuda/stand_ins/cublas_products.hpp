#pragma once

#include <array>

#include "frontend/cuda/stand_ins/cublas_checks.hpp"

namespace warpscope::cuda::blas {

/// One of a product's three matrices, or a batch of them.
struct Operand {
  const void* first;
  const char* type;
  int leading;
  cublasOperation_t operation = CUBLAS_OP_N;
  long long stride = 0;
  bool isList = false;

  Layout layout(const char* name, int rows, int columns) const {
    Layout result = layoutOf(name, leading, operation, rows, columns);
    result.stride = stride;
    return result;
  }
};

struct Product {
  int m, n, k, batches;
  Operand a, b, c;

  /// Those of A, B and C. Fails if a size or a leading dimension is wrong.
  std::array<Layout, 3> layouts() const;
  bool isEmpty() const { return m == 0 || n == 0 || batches == 0; }
  uint32_t blocks() const;
};

/// `Factor` is the type of alpha and beta.
template <typename Factor>
void multiply(BlasContext& context, const Product& product, const Factor* alpha, const Factor* beta) {
  const auto layouts = product.layouts();
  if (product.isEmpty()) return;
  const auto& [m, n, k, batches, a, b, c] = product;
  const char* computed = std::is_same_v<Factor, __half> ? "float" : kNameOf<Factor>;
  blasKernels().launch(
      fmt::format("{}<{}, {}, {}, {}>", c.isList ? "gemmOfLists" : "gemm", a.type, c.type, computed, kNameOf<Factor>),
      {product.blocks()}, {kWarpSize, cublas_stand_in::kGemmWarps}, context.stream, m, n, k,
      scalarAt(context, alpha, "alpha"), a.first, layouts[0], b.first, layouts[1], scalarAt(context, beta, "beta"),
      c.first, layouts[2]);
}

}  // namespace warpscope::cuda::blas
