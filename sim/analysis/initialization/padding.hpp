#pragma once

#include "sim/ptx/kernel_plan.hpp"

namespace warpscope {

/// Padding lies in the same aligned run of this many bytes as the member before it.
inline constexpr unsigned kPaddingReach = 16;

/// The elements of a load that may be a struct's padding, or a member that is not set yet: the load fetches a piece
/// of something larger, and the element is only stored again. Bit `i` stands for element `i`.
uint8_t elementsThatMayBePadding(const ptx::KernelPlan& plan, const ptx::Site& load);

/// For a load of local memory. False if it is known to read an array of numbers.
bool mayHavePadding(const ptx::KernelPlan& plan, const ptx::Site& load);

}  // namespace warpscope
