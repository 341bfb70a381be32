#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpscope::ptx {

/// What syntax.inc says of an instruction's name. With neither a fault nor a signature, it says nothing.
struct Syntax {
  std::optional<std::string> fault;
  /// The operands of each form that the name fits, in the table's letters.
  std::vector<std::string_view> signatures;
};

Syntax syntaxOf(std::string_view spelling);

}  // namespace warpscope::ptx
