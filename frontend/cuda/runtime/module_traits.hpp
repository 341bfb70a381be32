#pragma once

#include <string>
#include <vector>

#include "sim/module.hpp"

namespace warpscope::cuda {

/// Tells the simulator what it must know about the compiler that made these units of PTX.
ModuleTraits traitsOf(const std::vector<std::string>& units);

}  // namespace warpscope::cuda
