#pragma once

#include "sim/base/code_cache.hpp"

namespace warpscope::jit {

struct CompileOptions {
  bool tracksUndefined = false;  ///< Follows the values that shuffles read from absent lanes.
  bool counts = false;           ///< Listeners may ask for totals. Without this, code for warps keeps none.
  bool forDebugger = false;      ///< With source lines, and hardly optimised. Only code for one thread has them.
  /// Each strip of eight lanes has one `threadIdx.y` and `z`, and starts at a multiple of eight in `x`.
  bool stripsLieInRows = false;
  CodeCache cache;  ///< Empty for no cache.
};

}  // namespace warpscope::jit
