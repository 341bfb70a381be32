#include "frontend/cuda/runtime/per_thread_stream.hpp"

// The build lists the calls.
#include <per_thread_runtime_calls.inc>

WARPSCOPE_PER_THREAD(__cudaLaunchKernel_ptsz, cudaLaunchKernel)
