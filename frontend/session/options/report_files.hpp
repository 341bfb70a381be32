#pragma once

#include <string>
#include <vector>

#include "frontend/system/output_file.hpp"
#include "sim/report/report.hpp"

namespace warpscope {

// Each throws `InputError` if a report of that form may not go there.
OutputFile jsonReportAt(const std::string& path);
OutputFile sarifReportAt(const std::string& path);
OutputFile htmlReportAt(const std::string& path);

/// The files that a report goes to. Any of them may be left out.
struct ReportFiles {
  OutputFile json, sarif, html;

  std::vector<OutputFile> all() const { return {json, sarif, html}; }

  /// Refuses files that clash with each other or with `inputs`, and then removes earlier reports.
  void prepare(const std::vector<std::string>& inputs = {}) const;

  /// Writes all that it can, and then throws `InputError` if one failed. `rendered` is its JSON, if that is at hand.
  void write(const Report& report, const std::string& rendered = {}) const;
};

}  // namespace warpscope
