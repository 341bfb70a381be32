#pragma once

#include <string>
#include <string_view>

#include "frontend/toolchain/cuda/compile_options.hpp"

namespace warpscope {

/// The prerequisites in the first rule of a file that `-MD` wrote.
Words parseDependencyRule(std::string_view rule);

/// The reverse. With `phonyHeaders`, each prerequisite but the first also gets an empty rule, as with `-MP`.
std::string formatDependencyRule(const std::string& target, const Words& prerequisites, bool phonyHeaders);

}  // namespace warpscope
