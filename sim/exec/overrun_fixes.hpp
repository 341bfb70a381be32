#pragma once

#include <string>

#include "sim/exec/array_view.hpp"

namespace warpscope {

/// One thread's access outside an array.
struct Overrun {
  const Launch& launch;
  const ArrayView& array;
  DeviceAddress address;
  uint64_t block;
  uint32_t thread;
};

/// Works out from the index, the array's size and the thread's place in the grid which mistake it is, and gives the
/// cure. A guard is offered only where one would help.
std::string fixForOverrun(const Overrun& overrun);

}  // namespace warpscope
