#pragma once

#include <string>
#include <string_view>

#include "sim/report/report.hpp"

namespace warpscope {

inline constexpr int kReportFormat = 1;

/// The report as docs/json.md describes it, advice included. Valid UTF-8, whatever the paths and sources hold.
std::string toJson(const Report& report);

/// What `warpscope occupancy --json` prints. `reason` says why the block cannot run, if it cannot.
std::string toJson(const DeviceSummary& device, const Occupancy& occupancy, std::string_view reason);

/// Throws `InputError`, naming `origin`, if the text is cut short, is no report, or has a newer format.
Report parseReport(std::string_view json, const std::string& origin);

Report loadReport(const std::string& path);

}  // namespace warpscope
