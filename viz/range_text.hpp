#pragma once

// The kernels that ran inside each range that the program named. A range's figures include those of the ranges in it:
//
//   ranges  with the kernels that were launched in each, and their estimated time
//     step             12 launches    48 us   attention 62%, scale 38%
//       forward         8 launches    30 us   attention

#include "sim/report/report.hpp"
#include "viz/page.hpp"

namespace warpscope {

/// Adds nothing if no kernel ran in a range.
void addRanges(Page& page, const Report& report);

}  // namespace warpscope
