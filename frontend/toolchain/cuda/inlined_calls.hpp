#pragma once

#include <string>

namespace warpscope {

/// Turns the made-up files in which passes/user_lines.cpp has noted where code was inlined into the `inlined_at` of
/// `.loc` directives, as nvcc writes them.
std::string withInlinedCalls(std::string ptx);

}  // namespace warpscope
