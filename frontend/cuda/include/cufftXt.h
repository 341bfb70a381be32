/* The calls of cuFFT's extended API that warpscope stands in for. docs/libraries.md lists them. */
#ifndef _CUFFTXT_H_
#define _CUFFTXT_H_

#include "cufft.h"

WARPSCOPE_BEGIN_C

cufftResult cufftXtMakePlanMany(cufftHandle plan, int rank, long long* n, long long* inembed, long long istride,
                                long long idist, cudaDataType inputType, long long* onembed, long long ostride,
                                long long odist, cudaDataType outputType, long long batch, size_t* bytes,
                                cudaDataType executionType);
cufftResult cufftXtExec(cufftHandle plan, void* input, void* output, int direction);

WARPSCOPE_END_C

#endif
