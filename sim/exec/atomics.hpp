#pragma once

#include "sim/jit/abi.hpp"

namespace warpscope {

struct AccessEffect {
  bool wrote = false;
  bool changedMemory = false;
};

/// Does one lane's atomic or volatile access, and leaves what it read in the request.
/// `contended` says that other host threads may be doing atomics on the same memory.
AccessEffect performOrderedAccess(const ptx::Site& site, jit::Operands& request, bool contended);

/// Whether the kernel's results and counters can depend on the order of its blocks, races aside.
bool dependsOnBlockOrder(const ptx::KernelPlan& plan);

}  // namespace warpscope
