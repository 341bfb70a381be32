#pragma once

#include "sim/device/profile.hpp"
#include "sim/report/time_estimate.hpp"
#include "sim/timing/workload.hpp"

namespace warpscope::timing {

/// How busy a launch that takes `time` keeps the card.
Utilization utilizationOf(const Workload& work, const TimeEstimate& time, const DeviceProfile& device);

}  // namespace warpscope::timing
