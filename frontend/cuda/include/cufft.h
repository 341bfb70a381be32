/* The part of cuFFT that warpscope stands in for with plain kernels of its own. docs/libraries.md lists it. */
#ifndef _CUFFT_H_
#define _CUFFT_H_

#include "cuComplex.h"
#include "cuda_runtime.h"
#include "library_types.h"

#define CUFFT_VER_MAJOR 12
#define CUFFT_VER_MINOR 0
#define CUFFT_VER_PATCH 0
#define CUFFT_VERSION (CUFFT_VER_MAJOR * 1000 + CUFFT_VER_MINOR * 100 + CUFFT_VER_PATCH)

#define CUFFT_FORWARD -1
#define CUFFT_INVERSE 1

/* Earlier versions had 10, 12 and 15, and programs that name each result still list them. */
#define WARPSCOPE_CUFFT_RESULTS(X) \
  X(SUCCESS, 0)                    \
  X(INVALID_PLAN, 1)               \
  X(ALLOC_FAILED, 2)               \
  X(INVALID_TYPE, 3)               \
  X(INVALID_VALUE, 4)              \
  X(INTERNAL_ERROR, 5)             \
  X(EXEC_FAILED, 6)                \
  X(SETUP_FAILED, 7)               \
  X(INVALID_SIZE, 8)               \
  X(UNALIGNED_DATA, 9)             \
  X(INCOMPLETE_PARAMETER_LIST, 10) \
  X(INVALID_DEVICE, 11)            \
  X(PARSE_ERROR, 12)               \
  X(NO_WORKSPACE, 13)              \
  X(NOT_IMPLEMENTED, 14)           \
  X(LICENSE_ERROR, 15)             \
  X(NOT_SUPPORTED, 16)             \
  X(MISSING_DEPENDENCY, 17)        \
  X(NVRTC_FAILURE, 18)             \
  X(NVJITLINK_FAILURE, 19)         \
  X(NVSHMEM_FAILURE, 20)

typedef enum cufftResult_t {
#define WARPSCOPE_STATUS(name, value) CUFFT_##name = value,
  WARPSCOPE_CUFFT_RESULTS(WARPSCOPE_STATUS)
#undef WARPSCOPE_STATUS
} cufftResult;

typedef enum cufftType_t {
  CUFFT_C2C = 0x29,
  CUFFT_R2C = 0x2a,
  CUFFT_C2R = 0x2c,
  CUFFT_Z2Z = 0x69,
  CUFFT_D2Z = 0x6a,
  CUFFT_Z2D = 0x6c
} cufftType;

typedef int cufftHandle;
typedef float cufftReal;
typedef double cufftDoubleReal;
typedef cuComplex cufftComplex;
typedef cuDoubleComplex cufftDoubleComplex;

WARPSCOPE_BEGIN_C

cufftResult cufftGetVersion(int* version);
cufftResult cufftGetProperty(libraryPropertyType property, int* value);

cufftResult cufftCreate(cufftHandle* plan);
cufftResult cufftDestroy(cufftHandle plan);
cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream);
cufftResult cufftSetAutoAllocation(cufftHandle plan, int allocates);
cufftResult cufftSetWorkArea(cufftHandle plan, void* area);
cufftResult cufftGetSize(cufftHandle plan, size_t* bytes);

#define WARPSCOPE_FFT_MANY(Size)                                                                                       \
  int rank, Size *n, Size *inembed, Size istride, Size idist, Size *onembed, Size ostride, Size odist, cufftType type, \
      Size batch

/* Each shape can be planned at once, planned on a handle from cufftCreate, or only asked for its work area. */
#define WARPSCOPE_FFT_SHAPE(shape, ...)                                           \
  cufftResult cufftPlan##shape(cufftHandle* plan, __VA_ARGS__);                   \
  cufftResult cufftMakePlan##shape(cufftHandle plan, __VA_ARGS__, size_t* bytes); \
  cufftResult cufftGetSize##shape(cufftHandle plan, __VA_ARGS__, size_t* bytes);  \
  cufftResult cufftEstimate##shape(__VA_ARGS__, size_t* bytes);
WARPSCOPE_FFT_SHAPE(1d, int nx, cufftType type, int batch)
WARPSCOPE_FFT_SHAPE(2d, int nx, int ny, cufftType type)
WARPSCOPE_FFT_SHAPE(3d, int nx, int ny, int nz, cufftType type)
WARPSCOPE_FFT_SHAPE(Many, WARPSCOPE_FFT_MANY(int))
#undef WARPSCOPE_FFT_SHAPE
cufftResult cufftMakePlanMany64(cufftHandle plan, WARPSCOPE_FFT_MANY(long long), size_t* bytes);
cufftResult cufftGetSizeMany64(cufftHandle plan, WARPSCOPE_FFT_MANY(long long), size_t* bytes);

cufftResult cufftExecC2C(cufftHandle plan, cufftComplex* input, cufftComplex* output, int direction);
cufftResult cufftExecR2C(cufftHandle plan, cufftReal* input, cufftComplex* output);
cufftResult cufftExecC2R(cufftHandle plan, cufftComplex* input, cufftReal* output);
cufftResult cufftExecZ2Z(cufftHandle plan, cufftDoubleComplex* input, cufftDoubleComplex* output, int direction);
cufftResult cufftExecD2Z(cufftHandle plan, cufftDoubleReal* input, cufftDoubleComplex* output);
cufftResult cufftExecZ2D(cufftHandle plan, cufftDoubleComplex* input, cufftDoubleReal* output);

WARPSCOPE_END_C

#endif
