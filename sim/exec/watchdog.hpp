#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "sim/exec/grid_run.hpp"

namespace warpscope {

/// Looks at the running launch from a thread of its own, to show its progress and to end it on a timeout or
/// after a fault.
class Watchdog {
 public:
  using OnProgress = std::function<void(const std::string& kernel, uint64_t done, uint64_t total, double seconds)>;

  /// A timeout of 0 means none.
  Watchdog(std::chrono::duration<double> timeout, OnProgress onProgress);
  ~Watchdog();

  void watch(GridRun& run);
  void stopWatching();

 private:
  void patrol();
  void endIfStuckAfterFault();

  const std::chrono::duration<double> timeout_;
  const OnProgress onProgress_;
  std::mutex mutex_;
  std::condition_variable dismissal_;
  GridRun* run_ = nullptr;
  std::chrono::steady_clock::time_point start_;
  uint64_t finishedBlocks_ = 0;
  unsigned intervalsAfterFault_ = 0;  ///< Those in a row in which no block has finished.
  bool showedProgress_ = false, dismissed_ = false;
  std::thread thread_;
};

}  // namespace warpscope
