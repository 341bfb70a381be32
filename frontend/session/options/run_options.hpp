#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/session/options/mpi_rank.hpp"
#include "frontend/session/options/report_files.hpp"
#include "report/budget.hpp"
#include "sim/device/profile.hpp"
#include "sim/report/executor.hpp"
#include "sim/report/launch_selection.hpp"
#include "sim/report/suppression.hpp"
#include "sim/report/trace_pick.hpp"
#include "sim/report/watch_expression.hpp"

namespace warpscope {

/// How a program is simulated, and where its report goes.
struct RunOptions {
  static constexpr size_t kMaxDevices = 16;

  std::vector<DeviceProfile> devices;  ///< One for each GPU that the program sees.
  AnalysisLevel analysis = AnalysisLevel::All;
  ReportFiles files;
  unsigned jobs = 0;  ///< 0 means one for each core.
  std::optional<uint64_t> seed;
  double timeoutSeconds = 0;  ///< For each launch; 0 means none.
  std::vector<Suppression> suppressions;
  Budget budget;
  Executor executor = Executor::Warps;
  LaunchSelection selection;
  bool reusesLaunches = true;
  bool quiet = false;
  bool simulatesHostClock = true;  ///< The program's clocks show the card's time in place of the simulator's.
  std::optional<MpiRank> mpi;
  std::optional<std::vector<TracePick>> traces;  ///< If any are kept: the warps to trace besides the usual ones.
  std::vector<WatchExpression> watches;

  /// PTX and the timeline show only in files, so a run that writes none does not collect them.
  bool keepsDetails() const { return files.json || files.html; }
};

/// One option, which is both a flag of `warpscope run` and a variable for programs that are started directly.
struct RunOption {
  enum class Form {
    Switch,  ///< The flag takes no value, and sets its variable to 1.
    Single,
    List,  ///< The flag may be repeated; the variable has its values joined by `kListSeparator`.
  };
  static constexpr char kListSeparator = ',';

  std::string flag;  ///< Without its two hyphens.
  std::string valueName;
  std::string help;
  Form form = Form::Single;
  std::function<void(RunOptions&, const std::string& value)> parse;

  bool namesOutput() const { return valueName == "FILE"; }

  /// "max-bank-conflicts" has the variable WARPSCOPE_MAX_BANK_CONFLICTS.
  std::string variable() const;

  /// Takes the text of the flag or the variable. Throws `InputError`, which begins with `origin`.
  void apply(RunOptions& options, const std::string& text, std::string_view origin) const;
};

const std::vector<RunOption>& runOptionTable();

/// The options that the WARPSCOPE_* variables give, with at least one device. Throws `InputError`.
RunOptions runOptionsFromEnvironment();
/// Likewise, but reads only the variables that name the report's files.
ReportFiles reportFilesFromEnvironment();

}  // namespace warpscope
