#pragma once

#include "sim/base/sanitizers.hpp"

// Compiles a function also for AVX2, and lets the loader choose. A sanitizer's runtime is not ready that early.
#if defined(__x86_64__) && !defined(WARPSCOPE_SANITIZED)
#define WARPSCOPE_VECTORIZED __attribute__((target_clones("avx2", "default")))
#else
#define WARPSCOPE_VECTORIZED
#endif
