#pragma once

#include <string>
#include <vector>

#include "report/kernel_pairs.hpp"
#include "sim/report/report.hpp"

namespace warpscope {

/// One measure of a kernel, per launch, that differs between two runs.
struct Change {
  std::string measure;  ///< With the marks of `Terms`.
  double before = 0, after = 0;
  bool worse = false;
  bool regression = false;  ///< Worse by more than the tolerance.
  SourceLocation where;     ///< For a cost that rose: the line of the new run that it rose most on.
};

struct KernelDiff {
  KernelPair pair;
  bool costsCompared = true;  ///< Otherwise one of the runs did not count, or was cut short in this kernel.
  std::vector<Change> changes;
};

/// It points into the two reports.
struct ReportDiff {
  std::vector<KernelDiff> kernels;
  std::vector<std::string> added;  ///< Kernels that only the new run launched.
  std::vector<Finding> newFindings, fixedFindings;
  std::vector<Finding> uncheckedFindings;  ///< Of the old run. The new one lacks them, but could not have found them.
  bool suppressesMore = false;             ///< So a finding that seems fixed may only be suppressed.
  std::vector<std::string> notCompared;    ///< Where a regression could hide.
  std::vector<std::string> caveats;        ///< What else keeps the runs from being compared like for like.

  size_t changed() const;
  size_t unchanged() const;
  /// Changes that are regressions, and new errors.
  size_t regressions() const;
  /// Whether the new run is known to be no worse than the old.
  bool passes() const { return regressions() == 0 && notCompared.empty(); }
};

/// Findings are matched by kind and kernel, so moving code about changes nothing.
/// `tolerance` is the share, such as 0.05, by which a measure may get worse without being a regression.
ReportDiff diffReports(const Report& before, const Report& after, double tolerance);

}  // namespace warpscope
