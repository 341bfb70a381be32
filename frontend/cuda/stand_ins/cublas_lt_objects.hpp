#pragma once

#include <cublasLt.h>

#include "frontend/cuda/stand_ins/cublas_context.hpp"

namespace warpscope::cuda::blas {

// What the handles of cuBLASLt stand for. Each member has the size of its attribute.

struct LtLayout {
  uint32_t type;
  uint64_t rows, columns;
  int64_t leading;
  int32_t order = CUBLASLT_ORDER_COL, batches = 1;
  int64_t stride = 0;
};

struct LtDescription {
  int32_t compute, scaleType;
  int32_t pointerMode = CUBLASLT_POINTER_MODE_HOST, operationA = CUBLAS_OP_N, operationB = CUBLAS_OP_N;
  uint32_t epilogue = CUBLASLT_EPILOGUE_DEFAULT;
  void *bias = nullptr, *aux = nullptr;
  int64_t biasStride = 0, auxLeading = 0, auxStride = 0;
  int32_t biasType = -1, smCount = 0;
  int8_t accumulatesFast = 0;
};

struct LtPreference {
  uint32_t searchMode = 0, reductionSchemes = 7;
  uint64_t workspaceBytes = 0, implementations = ~uint64_t{0};
  uint32_t alignments[4] = {256, 256, 256, 256};
  float waves = 0;
};

const LtLayout& ltObject(cublasLtMatrixLayout_t handle);
const LtDescription& ltObject(cublasLtMatmulDesc_t handle);
const LtPreference& ltObject(cublasLtMatmulPreference_t handle);

/// A handle of cuBLAS serves cuBLASLt too.
inline BlasContext& ltContext(cublasLtHandle_t handle) { return blasContext(reinterpret_cast<cublasHandle_t>(handle)); }

StandInLibrary& ltKernels();

}  // namespace warpscope::cuda::blas
