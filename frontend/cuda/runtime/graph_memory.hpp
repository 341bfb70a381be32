#pragma once

#include "frontend/cuda/runtime/allocations.hpp"

namespace warpscope::cuda {

/// A graph's launch takes the memory of one of its allocations, and the device keeps that until it is trimmed.
void holdGraphMemory(Device& device, const std::shared_ptr<GraphMemory>& memory);

}  // namespace warpscope::cuda
