#include "frontend/cuda/stand_ins/cublas_checks.hpp"

#include <algorithm>

#include "frontend/cuda/runtime/allocations.hpp"

namespace warpscope::cuda::blas {

void requireOnHost(const void* pointer, const char* name, const char* library, const char* deviceMode) {
  if (pointer == nullptr) fail(cudaErrorInvalidValue, "`{}` is null", name);
  const Memory::Handle allocation = session().memory().find(addressOf(pointer));
  if (!allocation || isHostVisible(*allocation)) return;
  session().addHostFinding(
      {.kind = FindingKind::HostAccess,
       .message = fmt::format("`{}` is in device memory, and {} uses it on the host", name, library),
       .fix = fmt::format("pass a host variable, or set {}", deviceMode)},
      currentCall().site);
  throw ApiError{cudaErrorInvalidValue};
}

void requireSizes(std::initializer_list<int> sizes) { require(std::min(sizes) >= 0, "a size is negative"); }

Layout layoutOf(const char* name, int leading, cublasOperation_t operation, int rows, int columns) {
  require(static_cast<unsigned>(operation) <= CUBLAS_OP_C, "an operation is not CUBLAS_OP_N, _T or _C");
  const int stored = operation == CUBLAS_OP_N ? rows : columns;
  if (leading < std::max(stored, 1)) {
    throw ApiError{cudaErrorInvalidValue, fmt::format("`{}` is {}, and the matrix has {} rows", name, leading, stored),
                   "cuBLAS stores matrices by columns; for C = A B stored by rows, ask it for B A"};
  }
  return {leading, operation != CUBLAS_OP_N, operation == CUBLAS_OP_C};
}

}  // namespace warpscope::cuda::blas
