#pragma once

#include <string_view>
#include <vector>

namespace warpscope {

/// A line of C or C++ as names, numbers and single signs, without its comments and strings. They point into `line`.
std::vector<std::string_view> tokensOf(std::string_view line);

bool isName(std::string_view token);

/// "0.5", "1e-3" or "2.", and not "0.5f".
bool isDoubleLiteral(std::string_view token);

}  // namespace warpscope
