#pragma once

#include "sim/exec/device_heap.hpp"
#include "sim/exec/system_call.hpp"

namespace warpscope {

/// `vprintf`, `malloc`, `free` and `__assertfail`.
SystemCalls standardSystemCalls(const Memory& memory, DeviceHeap& heap);

}  // namespace warpscope
