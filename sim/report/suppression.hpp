#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "sim/report/report.hpp"

namespace warpscope {

/// Findings that the user does not want to hear about. Parts left empty match anything.
struct Suppression {
  std::optional<FindingKind> kind;
  std::string file;  ///< The whole path, or its last components.
  uint32_t line = 0;

  /// A line matches only where the finding is at fault: naming a `cudaMalloc` hides no bug in that memory.
  bool matches(const Finding& finding) const;
};

/// Reads `KIND`, `FILE:LINE` or `KIND@FILE[:LINE]`. Throws `InputError`.
Suppression parseSuppression(std::string_view text);

/// Whether a source line has a `// warpscope: ignore` comment that lists `kind`, or lists no kind at all.
bool commentIgnores(std::string_view sourceLine, std::string_view kind);

/// Whether one of `rules`, or a comment in `report`'s sources on a line that is at fault, suppresses a finding.
bool isSuppressed(const Finding& finding, const Report& report, std::span<const Suppression> rules = {});

/// Whether a rule for that line or its file, or a comment on it, takes a line out of the budgets.
bool isExemptFromBudgets(const LineReport& line, const Report& report, std::span<const Suppression> rules = {});

}  // namespace warpscope
