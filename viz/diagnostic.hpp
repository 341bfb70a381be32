#pragma once

// The form that findings and advice share:
//
//   error[out-of-bounds]: write past the end of `out`          the headline
//     --> add.cu:7:10                                          the place at fault
//      |
//    7 |   out[i] = a[i] + b[i];
//      |   ^^^^^^ element 1000 of 1000                         what happened there
//   ...
//   21 |   cudaMalloc(&out, bytes);
//      |   ------------------------ allocated here             other places, underlined more lightly
//      = fix: guard the access with `if (i < n)`               remarks

#include "report/advice.hpp"
#include "viz/page.hpp"

namespace warpscope {

void addFinding(Page& page, const Finding& finding, const Report& report);
/// `kernel` is the name to show, where that is not plain.
void addAdvice(Page& page, const Advice& advice, const Report& report, const std::string& kernel = {});

/// "add.cu:7:10"
std::string placeText(const SourceLocation& where, const TextOptions& options);

}  // namespace warpscope
