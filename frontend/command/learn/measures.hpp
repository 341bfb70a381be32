#pragma once

#include <string>

#include "frontend/command/learn/harness_log.hpp"
#include "frontend/command/learn/lesson.hpp"
#include "sim/report/report.hpp"

namespace warpscope::learn {

/// Empty if the goal's measures exist and can be added up.
std::string problemWithMeasures(const Goal& goal);

/// The figure to hold against the goal's bounds. Of a measure that each launch has, it is the worst launch's.
/// Throws InputError if the harness did not count the goal's unit.
double measure(const Goal& goal, const Report& report, const HarnessLog& log);

/// How far `value` lies outside the goal's bounds; at most 0 if it meets them.
double shortfall(const Goal& goal, double value);

}  // namespace warpscope::learn
