#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "sim/analysis/analysis.hpp"
#include "sim/exec/grid_run.hpp"
#include "sim/gpu.hpp"
#include "sim/launch_yield.hpp"

namespace warpscope {

struct WorkerMemory;

/// Runs the grids of one GPU on the host's threads, one launch at a time.
class GridRunner {
 public:
  /// A debugger is easier to follow with one host thread.
  GridRunner(const GpuOptions& options, bool debugged);
  ~GridRunner();

  /// Whether this host thread is running blocks. A launch from there is a kernel's own, and stays on this thread.
  static bool isInsideLaunch();

  // Any other launch holds this lock. Unlike a mutex, any of that launch's threads may give it up.
  void lock();
  void unlock();

  /// Lets other launches run while the caller hears of a stall. `hooks` must outlive the result.
  LaunchHooks releasingOnStall(const LaunchHooks& hooks);

  /// Runs all blocks under the eyes of `analyses`, and finishes those in their order.
  LaunchYield run(GridRun& run, std::span<Analysis* const> analyses);

  /// Safe in a signal handler.
  void interrupt() noexcept;

 private:
  struct Team;
  struct GridResults;

  void work(GridRun& run, std::span<Analysis* const> analyses, GridResults& results);
  void shareOut(GridRun& run, const std::function<void()>& share);

  const GpuOptions& options_;
  const unsigned jobs_;
  std::atomic<bool> isLocked_ = false;
  std::atomic<GridRun*> running_ = nullptr;
  std::vector<std::unique_ptr<Team>> spareTeams_;
  std::mutex workerMutex_;
  std::vector<std::unique_ptr<WorkerMemory>> spareMemory_;
};

}  // namespace warpscope
