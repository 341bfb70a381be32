#pragma once

#include "sim/exec/system_call.hpp"

namespace warpscope {

/// `vprintf(format, arguments)`, where each argument lies at the next multiple of its size.
void devicePrintf(SystemCall& call);

}  // namespace warpscope
