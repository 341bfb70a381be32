#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/dim3.hpp"
#include "sim/base/lanes.hpp"

namespace warpscope {

/// "12,345"
std::string grouped(uint64_t number);

/// "1 block", "12,345 blocks"
std::string counted(uint64_t number, std::string_view noun, std::string_view plural = {});

/// To one decimal, and with none if that is zero: "4", "4.5".
std::string decimal(double number);

/// "37.5%" for 0.375
std::string percent(double fraction);

/// "100 bytes", "4.5 KiB"
std::string byteSize(uint64_t bytes);

/// "256", "32x8"
std::string shapeText(Dim3 shape);

/// "lane 3", "lanes 0-15", "lanes 0, 2, 4, ... 30", "lanes 0, 3, 4-6 and 9 more"
std::string laneList(LaneMask lanes);

/// Removes and gives the text up to the next separator.
inline std::string_view takeWord(std::string_view& text, char separator) {
  const std::string_view word = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), word.size() + 1));
  return word;
}

/// `path` without `folder` at its front, if it lies in that folder.
std::string_view relativeTo(std::string_view folder, std::string_view path);

/// A kernel's name without its return and parameter types: "scale<2>" for "void scale<2>(float*)".
std::string shortKernelName(std::string_view kernel);

}  // namespace warpscope
