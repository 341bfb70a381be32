#pragma once

#include <string>
#include <string_view>

namespace warpscope {

enum class Quotes { WhereNeeded, Always };

/// A cell that every spreadsheet shows as text, and none takes for a formula.
std::string csvCell(std::string_view text, Quotes quotes = Quotes::WhereNeeded);

}  // namespace warpscope
