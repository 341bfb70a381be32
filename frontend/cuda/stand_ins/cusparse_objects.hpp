#pragma once

#include <cusparse.h>

#include "frontend/cuda/stand_ins/kernels/cusparse_arguments.h"
#include "frontend/cuda/stand_ins/stand_in_library.hpp"

// What cuSPARSE's handles and descriptions stand for.

namespace warpscope::cuda::sparse {

struct SparseContext {
  cudaStream_t stream = nullptr;
  cusparsePointerMode_t pointerMode = CUSPARSE_POINTER_MODE_HOST;
};

/// A matrix, or a vector as a matrix of one column, with its data as the kernels take it.
template <typename Data>
struct Described {
  int64_t rows, columns;
  cudaDataType type;
  Data data;
};
using SparseMatrix = Described<cusparse_stand_in::Sparse>;
using DenseMatrix = Described<cusparse_stand_in::Dense>;

SparseContext& objectFor(cusparseHandle_t handle);
SparseMatrix& objectFor(cusparseConstSpMatDescr_t handle);
DenseMatrix& objectFor(cusparseConstDnVecDescr_t handle);
DenseMatrix& objectFor(cusparseConstDnMatDescr_t handle);

cusparse_stand_in::Indices indicesOf(const void* values, cusparseIndexType_t type, cusparseIndexBase_t base);
StandInLibrary& sparseKernels();

/// As `serve`, with cuSPARSE's codes.
cusparseStatus_t serveSparse(Body body, Call call = {__builtin_FUNCTION(), __builtin_return_address(0)});

}  // namespace warpscope::cuda::sparse
