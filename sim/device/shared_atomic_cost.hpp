#pragma once

#include "sim/device/access_cost.hpp"

// The wavefronts of a warp's atomic in shared memory, if no other warp gets in its way.

namespace warpscope {

enum class SharedAtomic {
  Plain,
  Increment,  ///< Adds the constant 1. The card counts the lanes of each word at once.
  CompareAndSwap,
  Retried,  ///< The card has no such instruction. It loads and swaps until each lane has succeeded.
};

struct SharedAtomicCost {
  uint32_t wavefronts = 0;
  uint32_t loadWavefronts = 0;  ///< The part that a retried one spends on loading.
};

SharedAtomicCost sharedAtomicCostOf(const LaneAddresses& request, SharedAtomic kind);

}  // namespace warpscope
