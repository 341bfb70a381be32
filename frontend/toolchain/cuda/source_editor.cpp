#include "frontend/toolchain/cuda/source_editor.hpp"

#include <algorithm>

namespace warpscope {

bool isOneOf(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

std::string SourceEditor::withReplacements() const {
  std::string result;
  size_t copied = 0;
  for (const auto& [index, replacement] : replacements_) {
    result.append(source_.substr(copied, tokens_[index].offset - copied)).append(replacement);
    copied = tokens_[index].end();
  }
  return result.append(source_.substr(copied));
}

size_t SourceEditor::next(size_t i, std::initializer_list<std::string_view> marks) const {
  for (int depth = 0; i < tokens_.size() && depth >= 0; ++i) {
    if (depth == 0 && isOneOf(text(i), marks)) return i;
    if (isOneOf(text(i), {"(", "[", "{"})) ++depth;
    if (isOneOf(text(i), {")", "]", "}"})) --depth;
  }
  return tokens_.size();
}

size_t SourceEditor::startOfName(size_t end) const {
  size_t i = end - 1;
  for (int angles = 0; i > 0 && (angles > 0 || text(i) == ">"); --i) {
    angles += text(i) == ">" ? 1 : text(i) == "<" ? -1 : 0;
  }
  if (i < 3 || text(i - 1) != ":" || text(i - 2) != ":") return i;
  return tokens_[i - 3].isWord() || text(i - 3) == ">" ? startOfName(i - 2) : i - 2;
}

}  // namespace warpscope
