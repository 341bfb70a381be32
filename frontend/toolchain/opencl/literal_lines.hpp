#pragma once

#include <span>
#include <string>
#include <vector>

namespace warpscope::opencl {

/// Where a line of a kernel's source stands in the host's. Both count from 0.
struct LiteralPlace {
  size_t line, column;
};

/// Finds a source that the host's code spells out, in a raw string or with a literal for each line. Gives a place for
/// each of its lines, or nothing.
std::vector<LiteralPlace> findLiteral(std::span<const std::string> source, std::span<const std::string> host);

}  // namespace warpscope::opencl
