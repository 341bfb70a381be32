#pragma once

#include <string>
#include <vector>

#include "sim/ptx/kernel_plan.hpp"
#include "sim/report/report_builder.hpp"

namespace warpscope {

/// Where the parts of a kernel's plan are in its listing, which leaves out the instructions that passes made up.
struct CodeMap {
  struct Line {
    uint32_t file = 0, line = 0;
    auto operator<=>(const Line&) const = default;
  };
  struct Place {
    uint32_t first = 0, count = 0;
    uint32_t line = 0;  ///< Of the last instruction, in `lines`.
  };

  size_t listing = 0;  ///< In the report.
  std::vector<std::string> files;
  std::vector<Line> lines;
  std::vector<Place> segments, sites;
};

/// Adds the kernel's PTX to the report.
CodeMap listCode(const ptx::KernelPlan& plan, const KernelKey& kernel, ReportBuilder& report);

}  // namespace warpscope
