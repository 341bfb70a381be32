#pragma once

#include <cstdint>
#include <string>

#include "sim/base/error.hpp"

namespace warpscope::ptx {

/// The parser's error. Its parts are for a compiler, which knows the source that the line came from.
struct MalformedPtx : InputError {
  MalformedPtx(const std::string& text, uint32_t line, std::string_view why) : InputError(text), line(line), why(why) {}

  uint32_t line;
  std::string why;
};

}  // namespace warpscope::ptx
