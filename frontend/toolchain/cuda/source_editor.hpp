#pragma once

#include <initializer_list>
#include <map>
#include <string>

#include "frontend/toolchain/cuda/source_tokens.hpp"

namespace warpscope {

bool isOneOf(std::string_view word, std::initializer_list<std::string_view> words);

/// The base of what rewrites a source token by token. Tokens are named by their index.
class SourceEditor {
 public:
  explicit SourceEditor(std::string_view source) : source_(source), tokens_(tokenizeSource(source)) {}

  std::string withReplacements() const;

 protected:
  /// Empty past either end, so that patterns need no bounds checks.
  std::string_view text(size_t i) const { return i < tokens_.size() ? tokens_[i].text : std::string_view(); }

  /// The first token from `i` on that is one of `marks` and in no bracket opened since; the end if there is none.
  size_t next(size_t i, std::initializer_list<std::string_view> marks) const;

  /// Walks back over `space::Class<T>::name<U>`, which `end` follows.
  size_t startOfName(size_t end) const;

  std::string_view source_;
  std::vector<SourceToken> tokens_;
  std::map<size_t, std::string> replacements_;
};

}  // namespace warpscope
