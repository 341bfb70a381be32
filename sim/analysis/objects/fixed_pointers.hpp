#pragma once

#include <vector>

#include "sim/ptx/kernel_plan.hpp"

namespace warpscope {

/// For `ptx::factsOf`: the sites that index one and the same pointer throughout a launch, though they load it from
/// memory.
struct FixedPointers {
  explicit FixedPointers(const ptx::KernelPlan& plan);

  std::vector<bool> bySite;
};

}  // namespace warpscope
