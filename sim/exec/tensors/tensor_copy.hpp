#pragma once

#include "sim/exec/warp.hpp"

namespace warpscope {

/// Makes, at once, the tensor copy that one lane has handed in at the end of `segment`. False if that ends the thread.
/// For a reduction the block must have the turn.
bool copyBox(Warp& warp, unsigned lane, const ptx::Segment& segment);

}  // namespace warpscope
