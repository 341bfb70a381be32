#pragma once

// Dynamic parallelism. What a grid launches runs after it, in order and with its tail launches last, which is one of
// the orders that a card may choose. A legacy cudaDeviceSynchronize in a kernel runs what is waiting at once.

#include "frontend/cuda/runtime/operations.hpp"

namespace warpscope::cuda {

/// Lets the device's kernels make the calls of cuda_device_runtime_api.h.
void provideDeviceRuntime(Device& device);

/// Runs one grid, but not what it launches.
Seconds runGrid(const Launch& launch, Seconds after, LaunchHooks hooks);

}  // namespace warpscope::cuda
