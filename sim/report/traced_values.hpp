#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sim/base/lanes.hpp"

namespace warpscope {

/// A variable of the source, or an array that a trace's accesses go to. An array has only a name.
struct TracedName {
  std::string name, type, function;
  uint32_t file = 0;                     ///< Into `Listing::files`.
  uint32_t firstLine = 0, lastLine = 0;  ///< Its scope. Both are 0 for one that is in scope throughout the kernel.

  bool operator==(const TracedName&) const = default;
};

/// What some lanes of a traced warp gave a variable, loaded or stored.
struct TracedValues {
  enum class Kind { Variable, Load, Store, Atomic };

  uint32_t step = 0, instruction = 0;
  Kind kind = Kind::Variable;
  uint32_t name = 0;  ///< Into `WarpTrace::names`.
  LaneMask lanes = 0;
  /// Each has a text for each of `lanes`, or one for them all. A variable without values has some that the trace
  /// leaves out.
  std::vector<std::string> values;
  std::vector<std::string> elements;  ///< Of an access: what follows the array's name, such as "[3][7]".

  bool operator==(const TracedValues&) const = default;
};

}  // namespace warpscope
