#pragma once

#include <string>
#include <vector>

#include "sim/report/report.hpp"

namespace warpscope {

/// One measure of a kernel, per launch, that differs between two runs.
struct Change {
  std::string measure;
  double before = 0, after = 0;
  bool worse = false;
  bool regression = false;  ///< Worse by more than the tolerance.
  SourceLocation where;     ///< For a cost that rose: the line of the new run that it rose most on.
};

struct KernelDiff {
  std::string kernel;
  std::vector<Change> changes;
};

struct ReportDiff {
  std::vector<KernelDiff> changed;
  std::vector<std::string> added, removed;  ///< Kernels that only one of the runs launched.
  size_t unchanged = 0;
  std::vector<Finding> newFindings, fixedFindings;
  std::vector<std::string> caveats;  ///< What keeps the runs from being compared like for like.

  /// Changes that are regressions, and new errors.
  size_t regressions() const;
};

/// Kernels are matched by name and findings by kind and kernel, so moving code about changes nothing.
/// `tolerance` is the share, such as 0.05, by which a measure may get worse without being a regression.
ReportDiff diffReports(const Report& before, const Report& after, double tolerance);

}  // namespace warpscope
