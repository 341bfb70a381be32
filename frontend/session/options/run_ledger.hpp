#pragma once

#include <string>
#include <vector>

#include "frontend/session/options/report_files.hpp"

namespace warpscope {

/// What the processes of one run share, so that none of them loses what another found: a program's forks, the programs
/// of a script, and `warpscope run` itself. It is a file with the verdict and the report so far. Beside it, a process
/// keeps each error from the moment that it is found, in case it is killed.
class RunLedger {
 public:
  /// Names the file, for the processes that `warpscope run` starts.
  static constexpr const char* kVariable = "WARPSCOPE_RUN_LEDGER";
  static constexpr size_t kMostErrorsKept = 100;

  enum class Verdict { NoReport, Clean, Errors };

  /// With an empty path, a process is alone.
  explicit RunLedger(std::string path = {}) : path_(std::move(path)) {}

  /// Writes to `files` this report, merged with what other processes wrote to them. Throws `InputError` if that fails.
  void deliver(const Report& report, const ReportFiles& files) const;
  Verdict verdict() const;

  /// Keeps this process's error number `index`, until it drops its first `count`.
  void keepError(size_t index, const Report& error) const;
  void dropErrors(size_t count) const;
  /// The errors of processes that never delivered a report.
  std::vector<Report> abandonedErrors() const;

 private:
  std::string errorFile(size_t index) const;

  std::string path_;
};

}  // namespace warpscope
