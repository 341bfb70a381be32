#pragma once

// Two runs compared. Each row is a cost per launch that changed, and a cost that rose names the line it rose most on.
//
//   kernel transpose
//     bank conflicts                     0 -> 15,872                regression at transpose.cu:24
//     warp instructions              9,216 -> 8,704        -5.6%    better

#include <string>

#include "report/diff.hpp"
#include "viz/text.hpp"

namespace warpscope {

/// `after` is the newer report, whose sources the new findings are shown in.
std::string renderDiff(const ReportDiff& diff, const Report& after, const TextOptions& options = {});

}  // namespace warpscope
