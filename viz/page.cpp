#include "viz/page.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>

#include "sim/base/text_file.hpp"

namespace warpscope {
namespace {

std::string_view escapeCodeOf(Style style) {
  constexpr std::array kCodes{"", "1", "2", "1;31", "1;33", "1;36", "1;35", "32", "1;34"};
  return kCodes.at(static_cast<size_t>(style));
}

/// Calls `visit(codePoint, bytes)` for each character of valid UTF-8.
void forEachCharacter(std::string_view text, const auto& visit) {
  while (!text.empty()) {
    const auto lead = static_cast<unsigned char>(text.front());
    const std::string_view bytes = text.substr(0, std::max(1, std::countl_one(lead)));
    char32_t code = bytes.size() == 1 ? lead : lead & (0x7F >> bytes.size());
    for (const char next : bytes.substr(1)) code = code << 6 | (next & 0x3F);
    visit(code, bytes);
    text.remove_prefix(bytes.size());
  }
}

bool within(char32_t code, char32_t first, char32_t last) { return code >= first && code <= last; }

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  forEachCharacter(toUtf8(text), [&](char32_t code, std::string_view bytes) {
    const bool reordersText = within(code, 0x202A, 0x202E) || within(code, 0x2066, 0x2069);
    const bool control = code < ' ' || within(code, 0x7F, 0x9F) || reordersText;
    result += code == '\t' || code == '\n' ? " " : control ? "?" : bytes;
  });
  return result;
}

size_t columnsOf(std::string_view text) {
  size_t columns = 0;
  // wcwidth would need a locale, which belongs to the user's program.
  forEachCharacter(text, [&](char32_t code, std::string_view /*bytes*/) {
    const bool wide = within(code, 0x2E80, 0xD7A3) || within(code, 0xFF01, 0xFF60) || within(code, 0x1F300, 0x1FAFF);
    columns += within(code, 0x300, 0x36F) ? 0 : wide ? 2 : 1;
  });
  return columns;
}

Page& Page::add(std::string_view text, Style style) {
  const std::string safe = printable(text);
  const bool styled = options_.color && style != Style::Plain && !safe.empty();
  text_ += styled ? fmt::format("\x1b[{}m{}\x1b[0m", escapeCodeOf(style), safe) : safe;
  column_ += columnsOf(safe);
  return *this;
}

Page& Page::addWrapped(std::string_view prose, Style style) {
  const size_t indent = column_;
  std::string line;
  bool inCode = false;
  for (size_t start = 0, end = 0; end <= prose.size(); ++end) {
    // Code in backticks stays on one line, so that it can be copied.
    if (end < prose.size() && prose[end] == '`') inCode = !inCode;
    if (end < prose.size() && prose[end] != '\n' && (prose[end] != ' ' || inCode)) continue;
    const std::string word = printable(prose.substr(start, end - start));
    const bool afterBreak = start > 0 && prose[start - 1] == '\n';
    if (!line.empty() && (afterBreak || indent + columnsOf(line) + 1 + columnsOf(word) > options_.width)) {
      add(line, style).endLine().add(std::string(indent, ' '));
      line.clear();
    }
    line += line.empty() ? word : ' ' + word;
    start = end + 1;
  }
  return add(line, style);
}

Page& Page::padTo(size_t column) { return add(std::string(column > column_ ? column - column_ : 1, ' ')); }

Page& Page::endLine() {
  while (text_.ends_with(' ')) text_.pop_back();
  text_ += '\n';
  column_ = 0;
  return *this;
}

bool isTerminal(int descriptor) { return isatty(descriptor) != 0 && variable("TERM") != "dumb"; }

TextOptions textOptionsFor(int descriptor) {
  TextOptions options{.color = isTerminal(descriptor) && variable("NO_COLOR").empty()};
  winsize size{};
  if (ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0)
    options.width = std::min<unsigned>(size.ws_col, 120);
  std::array<char, PATH_MAX> folder{};
  if (getcwd(folder.data(), folder.size()) != nullptr) options.directory = folder.data();
  return options;
}

}  // namespace warpscope
