#pragma once

namespace warpscope {

/// If this variable is set, a program that ends in order keeps its own exit status, though errors were found in it.
inline constexpr const char* kOwnStatusVariable = "WARPSCOPE_OWN_STATUS";

}  // namespace warpscope
