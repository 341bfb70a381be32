#pragma once

// What a report says about the launches that were not analysed, or not run again:
//
//   note: 7 of 9 launches were only executed, as --only-kernel, --launch-skip or --launch-count asked: 1 of `fill`,
//         6 of `step`. Those were not checked for races, ...
//   no errors, but 7 of 9 launches were not checked

#include <string>

#include "sim/report/report.hpp"

namespace warpscope {

/// "7 of 9 launches were"
std::string uncheckedShareText(const Report& report);

// Each is empty if there is no such launch.
std::string uncheckedText(const Report& report);
std::string reusedText(const Report& report);

}  // namespace warpscope
