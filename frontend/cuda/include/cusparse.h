/* The part of cuSPARSE that warpscope stands in for with plain kernels of its own. docs/libraries.md lists it. */
#ifndef CUSPARSE_H_
#define CUSPARSE_H_

#include <stdint.h>

#include "cuComplex.h"
#include "cuda_runtime.h"
#include "library_types.h"

#define CUSPARSE_VER_MAJOR 12
#define CUSPARSE_VER_MINOR 6
#define CUSPARSE_VER_PATCH 3
#define CUSPARSE_VERSION (CUSPARSE_VER_MAJOR * 1000 + CUSPARSE_VER_MINOR * 100 + CUSPARSE_VER_PATCH)

#define WARPSCOPE_CUSPARSE_STATUSES(X) \
  X(SUCCESS, 0)                        \
  X(NOT_INITIALIZED, 1)                \
  X(ALLOC_FAILED, 2)                   \
  X(INVALID_VALUE, 3)                  \
  X(ARCH_MISMATCH, 4)                  \
  X(MAPPING_ERROR, 5)                  \
  X(EXECUTION_FAILED, 6)               \
  X(INTERNAL_ERROR, 7)                 \
  X(MATRIX_TYPE_NOT_SUPPORTED, 8)      \
  X(ZERO_PIVOT, 9)                     \
  X(NOT_SUPPORTED, 10)                 \
  X(INSUFFICIENT_RESOURCES, 11)

typedef enum {
#define WARPSCOPE_STATUS(name, value) CUSPARSE_STATUS_##name = value,
  WARPSCOPE_CUSPARSE_STATUSES(WARPSCOPE_STATUS)
#undef WARPSCOPE_STATUS
} cusparseStatus_t;

typedef enum { CUSPARSE_POINTER_MODE_HOST, CUSPARSE_POINTER_MODE_DEVICE } cusparsePointerMode_t;
typedef enum { CUSPARSE_INDEX_BASE_ZERO, CUSPARSE_INDEX_BASE_ONE } cusparseIndexBase_t;
typedef enum { CUSPARSE_INDEX_16U = 1, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_64I } cusparseIndexType_t;
typedef enum { CUSPARSE_ORDER_COL = 1, CUSPARSE_ORDER_ROW } cusparseOrder_t;
typedef enum { CUSPARSE_FORMAT_CSR = 1, CUSPARSE_FORMAT_CSC, CUSPARSE_FORMAT_COO } cusparseFormat_t;
typedef enum { CUSPARSE_SPARSETODENSE_ALG_DEFAULT } cusparseSparseToDenseAlg_t;

typedef enum {
  CUSPARSE_OPERATION_NON_TRANSPOSE,
  CUSPARSE_OPERATION_TRANSPOSE,
  CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE
} cusparseOperation_t;

typedef enum {
  CUSPARSE_MATRIX_TYPE_GENERAL,
  CUSPARSE_MATRIX_TYPE_SYMMETRIC,
  CUSPARSE_MATRIX_TYPE_HERMITIAN,
  CUSPARSE_MATRIX_TYPE_TRIANGULAR
} cusparseMatrixType_t;

typedef enum {
  CUSPARSE_SPMV_ALG_DEFAULT,
  CUSPARSE_SPMV_COO_ALG1,
  CUSPARSE_SPMV_CSR_ALG1,
  CUSPARSE_SPMV_CSR_ALG2,
  CUSPARSE_SPMV_COO_ALG2
} cusparseSpMVAlg_t;

typedef enum {
  CUSPARSE_SPMM_ALG_DEFAULT,
  CUSPARSE_SPMM_COO_ALG1,
  CUSPARSE_SPMM_COO_ALG2,
  CUSPARSE_SPMM_COO_ALG3,
  CUSPARSE_SPMM_CSR_ALG1,
  CUSPARSE_SPMM_COO_ALG4,
  CUSPARSE_SPMM_CSR_ALG2,
  CUSPARSE_SPMM_CSR_ALG3 = 12
} cusparseSpMMAlg_t;

