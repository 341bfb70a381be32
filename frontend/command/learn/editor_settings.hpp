#pragma once

#include <string>

namespace warpscope::learn {

/// A `.clangd` file, with which an editor reads the CUDA sources in its folder as warpscope's compiler does.
std::string clangdSettings();

}  // namespace warpscope::learn
