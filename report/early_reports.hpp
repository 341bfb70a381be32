#pragma once

#include "sim/report/report.hpp"

namespace warpscope {

/// The first release saved no `language`, `stand_in`, `cut_short` or `library_files`. This fills them in from the
/// names and findings that it did save, so that such a report reads as it did then.
void completeEarlyReport(Report& report);

}  // namespace warpscope
