#pragma once

#include "sim/analysis/analysis.hpp"

namespace warpscope {

/// For a launch that is not checked: notes which bytes it writes, so that later checks do not take them for unwritten.
std::unique_ptr<Analysis> markWrites(const Launch& launch);

}  // namespace warpscope
