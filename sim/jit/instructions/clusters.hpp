#pragma once

#include <optional>

#include "sim/jit/lowering.hpp"

namespace warpscope::jit {

/// The value of a special register about clusters, such as "%clusterid.x". Nothing for any other.
std::optional<Value> readClusterRegister(Lowering& function, std::string_view name);

/// Whether a shared address, or its generic form, points into another block of the cluster.
Value isInOtherBlock(Lowering& function, Value address);

}  // namespace warpscope::jit
