#pragma once

#include "sim/analysis/analysis.hpp"
#include "sim/launch_findings.hpp"

namespace warpscope {

/// What a launch came to, beside its effect on memory.
struct LaunchYield {
  LaunchResults results;
  LaunchFindings findings;
};

}  // namespace warpscope
