#pragma once

#include <sched.h>

namespace warpscope {

/// The cores that this process may use, which in a container are fewer than the machine's.
inline unsigned availableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace warpscope