typedef struct cusparseContext* cusparseHandle_t;
typedef struct cusparseMatDescr* cusparseMatDescr_t;
typedef struct cusparseSpMatDescr* cusparseSpMatDescr_t;
typedef struct cusparseDnVecDescr* cusparseDnVecDescr_t;
typedef struct cusparseDnMatDescr* cusparseDnMatDescr_t;
typedef const struct cusparseSpMatDescr* cusparseConstSpMatDescr_t;
typedef const struct cusparseDnVecDescr* cusparseConstDnVecDescr_t;
typedef const struct cusparseDnMatDescr* cusparseConstDnMatDescr_t;

WARPSCOPE_BEGIN_C

const char* cusparseGetErrorName(cusparseStatus_t status);
const char* cusparseGetErrorString(cusparseStatus_t status);
cusparseStatus_t cusparseGetProperty(libraryPropertyType property, int* value);

cusparseStatus_t cusparseCreate(cusparseHandle_t* handle);
cusparseStatus_t cusparseDestroy(cusparseHandle_t handle);
cusparseStatus_t cusparseGetVersion(cusparseHandle_t handle, int* version);
cusparseStatus_t cusparseSetStream(cusparseHandle_t handle, cudaStream_t stream);
cusparseStatus_t cusparseGetStream(cusparseHandle_t handle, cudaStream_t* stream);
cusparseStatus_t cusparseSetPointerMode(cusparseHandle_t handle, cusparsePointerMode_t mode);
cusparseStatus_t cusparseGetPointerMode(cusparseHandle_t handle, cusparsePointerMode_t* mode);

/* Programs often make one of these, though the calls below take none. */
cusparseStatus_t cusparseCreateMatDescr(cusparseMatDescr_t* description);
cusparseStatus_t cusparseDestroyMatDescr(cusparseMatDescr_t description);
cusparseStatus_t cusparseSetMatType(cusparseMatDescr_t description, cusparseMatrixType_t type);
cusparseStatus_t cusparseSetMatIndexBase(cusparseMatDescr_t description, cusparseIndexBase_t base);

/* Each description also has a form for data that is only read. */
#define WARPSCOPE_SPARSE_CREATORS(Const, constant)                                                                    \
  cusparseStatus_t cusparseCreate##Const##Csr(                                                                        \
      cusparse##Const##SpMatDescr_t* matrix, int64_t rows, int64_t columns, int64_t nonzeros, constant void* offsets, \
      constant void* indices, constant void* values, cusparseIndexType_t offsetType, cusparseIndexType_t indexType,   \
      cusparseIndexBase_t base, cudaDataType type);                                                                   \
  cusparseStatus_t cusparseCreate##Const##Csc(                                                                        \
      cusparse##Const##SpMatDescr_t* matrix, int64_t rows, int64_t columns, int64_t nonzeros, constant void* offsets, \
      constant void* indices, constant void* values, cusparseIndexType_t offsetType, cusparseIndexType_t indexType,   \
      cusparseIndexBase_t base, cudaDataType type);                                                                   \
  cusparseStatus_t cusparseCreate##Const##Coo(                                                                        \
      cusparse##Const##SpMatDescr_t* matrix, int64_t rows, int64_t columns, int64_t nonzeros,                         \
      constant void* rowIndices, constant void* columnIndices, constant void* values, cusparseIndexType_t indexType,  \
      cusparseIndexBase_t base, cudaDataType type);                                                                   \
  cusparseStatus_t cusparseCreate##Const##DnVec(cusparse##Const##DnVecDescr_t* vector, int64_t size,                  \
                                                constant void* values, cudaDataType type);                            \
  cusparseStatus_t cusparseCreate##Const##DnMat(cusparse##Const##DnMatDescr_t* matrix, int64_t rows, int64_t columns, \
                                                int64_t leading, constant void* values, cudaDataType type,            \
                                                cusparseOrder_t order);
WARPSCOPE_SPARSE_CREATORS(, )
WARPSCOPE_SPARSE_CREATORS(Const, const)
#undef WARPSCOPE_SPARSE_CREATORS

