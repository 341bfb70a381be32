#include "frontend/toolchain/cuda/source_tokens.hpp"

#include <algorithm>
#include <cctype>
#include <string>

namespace warpscope {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

bool isWordCharacter(unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '$' || c >= 0x80; }

size_t lengthThrough(std::string_view text, std::string_view closing, size_t from) {
  const size_t found = text.find(closing, from);
  return found == std::string_view::npos ? text.size() : found + closing.size();
}

size_t continuationLength(std::string_view text) {
  return text.starts_with("\\\n") ? 2 : text.starts_with("\\\r\n") ? 3 : 0;
}

/// The length of the comment or white space that `text` starts with. A newline is not white space here.
size_t blankLength(std::string_view text) {
  if (text.starts_with("/*")) return lengthThrough(text, "*/", 2);
  if (text.starts_with("//")) {
    size_t length = 2;
    while (length < text.size() && text[length] != '\n') {
      length += std::max<size_t>(1, continuationLength(text.substr(length)));
    }
    return length;
  }
  return text[0] != '\n' && std::isspace(static_cast<unsigned char>(text[0])) != 0 ? 1 : continuationLength(text);
}

/// A quote with no partner, as in the prose of an `#if 0`, ends with its line.
size_t quotedLength(std::string_view text) {
  size_t length = 1;
  while (length < text.size() && text[length] != '\n') {
    if (text[length] == text[0]) return length + 1;
    length += text[length] == '\\' ? std::max<size_t>(2, continuationLength(text.substr(length))) : 1;
  }
  return std::min(length, text.size());
}

size_t tokenLength(std::string_view text) {
  if (text[0] == '"' || text[0] == '\'') return quotedLength(text);
  const bool isNumber = std::isdigit(static_cast<unsigned char>(text[0])) != 0;
  size_t length = 0;
  while (length < text.size() && (isWordCharacter(text[length]) || (isNumber && text[length] == '\''))) ++length;
  const std::string_view word = text.substr(0, length);
  const bool isRawPrefix = word == "R" || word == "LR" || word == "uR" || word == "UR" || word == "u8R";
  if (isRawPrefix && text.substr(length).starts_with('"')) {
    const std::string_view delimiter = text.substr(length + 1, text.find('(') - length - 1);
    return lengthThrough(text, ')' + std::string(delimiter) + '"', length);
  }
  return std::max<size_t>(length, 1);
}

}  // namespace

bool SourceToken::isWord() const {
  return !text.empty() && isWordCharacter(text[0]) && std::isdigit(static_cast<unsigned char>(text[0])) == 0;
}

std::vector<SourceToken> tokenizeSource(std::string_view source) {
  std::vector<SourceToken> tokens;
  unsigned directives = 0, directive = 0;
  bool atLineStart = true;
  for (size_t at = source.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0; at < source.size();) {
    const std::string_view rest = source.substr(at);
    if (const size_t blank = blankLength(rest)) {
      at += blank;
    } else if (rest[0] == '\n') {
      atLineStart = true;
      directive = 0;
      ++at;
    } else {
      if (atLineStart && rest[0] == '#') directive = ++directives;
      atLineStart = false;
      tokens.push_back({rest.substr(0, tokenLength(rest)), at, directive});
      at = tokens.back().end();
    }
  }
  return tokens;
}

}  // namespace warpscope
