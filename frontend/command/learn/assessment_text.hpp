#pragma once

// What a student reads after a check: the evidence first, and the list last, where the eye lands.
//
//   advice[uncoalesced]: uncoalesced load from `a`
//     --> coalescing.cu:8:21
//   ...
//     pass  Its results are right
//     FAIL  A warp's lanes use neighbouring elements
//           sectors per 32 elements: 96; the goal is at most 14

#include "frontend/command/learn/assessment.hpp"
#include "viz/page.hpp"

namespace warpscope::learn {

/// The compiler's words or the program's output, its findings, and advice if a goal was missed.
void addEvidence(Page& page, const Attempt& attempt, const Assessment& assessment);

void addChecks(Page& page, const Assessment& assessment);

/// Text whose lines stay as they are.
void addLines(Page& page, std::string_view text);

}  // namespace warpscope::learn
