#pragma once

#include "sim/exec/events.hpp"

// The matrix instructions have no mask: all 32 lanes of a warp must execute them.

namespace warpscope {

class Block;

inline bool needsWholeWarp(const ptx::Instruction& collective) {
  return collective.spelling.find(".aligned") != std::string_view::npos;
}

/// Reports `collective` if it needs more than the `lanes` that execute it.
void checkWholeWarp(Block& block, const WarpId& warp, const ptx::Instruction& collective, LaneMask lanes);

}  // namespace warpscope
