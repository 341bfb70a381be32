#include "sim/exec/watchdog.hpp"

#include "sim/exec/crew.hpp"

namespace warpscope {
namespace {

constexpr std::chrono::milliseconds kInterval{100}, kLongLaunch{500};

}  // namespace

Watchdog::Watchdog(std::chrono::duration<double> timeout, OnProgress onProgress)
    : timeout_(timeout), onProgress_(std::move(onProgress)) {}

Watchdog::~Watchdog() {
  {
    const std::lock_guard lock(mutex_);
    dismissed_ = true;
  }
  dismissal_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void Watchdog::watch(GridRun& run) {
  if (timeout_.count() == 0 && !onProgress_) return;
  const std::lock_guard lock(mutex_);
  if (!thread_.joinable()) thread_ = startBackgroundThread([this] { patrol(); });
  run_ = &run;
  start_ = std::chrono::steady_clock::now();
}

void Watchdog::stopWatching() {
  const std::lock_guard lock(mutex_);
  if (showedProgress_) onProgress_(run_->launch.kernelName, run_->launch.grid.count(), run_->launch.grid.count(), 0);
  showedProgress_ = false;
  run_ = nullptr;
}

void Watchdog::patrol() {
  std::unique_lock lock(mutex_);
  while (!dismissal_.wait_for(lock, kInterval, [&] { return dismissed_; })) {
    if (run_ == nullptr) continue;
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
    if (timeout_.count() != 0 && elapsed > timeout_) run_->cancel(GridRun::Cancellation::Timeout);
    if (onProgress_ && elapsed > kLongLaunch) {
      onProgress_(run_->launch.kernelName, run_->finishedBlocks, run_->launch.grid.count(), elapsed.count());
      showedProgress_ = true;
    }
  }
}

}  // namespace warpscope
