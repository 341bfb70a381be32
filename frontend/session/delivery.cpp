#include "frontend/session/delivery.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <atomic>

#include "frontend/session/options/run_ledger.hpp"
#include "frontend/system/host_limits.hpp"
#include "frontend/system/process.hpp"
#include "sim/base/error.hpp"
#include "viz/watch_text.hpp"

namespace warpscope {
namespace {

/// A file in memory, for a program that has no `warpscope run` above it.
struct SharedLedger {
  int descriptor = -1;
  ino_t inode = 0;
  pid_t maker = 0;

  /// A program may close descriptors that it does not know, and the number may then belong to a file of its own.
  bool isOpen() const {
    struct stat status{};
    return fstat(descriptor, &status) == 0 && status.st_ino == inode && status.st_nlink == 0;
  }
};

SharedLedger sharedLedger;
std::atomic<size_t> keptErrors = 0;

/// Read once and early, since a program may clear its environment.
const std::string& ledgerOfRunCommand() {
  static const std::string path = environmentVariable(RunLedger::kVariable).value_or("");
  return path;
}

RunLedger ledger() {
  return RunLedger(sharedLedger.isOpen() ? fmt::format("/proc/self/fd/{}", sharedLedger.descriptor)
                                         : ledgerOfRunCommand());
}

void printToStderr(std::string_view text) { Descriptor(dup(STDERR_FILENO)).writeAll(text); }

std::string renderErrors(const Report& report, const TextOptions& options) {
  std::string text;
  for (const Finding& finding : report.findings) {
    if (finding.severity == Severity::Error) text += renderFinding(finding, report, options) + '\n';
  }
  Page watches(options);
  addWatches(watches, report);
  return text + watches.text();
}

void noteFruitlessPicks(const RunOptions& options, const Report& report) {
  if (!options.traces) return;
  for (const TracePick& pick : *options.traces) {
    if (pick.isMetBy(report.listings)) continue;
    const char* why = !options.keepsDetails()                  ? "traces need --html or --json"
                      : options.analysis == AnalysisLevel::Off ? "the analysis is off"
                                                               : "no such warp ran";
    printToStderr(fmt::format("warpscope: note: --trace {} traced nothing: {}\n", pick.text, why));
  }
}

void noteFruitlessPatterns(const RunOptions& options, const Report& report) {
  for (const std::string& pattern : options.selection.kernels) {
    const auto fits = [&](const KernelReport& kernel) { return isNamedBy(kernel.kernel, pattern); };
    if (std::ranges::none_of(report.kernels, fits))
      printToStderr(fmt::format("warpscope: note: --only-kernel {} names no kernel that ran\n", pattern));
  }
}

}  // namespace

int deliverReport(const Report& report, const RunOptions& options) {
  int status = report.hasErrors() ? kErrorsFound : 0;
  // The files come first: they must not depend on someone reading stderr.
  try {
    ledger().deliver(report, options.files);
  } catch (const InputError& error) {
    printError(error);
    status = kUsageError;
  }
  dropKeptErrors();
  const TextOptions text = textOptionsFor(STDERR_FILENO);
  printToStderr(options.quiet ? renderErrors(report, text) : renderText(report, text));
  noteFruitlessPicks(options, report);
  noteFruitlessPatterns(options, report);
  return status;
}

void keepError(const Report& error) { RunLedger(ledgerOfRunCommand()).keepError(keptErrors++, error); }

void dropKeptErrors() { RunLedger(ledgerOfRunCommand()).dropErrors(keptErrors.exchange(0)); }

bool hasKeptErrors() { return keptErrors != 0; }

bool isUnderRunCommand() { return !ledgerOfRunCommand().empty(); }

int shareLedger() {
  // A high number stays clear of those that programs count on, such as a closed stdin's.
  constexpr int kFirstNumber = 10;
  if (isUnderRunCommand()) return -1;
  if (sharedLedger.isOpen()) return sharedLedger.descriptor;
  const Descriptor made(memfd_create("warpscope-ledger", MFD_CLOEXEC));
  struct stat status{};
  if (fstat(made.number(), &status) != 0) return -1;
  sharedLedger = {fcntl(made.number(), F_DUPFD_CLOEXEC, kFirstNumber), status.st_ino, getpid()};
  return sharedLedger.descriptor;
}

bool forksFoundErrors() { return sharedLedger.maker == getpid() && ledger().verdict() == RunLedger::Verdict::Errors; }

void printError(const std::exception& error) {
  printToStderr(fmt::format("warpscope: error: {}\n", explainFailure(error)));
}

}  // namespace warpscope
