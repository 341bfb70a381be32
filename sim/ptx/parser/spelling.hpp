#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "sim/base/text.hpp"

// What the tables of the parser have in common: they match the words of a name such as "ld.global.f32".

namespace warpscope::ptx {

using Words = std::vector<std::string_view>;

/// The parts of `text` that are not empty.
inline Words splitAt(char separator, std::string_view text) {
  Words parts;
  while (!text.empty()) {
    const std::string_view part = takeWord(text, separator);
    if (!part.empty()) parts.push_back(part);
  }
  return parts;
}

inline bool isAmong(const Words& words, std::string_view word) { return std::ranges::find(words, word) != words.end(); }

}  // namespace warpscope::ptx
