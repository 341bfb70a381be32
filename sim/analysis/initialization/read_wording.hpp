#pragma once

#include "sim/exec/events.hpp"
#include "sim/exec/launch.hpp"

namespace warpscope {

/// A lane of `access` reads `address`, which nothing has written.
Finding describeUnwrittenRead(const Launch& launch, const Access& access, unsigned lane, DeviceAddress address);

Finding describeUnwrittenTexel(const Launch& launch, const ptx::Instruction& fetch, const WarpId& warp, unsigned lane);

/// Some threads use a variable that has no value. `mark` is one for which `ptx::marksMissingValue` holds.
Finding describeMissingValue(const Launch& launch, const ptx::Instruction& mark);

}  // namespace warpscope
