#pragma once

#include "sim/memory/allocation.hpp"

namespace warpscope {

/// The host writes to managed and pinned memory unseen, but Linux knows which pages of a new mapping were ever touched.
/// This marks those as written in the allocation's shadow, or all of them if the system does not say.
void markTouchedPages(const Allocation& allocation);

}  // namespace warpscope
