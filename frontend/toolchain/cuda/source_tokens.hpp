#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace warpscope {

/// A word, a number, a literal or a single punctuation mark of a C++ source.
struct SourceToken {
  std::string_view text;  ///< Points into the source.
  size_t offset = 0;
  unsigned directive = 0;  ///< The same for all tokens of one preprocessor directive, and 0 outside any.

  size_t end() const { return offset + text.size(); }
  bool isWord() const;
};

/// Leaves out comments and white space. Macros are not expanded, and any bytes are accepted.
std::vector<SourceToken> tokenizeSource(std::string_view source);

}  // namespace warpscope
