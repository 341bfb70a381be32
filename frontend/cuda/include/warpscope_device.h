// Everything that a .cu file may use on the device without an #include.
#pragma once

#ifdef __CUDA__

#include "vector_functions.h"

#include "warpscope/atomics.h"
#include "warpscope/built_in_variables.h"
#include "warpscope/conversions.h"
#include "warpscope/float_intrinsics.h"
#include "warpscope/integer_intrinsics.h"
#include "warpscope/memory_access.h"
#include "warpscope/older_names.h"
#include "warpscope/ordered_atomics.h"
#include "warpscope/packed_intrinsics.h"
#include "warpscope/surfaces.h"
#include "warpscope/synchronization.h"
#include "warpscope/textures.h"
#include "warpscope/warp.h"

// The device's overloads come before the standard headers, whose `using ::sin` then takes them into std.
#include "warpscope/c_library.h"
#include "warpscope/math_library.h"
#include "warpscope/min_max.h"

#include "warpscope/standard_headers.h"

#include "warpscope/host_math.h"

#endif

// Clang embeds a file's device code only if it has a kernel or a variable, but another file may call its functions.
#if defined(__CUDACC_RDC__) && defined(__CUDA__)
__attribute__((used)) static __device__ char __warpscopeKeepsDeviceCode;
#endif
