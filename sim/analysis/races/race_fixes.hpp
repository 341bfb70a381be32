#pragma once

#include <string>

#include "sim/analysis/races/race_finding.hpp"

namespace warpscope::races {

/// Chooses the cure from how far apart the threads are, and from what the kernel is doing. `contended` tells that
/// several threads execute the race's store on one element, which no barrier can keep apart.
std::string fixForRace(const Race& race, bool contended, const Launch& launch);

}  // namespace warpscope::races
