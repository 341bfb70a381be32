#pragma once

#include <optional>

#include "sim/exec/launch.hpp"

// Which memory an access of a launch goes to, as far as the code and the arguments show before it runs.

namespace warpscope {

inline bool mayBeGlobal(const ptx::Site& site) {
  return site.space == ptx::Space::Global || site.space == ptx::Space::Generic;
}

/// The allocation behind an origin. Null if there is none, as for a null pointer or a shared array; empty if unknown.
std::optional<const Allocation*> allocationOf(const ptx::Origin& origin, const Launch& launch);

}  // namespace warpscope
