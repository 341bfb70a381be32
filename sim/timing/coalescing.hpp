#pragma once

#include "sim/report/counters.hpp"
#include "sim/timing/workload.hpp"

namespace warpscope::timing {

/// What a launch would move if each of its global loads and stores touched only its ideal number of sectors.
/// `otherWavefronts` is the part of `traffic.l1Wavefronts` that is not theirs.
Traffic ifCoalesced(Traffic traffic, const Counters& counters, double otherWavefronts);

}  // namespace warpscope::timing
