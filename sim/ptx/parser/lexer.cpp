#include "sim/ptx/parser/lexer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "sim/ptx/parser/constants.hpp"
#include "sim/ptx/parser/malformed_ptx.hpp"

namespace warpscope::ptx {
namespace {

constexpr std::string_view kAnnotation = "//@warpscope ";
constexpr size_t kLongestQuote = 100;

bool isDigit(char c) { return c >= '0' && c <= '9'; }
bool isLetter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }
bool isNamePart(char c) { return isLetter(c) || isDigit(c) || c == '_' || c == '$'; }

std::string printable(std::string_view text) {
  std::string result(text.substr(0, kLongestQuote));
  std::ranges::replace_if(result, [](char c) { return c < ' ' || c > '~'; }, ' ');
  return result;
}

}  // namespace

Lexer::Lexer(std::string_view text) : text_(text), rest_(text) {
  if (rest_.starts_with("\xEF\xBB\xBF")) rest_.remove_prefix(3);
  next_ = scan();
}

Token Lexer::peekFurther() {
  const std::string_view rest = rest_;
  const uint32_t line = line_;
  const size_t annotations = annotations_.size();
  const Token token = scan();
  rest_ = rest;
  line_ = line;
  annotations_.resize(annotations);
  return token;
}

Token Lexer::take() {
  if (at(Token::End)) fail("the text ends too early");
  return std::exchange(next_, scan());
}

bool Lexer::accept(std::string_view text) {
  if (!at(text)) return false;
  take();
  return true;
}

void Lexer::expect(std::string_view text) {
  if (!accept(text)) failExpecting(fmt::format("'{}'", text));
}

std::string_view Lexer::expect(Token::Kind kind, std::string_view what) {
  if (!at(kind)) failExpecting(what);
  return take().text;
}

uint64_t Lexer::expectCount(std::string_view what, uint64_t limit) {
  const auto value = at(Token::Number) ? integerLiteral(next_.text) : std::nullopt;
  if (!value) failExpecting(what);
  if (*value > limit) fail(fmt::format("{} is {}, and the most is {}", what, *value, limit));
  take();
  return *value;
}

void Lexer::skipPast(std::string_view text) {
  while (!accept(text)) take();
}

void Lexer::skipRestOfLine(uint32_t line) {
  while (!at(Token::End) && next_.line == line) take();
}

void Lexer::failAt(uint32_t line, std::string_view message) const {
  std::string_view quote = text_;
  for (uint32_t i = 1; i < line; ++i) quote.remove_prefix(std::min(quote.size(), quote.find('\n') + 1));
  quote = quote.substr(0, quote.find('\n'));
  throw MalformedPtx(fmt::format("malformed PTX at line {}: {}\n  {}", line, message, printable(quote)), line, message);
}

void Lexer::failExpecting(std::string_view what) const {
  if (at(Token::End)) fail(fmt::format("expected {}, but the text ends", what));
  fail(fmt::format("expected {}, found '{}'", what, printable(next_.text)));
}

void Lexer::skipSpaceAndComments() {
  while (!rest_.empty()) {
    size_t length = 1;
    if (rest_.starts_with("//")) {
      length = std::min(rest_.size(), rest_.find('\n'));
      if (rest_.starts_with(kAnnotation)) annotations_.push_back(rest_.substr(0, length).substr(kAnnotation.size()));
    } else if (rest_.starts_with("/*")) {
      const size_t end = rest_.find("*/", 2);
      if (end == std::string_view::npos) failAt(line_, "a comment is never closed");
      length = end + 2;
    } else if (static_cast<unsigned char>(rest_[0]) > ' ') {
      return;
    }
    line_ += std::count(rest_.begin(), rest_.begin() + length, '\n');
    rest_.remove_prefix(length);
  }
}

size_t Lexer::lengthOfNumber() const {
  const bool decimal = rest_.size() < 2 || !isLetter(rest_[1]) || (rest_[1] | 0x20) == 'e';
  size_t length = 1;
  for (; length < rest_.size(); ++length) {
    const char c = rest_[length];
    const bool exponentSign = decimal && (c == '+' || c == '-') && (rest_[length - 1] | 0x20) == 'e';
    if (!isNamePart(c) && c != '.' && !exponentSign) break;
  }
  return length;
}

size_t Lexer::lengthOfName(bool withDots) const {
  size_t length = 1;
  while (length < rest_.size()) {
    if (isNamePart(rest_[length]) || (withDots && rest_[length] == '.')) {
      ++length;
    } else if (rest_.substr(length).starts_with("::")) {
      length += 2;
    } else {
      break;
    }
  }
  return length;
}

size_t Lexer::lengthOfString() const {
  for (size_t i = 1; i < rest_.size() && rest_[i] != '\n'; ++i) {
    if (rest_[i] == '"') return i + 1;
    if (rest_[i] == '\\') ++i;
  }
  failAt(line_, "a string is never closed");
}

Token Lexer::scan() {
  skipSpaceAndComments();
  if (rest_.empty()) return {Token::End, {}, line_};

  const char first = rest_[0];
  const auto cut = [&](Token::Kind kind, size_t length) {
    const Token token{kind, kind == Token::String ? rest_.substr(1, length - 2) : rest_.substr(0, length), line_};
    rest_.remove_prefix(length);
    return token;
  };
  if (isDigit(first)) return cut(Token::Number, lengthOfNumber());
  if (isNamePart(first) || first == '%') return cut(Token::Word, lengthOfName(true));
  if (first == '.') return cut(Token::Directive, lengthOfName(false));
  if (first == '"') return cut(Token::String, lengthOfString());
  return cut(Token::Punctuation, rest_.starts_with("<<") || rest_.starts_with(">>") ? 2 : 1);
}

std::string unescape(std::string_view text) {
  const auto isOctal = [&](size_t i) { return i < text.size() && text[i] >= '0' && text[i] <= '7'; };
  std::string result;
  for (size_t i = 0; i < text.size();) {
    if (text[i] == '\\' && isOctal(i + 1)) {
      int code = 0;
      for (const size_t end = ++i + 3; i < end && isOctal(i); ++i) code = code * 8 + text[i] - '0';
      result += static_cast<char>(code);
    } else {
      if (text[i] == '\\' && i + 1 < text.size()) ++i;
      result += text[i++];
    }
  }
  return result;
}

}  // namespace warpscope::ptx
