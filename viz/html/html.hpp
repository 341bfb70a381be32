#pragma once

// A report as one web page that needs nothing else. The code in page/ draws it from the data that page_data.cpp
// writes; docs/html.md describes what it shows.

#include <string>

#include "report/diff.hpp"
#include "sim/report/report.hpp"

namespace warpscope {

/// A page stays under this by leaving out the least important parts of a large report, and says which.
inline constexpr size_t kMaxPageBytes = 5'000'000;

std::string renderHtml(const Report& report);

/// Both runs, side by side and each in full.
std::string renderDiffHtml(const ReportDiff& diff, const Report& before, const Report& after);

}  // namespace warpscope
