#pragma once

// Launches and streams take their attributes from one enumeration. These fail as a card's runtime would.

#include "frontend/cuda/runtime/operations.hpp"

namespace warpscope::cuda {

/// The shape of a launch on the current device, with what its attributes say.
LaunchShape shapeOf(const cudaLaunchConfig_t& configuration);
void applyAttribute(LaunchShape& shape, cudaLaunchAttributeID id, const cudaLaunchAttributeValue& value);

void setStreamAttribute(Stream& stream, cudaLaunchAttributeID id, const cudaLaunchAttributeValue& value);
cudaLaunchAttributeValue streamAttribute(Stream& stream, cudaLaunchAttributeID id);

}  // namespace warpscope::cuda
