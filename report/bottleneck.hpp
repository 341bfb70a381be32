#pragma once

#include <optional>
#include <string>

#include "sim/report/report.hpp"

namespace warpscope {

/// What would move a kernel's bottleneck, even where nothing is wasted.
struct BottleneckCure {
  SourceLocation where;  ///< The line that asks the most of it. Empty if no line is to blame.
  std::string cure;
};

/// Nothing without a time estimate, for a kernel that is not the user's, or for one short launch.
std::optional<BottleneckCure> cureForBottleneck(const KernelReport& kernel, const Report& report);

}  // namespace warpscope
