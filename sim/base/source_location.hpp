#pragma once

#include <compare>
#include <cstdint>
#include <string>

namespace warpscope {

/// A place in the user's source. Lines and columns count from 1; 0 means unknown.
struct SourceLocation {
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;

  auto operator<=>(const SourceLocation&) const = default;
};

}  // namespace warpscope
