#include "frontend/session/options/run_ledger.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <filesystem>
#include <set>

#include "frontend/system/descriptor.hpp"
#include "frontend/system/files.hpp"
#include "report/json.hpp"
#include "report/merge.hpp"
#include "sim/base/error.hpp"

// The file holds a letter for the verdict, the paths that the report went to, and then the report's JSON.

namespace warpscope {
namespace {

constexpr char kClean = 'C', kErrors = 'E';

std::string destinationOf(const ReportFiles& files) {
  std::string paths;
  for (const OutputFile& file : files.all()) paths += file.path() + '\0';
  return paths;
}

/// Empty if its writer was killed in the middle of it.
std::optional<Report> tryParse(std::string_view json) {
  try {
    return parseReport(json, "the ledger");
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace

void RunLedger::deliver(const Report& report, const ReportFiles& files) const {
  const Descriptor file(open(path_.c_str(), O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0600));
  if (!file) return files.write(report);
  flock(file.number(), LOCK_EX);
  const std::string earlier = file.readAll().value_or(""), destination = destinationOf(files);
  std::optional<Report> merged;
  if (earlier.size() > 1 + destination.size() && earlier.compare(1, destination.size(), destination) == 0) {
    merged = tryParse(std::string_view(earlier).substr(1 + destination.size()));
    if (merged) merged = mergeProcesses({std::move(*merged), report});
  }
  const Report& whole = merged ? *merged : report;
  const std::string json = files.json || files.sarif || files.html ? toJson(whole) : "";
  const char verdict = report.hasErrors() || earlier.starts_with(kErrors) ? kErrors : kClean;
  if (ftruncate(file.number(), 0) == 0 && file.writeAll(verdict + destination)) file.writeAll(json);
  files.write(whole, json);
}

RunLedger::Verdict RunLedger::verdict() const {
  const Descriptor file(open(path_.c_str(), O_RDONLY | O_CLOEXEC));
  char letter = 0;
  if (!file || flock(file.number(), LOCK_SH) != 0 || read(file.number(), &letter, 1) != 1) return Verdict::NoReport;
  return letter == kErrors ? Verdict::Errors : Verdict::Clean;
}

std::string RunLedger::errorFile(size_t index) const { return fmt::format("{}.{}.{:03}", path_, getpid(), index); }

void RunLedger::keepError(size_t index, const Report& error) const {
  if (path_.empty() || index >= kMostErrorsKept) return;
  const Descriptor file(open(errorFile(index).c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  if (file) file.writeAll(toJson(error));
}

void RunLedger::dropErrors(size_t count) const {
  for (size_t i = 0; !path_.empty() && i < std::min(count, kMostErrorsKept); ++i) unlink(errorFile(i).c_str());
}

std::vector<Report> RunLedger::abandonedErrors() const {
  std::set<std::string> paths;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(std::filesystem::path(path_).parent_path(), ignored)) {
    if (entry.path().native().starts_with(path_ + '.')) paths.insert(entry.path());
  }
  std::vector<Report> errors;
  for (const std::string& path : paths) {
    if (auto error = tryParse(tryReadFile(path).value_or(""))) errors.push_back(std::move(*error));
  }
  return errors;
}

}  // namespace warpscope
