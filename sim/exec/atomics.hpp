#pragma once

#include "sim/exec/lanes_where.hpp"
#include "sim/jit/abi.hpp"

namespace warpscope {

/// A warp's atomic or volatile access.
struct OrderedAccess {
  const ptx::Site& site;
  jit::Operands& operands;      ///< They hold what the lanes write, and get what they read.
  jit::Row<std::byte*> places;  ///< Where each lane's access really goes.
  LaneMask inGlobal = 0;
  bool contended = false;  ///< Other host threads may be doing atomics on the same global memory.
};

struct AccessEffect {
  LaneMask wrote = 0;
  bool changedMemory = false;
};

/// Makes the access for `lanes`, one after another.
AccessEffect performOrderedAccess(const OrderedAccess& access, std::span<const uint8_t> lanes);

/// Whether the kernel's results and counters can depend on the order of its blocks, races aside.
bool dependsOnBlockOrder(const ptx::KernelPlan& plan);

}  // namespace warpscope
