#pragma once

#include <string>
#include <string_view>

#include "sim/report/report.hpp"

namespace warpscope {

/// Findings and advice as SARIF 2.1.0. Files under the folder `root` get paths relative to it.
std::string toSarif(const Report& report, std::string_view root = {});

}  // namespace warpscope
