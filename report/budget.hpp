#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "sim/report/report.hpp"
#include "sim/report/suppression.hpp"

namespace warpscope {

/// Limits that every launch must keep to. Those left empty are not checked.
struct Budget {
  std::optional<double> maxBankConflicts;
  std::optional<double> maxSectorsPerRequest;  ///< On any one line, for its loads and for its stores.
  std::optional<double> minOccupancy;          ///< In percent.
  std::optional<double> maxDivergentBranches;
  std::optional<double> minActiveLanes;  ///< Per instruction, on average.
  std::optional<double> maxWarpInstructions;
  std::optional<double> maxRegisters;   ///< For each thread.
  std::optional<double> maxLocalBytes;  ///< For each thread, spills included.
  std::optional<double> maxEstimatedMicroseconds;
};

struct BudgetLimit {
  std::optional<double> Budget::* member;
  std::string_view flag;  ///< Without its two hyphens.
  std::string_view help;
  double largest = 1e300;
};

inline constexpr std::array kBudgetLimits{
    BudgetLimit{&Budget::maxBankConflicts, "max-bank-conflicts", "Fail if a launch has more bank conflicts"},
    BudgetLimit{&Budget::maxSectorsPerRequest, "max-sectors-per-request",
                "Fail if a line's global loads or stores average more sectors per request"},
    BudgetLimit{&Budget::minOccupancy, "min-occupancy", "Fail if a launch's occupancy is below this percentage", 100},
    BudgetLimit{&Budget::maxDivergentBranches, "max-divergent-branches",
                "Fail if a launch has more divergent branches"},
    BudgetLimit{&Budget::minActiveLanes, "min-active-lanes", "Fail if a launch averages fewer lanes per instruction",
                kWarpSize},
    BudgetLimit{&Budget::maxWarpInstructions, "max-warp-instructions", "Fail if a launch issues more instructions"},
    BudgetLimit{&Budget::maxRegisters, "max-registers", "Fail if a kernel's threads use more registers each"},
    BudgetLimit{&Budget::maxLocalBytes, "max-local-bytes",
                "Fail if a kernel's threads use more local memory each, spills included"},
    BudgetLimit{&Budget::maxEstimatedMicroseconds, "max-microseconds", "Fail if a launch's estimated time is longer"},
};

/// Sets one limit from a flag's text. Throws `InputError` if that is not a number in its range.
void setBudgetLimit(Budget& budget, const BudgetLimit& limit, std::string_view text);

/// One `budget` error for each kernel and limit that it breaks, located at the offending lines.
/// A limit on counters that the run did not collect (`--analysis off`) is an error too, not a pass.
/// Lines that a comment or one of `rules` exempts do not count. If they alone break a limit, the error is at them, and
/// so is suppressed.
std::vector<Finding> checkBudget(const Report& report, const Budget& budget, std::span<const Suppression> rules = {});

}  // namespace warpscope
