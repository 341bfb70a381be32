#pragma once

#include "sim/analysis/races/race_finding.hpp"

namespace warpscope::races {

/// The finding for two accesses that are in order, of which the second may yet miss the first.
Finding describeMissingFence(const Race& race, const Launch& launch);

}  // namespace warpscope::races
