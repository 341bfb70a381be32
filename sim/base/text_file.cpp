#include "sim/base/text_file.hpp"

#include "sim/base/input_file.hpp"

namespace warpscope {
namespace {

/// The length of the well-formed UTF-8 sequence that starts `text`, or 0 (Unicode, table 3-7).
size_t sequenceLength(std::string_view text) {
  const auto byte = [&](size_t i) { return i < text.size() ? static_cast<unsigned char>(text[i]) : 0; };
  const int lead = byte(0);
  if (lead < 0x80) return 1;
  if (lead < 0xC2 || lead > 0xF4) return 0;
  const size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  const int lowest = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
  const int highest = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
  if (byte(1) < lowest || byte(1) > highest) return 0;
  for (size_t i = 2; i < length; ++i) {
    if ((byte(i) & 0xC0) != 0x80) return 0;
  }
  return length;
}

}  // namespace

std::string toUtf8(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    const size_t length = sequenceLength(text);
    if (length > 0) {
      result += text.substr(0, length);
    } else {
      const auto latin1 = static_cast<unsigned char>(text.front());
      result += static_cast<char>(0xC0 | latin1 >> 6);
      result += static_cast<char>(0x80 | (latin1 & 0x3F));
    }
    text.remove_prefix(length > 0 ? length : 1);
  }
  return result;
}

std::vector<std::string> splitLines(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::vector<std::string> lines;
  while (!text.empty()) {
    const size_t end = text.find_first_of("\r\n");
    lines.push_back(toUtf8(text.substr(0, end)));
    if (end == std::string_view::npos) break;
    text.remove_prefix(end + (text.substr(end, 2) == "\r\n" ? 2 : 1));
  }
  return lines;
}

std::string readText(const std::string& path, size_t maxBytes) { return InputFile(path, maxBytes).readRest(); }

}  // namespace warpscope
