#include "sim/base/text.hpp"

#include <fmt/core.h>

#include <array>

namespace warpscope {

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
