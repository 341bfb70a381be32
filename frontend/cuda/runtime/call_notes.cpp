#include "frontend/cuda/runtime/call_notes.hpp"

#include "frontend/cuda/runtime/state.hpp"

namespace warpscope::cuda {
namespace {

/// Unlike a thread's id, this is not given out again.
uint64_t threadNumber() {
  static std::atomic<uint64_t> threads = 0;
  thread_local const uint64_t number = threads++;
  return number;
}

Finding describeFailedLaunch(const ApiError& error, uint64_t count, bool retrieved) {
  Finding finding{.kind = FindingKind::InvalidLaunch,
                  .severity = retrieved ? Severity::Warning : Severity::Error,
                  .message = error.why,
                  .fix = error.fix,
                  .count = count};
  finding.notes.push_back(fmt::format(
      fmt::runtime(retrieved
                       ? "the kernel did not run, and the program was told so: {}"
                       : "the kernel did not run, and the program never asks: cudaGetLastError() would have given {}"),
      cudaGetErrorName(error.code)));
  return finding;
}

}  // namespace

void CallNotes::addFailedLaunch(const ApiError& error, HostSite site) {
  const std::lock_guard lock(mutex_);
  ++failures_.try_emplace({threadNumber(), site}, Failure{error}).first->second.count;
}

void CallNotes::reportRetrievedLaunches() { reportLaunches(threadNumber()); }

void CallNotes::reportUnretrievedLaunches() { reportLaunches(std::nullopt); }

bool CallNotes::isFirstUseOf(const std::string& name) {
  const std::lock_guard lock(mutex_);
  return namesUsed_.insert(name).second;
}

void CallNotes::reportLaunches(std::optional<uint64_t> retrievedBy) {
  const std::lock_guard lock(mutex_);
  std::erase_if(failures_, [&](const auto& entry) {
    const auto& [thread, site] = entry.first;
    if (retrievedBy && thread != *retrievedBy) return false;
    session().addHostFinding(describeFailedLaunch(entry.second.error, entry.second.count, retrievedBy.has_value()),
                             site, "launched here");
    return true;
  });
}

}  // namespace warpscope::cuda
