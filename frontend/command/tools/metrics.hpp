#pragma once

#include <span>
#include <string_view>

#include "sim/report/report.hpp"

namespace warpscope::tools {

/// A figure of one launch, under the names that the two profilers have for it.
struct Metric {
  std::string_view ncuName, nvprofName;  ///< Either may be empty.
  std::string_view unit;                 ///< As ncu names it.
  std::string_view title;
  double (*of)(const LaunchReport& launch, const DeviceSummary& device);
  std::string_view section;  ///< Of ncu's, if it is in one.

  /// With commas between thousands, and two decimals unless it is a count.
  std::string textOf(double value) const;
};

std::span<const Metric> metrics();

/// The metrics of these names. One of ncu's without its suffix stands for all that have it as their stem.
/// Throws `InputError` for a name that warpscope cannot work out.
std::vector<const Metric*> metricsNamed(const std::vector<std::string>& names, std::string_view Metric::* naming);

}  // namespace warpscope::tools
