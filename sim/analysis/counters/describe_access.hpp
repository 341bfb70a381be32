#pragma once

#include "sim/device/access_cost.hpp"
#include "sim/exec/launch.hpp"
#include "sim/report/access_sample.hpp"

namespace warpscope {

/// A request in the user's terms: its array, and where in that each lane went. The costs and the warp are left blank.
AccessSample describeAccess(const Launch& launch, const ptx::Site& site, ptx::Space space,
                            const LaneAddresses& request);

}  // namespace warpscope
