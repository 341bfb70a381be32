#include "frontend/cuda/runtime/per_thread_stream.hpp"

#include "frontend/cuda/driver/context.hpp"

// The build lists the calls.
#include <per_thread_driver_calls.inc>
