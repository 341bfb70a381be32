#include "report/source_tokens.hpp"

#include <algorithm>
#include <cctype>

namespace warpscope {
namespace {

bool isDigit(char letter) { return letter >= '0' && letter <= '9'; }
bool isInWord(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }
bool startsNumber(std::string_view text) {
  return isDigit(text[0]) || (text[0] == '.' && text.size() > 1 && isDigit(text[1]));
}

size_t tokenLength(std::string_view text) {
  const bool isNumber = startsNumber(text);
  size_t end = 1;
  for (; (isNumber || isInWord(text[0])) && end < text.size(); ++end) {
    const bool signsExponent = (text[end] == '-' || text[end] == '+') && (text[end - 1] == 'e' || text[end - 1] == 'E');
    if (!isInWord(text[end]) && !(isNumber && (text[end] == '.' || signsExponent))) break;
  }
  return end;
}

}  // namespace

std::vector<std::string_view> tokensOf(std::string_view line) {
  std::vector<std::string_view> tokens;
  const auto skipPast = [&](std::string_view end, size_t from) {
    line.remove_prefix(std::min(std::min(line.find(end, from), line.size()) + end.size(), line.size()));
  };
  while (!line.empty() && !line.starts_with("//")) {
    if (line.starts_with("/*")) {
      skipPast("*/", 2);
    } else if (line[0] == '"') {
      skipPast("\"", 1);
    } else {
      const size_t length = tokenLength(line);
      if (line[0] != ' ' && line[0] != '\t') tokens.push_back(line.substr(0, length));
      line.remove_prefix(length);
    }
  }
  return tokens;
}

bool isName(std::string_view token) { return isInWord(token[0]) && !isDigit(token[0]); }

bool isDoubleLiteral(std::string_view token) {
  const bool isReal = startsNumber(token) && token.find_first_of(".eE") != std::string_view::npos;
  return isReal && token.find_first_of("xX") == std::string_view::npos &&
         (isDigit(token.back()) || token.back() == '.');
}

}  // namespace warpscope
