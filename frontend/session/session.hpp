#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "frontend/session/journal_keeper.hpp"
#include "frontend/session/options/run_options.hpp"
#include "sim/gpu.hpp"
#include "sim/streams/scheduler.hpp"

namespace warpscope {

/// What every GPU API in a process shares: the memory, the GPUs, the scheduler, its clock and the report.
/// It starts at first use and is never destroyed, so static destructors may still call it.
class Session {
 public:
  /// Ends the process with status 2 if the WARPSCOPE_* variables are wrong.
  static Session& instance();

  const RunOptions& options() const { return options_; }
  Memory& memory() { return memory_; }
  ReportBuilder& report() { return report_; }

  // An API holds this lock during each of its calls. It guards the GPUs, the scheduler and the timeline.
  streams::CallLock& callMutex() { return scheduler_.callMutex(); }
  size_t deviceCount() const { return options_.devices.size(); }
  Gpu& gpu(size_t device);
  streams::Scheduler& scheduler() { return scheduler_; }
  Timeline& timeline() { return timeline_; }

  std::unique_ptr<Module> loadModule(size_t device, const ModuleSource& source);
  /// Runs a kernel in a way that a signal can cut short. A system call may launch too.
  LaunchOutcome launch(size_t device, const Kernel& kernel, LaunchRequest request);

  /// Adds a finding about host code. `label` says what happened at `site`.
  void addHostFinding(Finding finding, HostSite site, std::string label = {});

  /// Findings that an API holds back until it knows how they end. It is asked for them before each report, from any
  /// thread and without the call lock. `programEnded` is true only at an orderly exit.
  void onReport(std::function<void(bool programEnded)> addFindings);

  /// The report since the last call. The final report and the exit status leave out its findings, but not its launches.
  Report takeReport();

  /// Stops the running launch, and waits a while for its counters to reach the report. No launch returns until they
  /// resume.
  void stopLaunches();
  void resumeLaunches() { stopping_ = false; }
  /// A launch that has been set aside does not count, since the scheduler ends it when the program ends.
  bool isLaunching() const { return running_ != nullptr && !runsAgain_; }

  /// As `takeReport`, for a report that is about to be written.
  Report finishReport(bool programEnded);

 private:
  explicit Session(RunOptions options);
  GpuOptions gpuOptions(const DeviceProfile& device);
  std::function<bool(Stall)> whileStalled(size_t device, std::function<bool(Stall)> stalled);
  Report completeReport(bool programEnded);

  RunOptions options_;
  LaunchSelector selector_{options_.selection};
  Memory memory_;
  ReportBuilder report_;
  Timeline timeline_;
  streams::Scheduler scheduler_;
  std::shared_ptr<Watcher> watcher_;        ///< Null unless an element is watched.
  std::unique_ptr<JournalKeeper> journal_;  ///< Null unless the run is being graded.
  std::vector<std::unique_ptr<Gpu>> gpus_;
  std::mutex sourcesMutex_;
  std::vector<std::function<void(bool)>> findingSources_;
  std::atomic<Gpu*> running_ = nullptr;
  std::atomic<bool> stopping_ = false, launched_ = false, runsAgain_ = false;
  std::atomic<unsigned> setAside_ = 0;
};

}  // namespace warpscope
