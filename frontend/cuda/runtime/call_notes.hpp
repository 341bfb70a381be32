#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "frontend/cuda/runtime/call.hpp"

namespace warpscope::cuda {

/// What the report may yet have to say about earlier calls. It has a lock of its own, since the report may be written
/// at any moment.
class CallNotes {
 public:
  /// Keeps a failed launch until it is known whether the program asks about it.
  void addFailedLaunch(const ApiError& error, HostSite site);

  /// The calling thread has asked, so its failed launches become warnings.
  void reportRetrievedLaunches();

  /// Adds the failed launches that no thread has asked about to the report, as errors.
  void reportUnretrievedLaunches();

  /// True once for each name.
  bool isFirstUseOf(const std::string& name);

 private:
  struct Failure {
    ApiError error;
    uint64_t count = 0;
  };

  void reportLaunches(std::optional<uint64_t> retrievedBy);

  std::mutex mutex_;
  std::map<std::pair<uint64_t, HostSite>, Failure> failures_;  ///< By thread and line.
  std::set<std::string> namesUsed_;
};

}  // namespace warpscope::cuda
