#pragma once

#include <functional>
#include <span>
#include <vector>

#include "sim/module.hpp"
#include "sim/report/report_builder.hpp"

namespace warpscope {

class UnwrittenRead;

/// Everything that was found in one launch.
struct LaunchFindings {
  std::vector<Finding> ofExecutor;
  std::vector<Finding> afterFault;  ///< The executor's too, but from a time when a fault had ended some threads.
  std::vector<Finding> ofChecks;
  bool cutShort = false;  ///< Some threads were ended early.
  /// Their values may yet arrive somewhere, and turn a warning into an error.
  std::vector<std::shared_ptr<UnwrittenRead>> unwrittenReads;
};

/// Adds to `report` those that the user has to look at. One bug often causes others, and this is the one place where
/// a finding hides those that it explains. A suppressed finding hides none. `locateLaunch` gives the host's line.
/// `inspect` may add to the findings before the report gets them.
void reportFindings(LaunchFindings found, const Kernel& kernel, const std::function<SourceLocation()>& locateLaunch,
                    const std::function<void(std::span<Finding>)>& inspect, ReportBuilder& report);

}  // namespace warpscope