cusparseStatus_t cusparseDestroySpMat(cusparseConstSpMatDescr_t matrix);
cusparseStatus_t cusparseSpMatGetSize(cusparseConstSpMatDescr_t matrix, int64_t* rows, int64_t* columns,
                                      int64_t* nonzeros);
cusparseStatus_t cusparseSpMatGetFormat(cusparseConstSpMatDescr_t matrix, cusparseFormat_t* format);
cusparseStatus_t cusparseSpMatGetValues(cusparseSpMatDescr_t matrix, void** values);
cusparseStatus_t cusparseSpMatSetValues(cusparseSpMatDescr_t matrix, void* values);
cusparseStatus_t cusparseCsrSetPointers(cusparseSpMatDescr_t matrix, void* offsets, void* indices, void* values);
cusparseStatus_t cusparseCscSetPointers(cusparseSpMatDescr_t matrix, void* offsets, void* indices, void* values);
cusparseStatus_t cusparseCooSetPointers(cusparseSpMatDescr_t matrix, void* rows, void* columns, void* values);
cusparseStatus_t cusparseDestroyDnVec(cusparseConstDnVecDescr_t vector);
cusparseStatus_t cusparseDnVecGetValues(cusparseDnVecDescr_t vector, void** values);
cusparseStatus_t cusparseDnVecSetValues(cusparseDnVecDescr_t vector, void* values);
cusparseStatus_t cusparseDestroyDnMat(cusparseConstDnMatDescr_t matrix);
cusparseStatus_t cusparseDnMatGetValues(cusparseDnMatDescr_t matrix, void** values);
cusparseStatus_t cusparseDnMatSetValues(cusparseDnMatDescr_t matrix, void* values);

#define WARPSCOPE_SPMV_PARAMETERS                                                                   \
  cusparseHandle_t handle, cusparseOperation_t opA, const void *alpha, cusparseConstSpMatDescr_t A, \
      cusparseConstDnVecDescr_t x, const void *beta, cusparseDnVecDescr_t y, cudaDataType type, cusparseSpMVAlg_t
cusparseStatus_t cusparseSpMV_bufferSize(WARPSCOPE_SPMV_PARAMETERS, size_t* bytes);
cusparseStatus_t cusparseSpMV_preprocess(WARPSCOPE_SPMV_PARAMETERS, void* buffer);
cusparseStatus_t cusparseSpMV(WARPSCOPE_SPMV_PARAMETERS, void* buffer);

#define WARPSCOPE_SPMM_PARAMETERS                                                                         \
  cusparseHandle_t handle, cusparseOperation_t opA, cusparseOperation_t opB, const void *alpha,           \
      cusparseConstSpMatDescr_t A, cusparseConstDnMatDescr_t B, const void *beta, cusparseDnMatDescr_t C, \
      cudaDataType type, cusparseSpMMAlg_t
cusparseStatus_t cusparseSpMM_bufferSize(WARPSCOPE_SPMM_PARAMETERS, size_t* bytes);
cusparseStatus_t cusparseSpMM_preprocess(WARPSCOPE_SPMM_PARAMETERS, void* buffer);
cusparseStatus_t cusparseSpMM(WARPSCOPE_SPMM_PARAMETERS, void* buffer);

cusparseStatus_t cusparseSparseToDense_bufferSize(cusparseHandle_t handle, cusparseConstSpMatDescr_t from,
                                                  cusparseDnMatDescr_t to, cusparseSparseToDenseAlg_t, size_t* bytes);
cusparseStatus_t cusparseSparseToDense(cusparseHandle_t handle, cusparseConstSpMatDescr_t from, cusparseDnMatDescr_t to,
                                       cusparseSparseToDenseAlg_t, void* buffer);
cusparseStatus_t cusparseXcoo2csr(cusparseHandle_t handle, const int* rowIndices, int nonzeros, int rows, int* offsets,
                                  cusparseIndexBase_t base);
cusparseStatus_t cusparseXcsr2coo(cusparseHandle_t handle, const int* offsets, int nonzeros, int rows, int* rowIndices,
                                  cusparseIndexBase_t base);

WARPSCOPE_END_C

#endif
