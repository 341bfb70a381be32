/* The part of cuBLAS that warpscope stands in for with plain kernels of its own. docs/libraries.md lists it. */
#ifndef CUBLAS_V2_H_
#define CUBLAS_V2_H_
/* Programs test this to learn whether the library's types are declared. */
#define CUBLAS_API_H_

#include "cuComplex.h"
#include "cuda_runtime.h"
#include "library_types.h"
#include "warpscope_host/cublas_types.h"

#ifdef __cplusplus
#include "cuda_bf16.h"
#include "cuda_fp16.h"
#endif

#define CUBLAS_VER_MAJOR 13
#define CUBLAS_VER_MINOR 0
#define CUBLAS_VER_PATCH 0
#define CUBLAS_VERSION (CUBLAS_VER_MAJOR * 10000 + CUBLAS_VER_MINOR * 100 + CUBLAS_VER_PATCH)

/* The program says cublasSaxpy, and the library exports cublasSaxpy_v2. */
#define WARPSCOPE_CUBLAS_V2(name, parameters) \
  cublasStatus_t name##_v2 parameters;        \
  cublasStatus_t name parameters __asm__(#name "_v2");

WARPSCOPE_BEGIN_C

const char* cublasGetStatusName(cublasStatus_t status);
const char* cublasGetStatusString(cublasStatus_t status);
cublasStatus_t cublasGetProperty(libraryPropertyType property, int* value);

WARPSCOPE_CUBLAS_V2(cublasCreate, (cublasHandle_t * handle))
WARPSCOPE_CUBLAS_V2(cublasDestroy, (cublasHandle_t handle))
WARPSCOPE_CUBLAS_V2(cublasGetVersion, (cublasHandle_t handle, int* version))
WARPSCOPE_CUBLAS_V2(cublasSetStream, (cublasHandle_t handle, cudaStream_t stream))
WARPSCOPE_CUBLAS_V2(cublasGetStream, (cublasHandle_t handle, cudaStream_t* stream))
WARPSCOPE_CUBLAS_V2(cublasSetPointerMode, (cublasHandle_t handle, cublasPointerMode_t mode))
WARPSCOPE_CUBLAS_V2(cublasGetPointerMode, (cublasHandle_t handle, cublasPointerMode_t* mode))
WARPSCOPE_CUBLAS_V2(cublasSetWorkspace, (cublasHandle_t handle, void* workspace, size_t bytes))
cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode);
cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t* mode);
cublasStatus_t cublasSetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t mode);

cublasStatus_t cublasSetVector(int n, int elementBytes, const void* x, int incx, void* y, int incy);
cublasStatus_t cublasGetVector(int n, int elementBytes, const void* x, int incx, void* y, int incy);
cublasStatus_t cublasSetMatrix(int rows, int columns, int elementBytes, const void* A, int lda, void* B, int ldb);
cublasStatus_t cublasGetMatrix(int rows, int columns, int elementBytes, const void* A, int lda, void* B, int ldb);
cublasStatus_t cublasSetVectorAsync(int n, int elementBytes, const void* x, int incx, void* y, int incy,
                                    cudaStream_t stream);
cublasStatus_t cublasGetVectorAsync(int n, int elementBytes, const void* x, int incx, void* y, int incy,
                                    cudaStream_t stream);
cublasStatus_t cublasSetMatrixAsync(int rows, int columns, int elementBytes, const void* A, int lda, void* B, int ldb,
                                    cudaStream_t stream);
cublasStatus_t cublasGetMatrixAsync(int rows, int columns, int elementBytes, const void* A, int lda, void* B, int ldb,
                                    cudaStream_t stream);

/* `compute` is a cublasComputeType_t, or as in older programs a cudaDataType. */
cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n,
                            int k, const void* alpha, const void* A, cudaDataType typeA, int lda, const void* B,
                            cudaDataType typeB, int ldb, const void* beta, void* C, cudaDataType typeC, int ldc,
                            int compute, cublasGemmAlgo_t algorithm);
cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb,
                                          int m, int n, int k, const void* alpha, const void* A, cudaDataType typeA,
                                          int lda, long long strideA, const void* B, cudaDataType typeB, int ldb,
                                          long long strideB, const void* beta, void* C, cudaDataType typeC, int ldc,
                                          long long strideC, int batchCount, int compute, cublasGemmAlgo_t algorithm);
cublasStatus_t cublasGemmBatchedEx(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m,
                                   int n, int k, const void* alpha, const void* const* A, cudaDataType typeA, int lda,
                                   const void* const* B, cudaDataType typeB, int ldb, const void* beta, void* const* C,
                                   cudaDataType typeC, int ldc, int batchCount, int compute,
                                   cublasGemmAlgo_t algorithm);
cublasStatus_t cublasSgemmEx(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n,
                             int k, const float* alpha, const void* A, cudaDataType typeA, int lda, const void* B,
                             cudaDataType typeB, int ldb, const float* beta, void* C, cudaDataType typeC, int ldc);

#define WARPSCOPE_PLAIN(name, implementation, parameters, arguments) cublasStatus_t name parameters;
#define WARPSCOPE_V2(name, implementation, parameters, arguments) WARPSCOPE_CUBLAS_V2(name, parameters)
#include "warpscope_host/cublas_routines.inc"

WARPSCOPE_END_C

#endif
