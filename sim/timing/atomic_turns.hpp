#pragma once

#include "sim/device/access_cost.hpp"
#include "sim/ptx/kernel_plan.hpp"

// How many turns one warp's atomic takes. The rules are fitted to the `add-` lines of
// benchmarks/time_model/constants.cu.

namespace warpscope::timing {

/// Where ptxas can tell that all lanes update one integer, it has the warp combine their values and send one lane.
bool isCombinedInWarp(const ptx::Site& site, const ptx::KernelPlan& plan);

/// In a turn, L2 updates each word of one sector at most once.
unsigned globalTurnsOf(const LaneAddresses& request);

/// Shared memory has atomics only for 32-bit integers. Any other is a loop around a compare-and-swap.
bool isRetried(const ptx::Site& site);
unsigned sharedTurnsOf(const ptx::Site& site, const LaneAddresses& request);

}  // namespace warpscope::timing
