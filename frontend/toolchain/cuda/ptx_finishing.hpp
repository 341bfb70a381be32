#pragma once

#include <string>
#include <string_view>

#include "frontend/toolchain/cuda/compile_options.hpp"

namespace warpscope {

/// Adds to clang's PTX what clang has no flag for: the register limit, inlined calls, the oldest card that may run it,
/// and the mark of relocatable code.
std::string finishPtx(std::string_view ptx, const CompileOptions& options);

}  // namespace warpscope
