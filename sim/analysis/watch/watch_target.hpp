#pragma once

#include <variant>

#include "sim/analysis/values/launch_names.hpp"
#include "sim/report/watch_expression.hpp"

namespace warpscope {

/// The bytes that an expression stands for in one launch.
struct WatchTarget {
  DeviceAddress address = 0;  ///< Generic.
  const ptx::SourceType* type = nullptr;
  Memory::Handle allocation;  ///< Null in shared memory.
  bool isGuessed = false;     ///< As `SourceType::isGuessed`, for any type on the way.
};

/// A target, or else why there is none.
using WatchLookup = std::variant<WatchTarget, std::string>;

/// Empty if the launch has no argument, shared array or variable of the module by that name.
std::optional<WatchLookup> lookUp(const WatchExpression& watch, const LaunchNames& names);

/// The same steps from a pointer that has the expression's name outside the kernel.
WatchLookup lookUpFrom(const WatchExpression& watch, DeviceAddress pointer, const ptx::SourceType& element,
                       const LaunchNames& names);

/// The names that `lookUp` knows.
std::vector<std::string> watchableNames(const LaunchNames& names);

}  // namespace warpscope
