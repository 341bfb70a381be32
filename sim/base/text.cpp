#include "sim/base/text.hpp"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "sim/base/error.hpp"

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

struct FileCloser {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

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

std::string readText(const std::string& path, size_t maxBytes) {
  const std::unique_ptr<std::FILE, FileCloser> file(std::fopen(path.c_str(), "rbe"));
  std::string text;
  std::array<char, 4096> buffer{};
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
    text.append(buffer.data(), std::fread(buffer.data(), 1, buffer.size(), file.get()));
    if (text.size() > maxBytes) throw InputError(fmt::format("{} is larger than {}", path, byteSize(maxBytes)));
  }
  if (!file || std::ferror(file.get()) != 0) {
    throw InputError(fmt::format("cannot read {}: {}", path, std::strerror(errno)));
  }
  return text;
}

std::string grouped(uint64_t number) {
  return number < 1000 ? std::to_string(number) : fmt::format("{},{:03}", grouped(number / 1000), number % 1000);
}

std::string counted(uint64_t number, std::string_view noun, std::string_view plural) {
  if (number == 1) return fmt::format("1 {}", noun);
  return plural.empty() ? fmt::format("{} {}s", grouped(number), noun) : fmt::format("{} {}", grouped(number), plural);
}

std::string decimal(double number) {
  std::string text = fmt::format("{:.1f}", number);
  if (text.ends_with(".0")) text.resize(text.size() - 2);
  return text;
}

std::string percent(double fraction) { return decimal(100 * fraction) + '%'; }

std::string byteSize(uint64_t bytes) {
  if (bytes < 1024) return counted(bytes, "byte");
  constexpr std::array kUnits{"KiB", "MiB", "GiB", "TiB"};
  double size = static_cast<double>(bytes) / 1024;
  size_t unit = 0;
  for (; size >= 1024 && unit + 1 < kUnits.size(); ++unit) size /= 1024;
  return fmt::format("{} {}", decimal(size), kUnits[unit]);
}

std::string shapeText(Dim3 shape) {
  if (shape.z != 1) return fmt::format("{}x{}x{}", shape.x, shape.y, shape.z);
  return shape.y != 1 ? fmt::format("{}x{}", shape.x, shape.y) : grouped(shape.x);
}

std::string laneList(LaneMask lanes) {
  std::vector<std::string> runs;
  std::vector<unsigned> starts;
  for (LaneMask rest = lanes; rest != 0;) {
    const unsigned first = firstLane(rest), length = std::countr_one(rest >> first);
    starts.push_back(first);
    runs.push_back(length == 1 ? std::to_string(first) : fmt::format("{}-{}", first, first + length - 1));
    rest &= ~firstLanes(first + length);
  }
  if (runs.empty()) return "no lanes";
  if (runs.size() > 4) {
    // An ellipsis promises a pattern.
    const unsigned period = starts[1] - starts[0];
    const bool repeats = (lanes >> period) >> starts[0] == (lanes & firstLanes(starts[runs.size() - 1])) >> starts[0];
    return fmt::format("lanes {}, {}, {}{}", runs[0], runs[1], runs[2],
                       repeats ? ", ... " + runs.back() : fmt::format(" and {} more", laneCount(lanes >> starts[3])));
  }
  std::string text = (laneCount(lanes) == 1 ? "lane " : "lanes ") + runs[0];
  for (size_t i = 1; i < runs.size(); ++i) text += (i + 1 == runs.size() ? " and " : ", ") + runs[i];
  return text;
}

std::string_view relativeTo(std::string_view folder, std::string_view path) {
  if (folder.ends_with('/')) folder.remove_suffix(1);
  const bool inside = !folder.empty() && path.starts_with(folder) && path.substr(folder.size()).starts_with('/');
  return inside ? path.substr(folder.size() + 1) : path;
}

std::string shortKernelName(std::string_view kernel) {
  if (kernel.starts_with("void ")) kernel.remove_prefix(5);
  if (kernel.ends_with(')')) {
    int depth = 0;
    for (size_t i = kernel.size() - 1; i > 0; --i) {
      depth += kernel[i] == ')' ? 1 : kernel[i] == '(' ? -1 : 0;
      if (depth > 0) continue;
      kernel = kernel.substr(0, i);
      break;
    }
  }
  constexpr std::string_view kAnonymous = "(anonymous namespace)::";
  std::string name(kernel);
  for (size_t at = 0; (at = name.find(kAnonymous)) != std::string::npos;) name.erase(at, kAnonymous.size());
  return name;
}

}  // namespace warpscope
