#include "sim/exec/watchdog.hpp"

#include <utility>

#include "sim/exec/crew.hpp"

namespace warpscope {
namespace {

constexpr std::chrono::milliseconds kInterval{100}, kLongLaunch{500};
constexpr unsigned kMostIntervalsAfterFault = 20;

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
  const std::lock_guard lock(mutex_);
  if (!thread_.joinable()) thread_ = startBackgroundThread([this] { patrol(); });
  run_ = &run;
  intervalsAfterFault_ = 0;
  start_ = std::chrono::steady_clock::now();
}

void Watchdog::stopWatching() {
  const std::lock_guard lock(mutex_);
  if (showedProgress_) onProgress_(run_->launch.kernelName, run_->launch.grid.count(), run_->launch.grid.count(), 0);
  showedProgress_ = false;
  run_ = nullptr;
}

/// A fault ends a card's whole launch. Here the other threads go on, so that their bugs are found too, but they may
/// wait for the one that has ended in a way that never repeats itself.
void Watchdog::endIfStuckAfterFault() {
  const uint64_t finished = run_->finishedBlocks;
  const bool isStuck = std::exchange(finishedBlocks_, finished) == finished && run_->fault != LaunchFault::None;
  intervalsAfterFault_ = isStuck ? intervalsAfterFault_ + 1 : 0;
  if (intervalsAfterFault_ == kMostIntervalsAfterFault) run_->cancel(GridRun::Cancellation::Deadlock);
}

void Watchdog::patrol() {
  std::unique_lock lock(mutex_);
  while (!dismissal_.wait_for(lock, kInterval, [&] { return dismissed_; })) {
    if (run_ == nullptr) continue;
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
    if (timeout_.count() != 0 && elapsed > timeout_) run_->cancel(GridRun::Cancellation::Timeout);
    endIfStuckAfterFault();
    if (onProgress_ && elapsed > kLongLaunch) {
      onProgress_(run_->launch.kernelName, run_->finishedBlocks, run_->launch.grid.count(), elapsed.count());
      showedProgress_ = true;
    }
  }
}

}  // namespace warpscope
