// Under -ftz=true or --use_fast_math, operations on floats take subnormal numbers for zero, and give none.
#pragma once

/// The form of a builtin or a library function that this compilation asks for: before##after, or before##_ftz##after.
#if defined(__CUDA_FTZ) && __CUDA_FTZ
#define __WARPSCOPE_FTZ(before, after) before##_ftz##after
#else
#define __WARPSCOPE_FTZ(before, after) before##after
#endif

/// For doubles, and for what keeps subnormal numbers under any option.
#define __WARPSCOPE_NO_FTZ(before, after) before##after
