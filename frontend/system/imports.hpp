#pragma once

#include <initializer_list>
#include <string_view>

namespace warpscope {

/// Whether the program, or a loaded library other than this one, has a dynamic symbol with one of `parts` in its name.
bool programImports(std::initializer_list<std::string_view> parts);

}  // namespace warpscope
