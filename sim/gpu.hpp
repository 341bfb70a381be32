#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "sim/base/code_cache.hpp"
#include "sim/device/profile.hpp"
#include "sim/exec/launch_fault.hpp"
#include "sim/exec/launch_hooks.hpp"
#include "sim/exec/system_call.hpp"
#include "sim/memory/memory.hpp"
#include "sim/module.hpp"
#include "sim/report/executor.hpp"
#include "sim/report/launch_selection.hpp"
#include "sim/report/report_builder.hpp"
#include "sim/report/trace_pick.hpp"

namespace warpscope {

class DeviceHeap;
class Watcher;

struct GpuOptions {
  AnalysisLevel analysis = AnalysisLevel::All;
  Executor executor = Executor::Warps;
  unsigned jobs = 0;                             ///< Host threads; 0 means one for each core.
  std::optional<uint64_t> seed;                  ///< Shuffles the order of lanes, warps and blocks.
  std::chrono::duration<double> timeout{0};      ///< For each launch; 0 means none.
  CodeCache codeCache;                           ///< Keeps compiled kernels between runs, if it is set.
  bool listsCode = false;                        ///< The report gets each kernel's PTX,
  std::optional<std::vector<TracePick>> traces;  ///< and with this traces too: the usual ones, and those picked.
  Watcher* watcher = nullptr;                    ///< If any elements are watched. GPUs may share one.

  LaunchSelector* selector = nullptr;  ///< Says which launches are analysed; without it all are. GPUs may share one.
  bool reusesLaunches = true;          ///< A launch that provably repeats an earlier one gets that one's results.

  /// The source line of a call in the host program.
  std::function<SourceLocation(HostSite)> locateHostSite;
  /// The registers that each thread of a kernel uses, from the vendor's assembler. Without it they are estimated.
  std::function<std::optional<RegisterUse>(const std::string& ptx, const std::string& symbol)> countRegisters;
  /// Called about ten times a second during a long launch, and with `done == total` when such a launch ends.
  std::function<void(const std::string& kernel, uint64_t done, uint64_t total, double seconds)> onProgress;
};

struct LaunchRequest {
  Dim3 grid, block;
  uint32_t dynamicSharedBytes = 0;
  std::span<const std::byte> parameters;  ///< Laid out as `Kernel::parameters` says.
  bool cooperative = false;               ///< All blocks are resident at once, and may wait for one another.
  HostSite site = nullptr;
  LaunchHooks hooks;
  std::optional<Dim3> cluster;  ///< Its extent in blocks, which divides the grid's.
  bool wantsWideBanks = false;  ///< Only Kepler has them.
};

struct LaunchOutcome {
  using Fault = LaunchFault;

  Fault fault = Fault::None;
  double estimatedSeconds = 0;  ///< On the real card.
};

/// One simulated GPU: the whole of `sim/` as the front ends see it. Any thread may call it; launches take turns.
class Gpu {
 public:
  Gpu(DeviceProfile profile, GpuOptions options, Memory& memory, ReportBuilder& report);
  ~Gpu();

  const DeviceProfile& profile() const;

  /// Parses and links PTX, and allocates its variables. Throws `InputError`, with the line, if it is malformed.
  std::unique_ptr<Module> loadModule(const ModuleSource& source);

  /// What a block of `kernel` needs from an SM.
  BlockResources resources(const Kernel& kernel, uint32_t threads, uint32_t dynamicSharedBytes);

  /// Runs a kernel to its end, and adds the launch and its findings to the report.
  /// The caller has checked the request against the device's limits. A system call may launch too.
  LaunchOutcome launch(const Kernel& kernel, const LaunchRequest& request);

  /// The estimated time of all launches so far. It is 0 if the analysis is off.
  double estimatedSeconds() const;
  /// Makes the next launch find nothing in L2.
  void emptyCache();

  /// Stops the running launch, whose counters and findings so far still reach the report. Safe in a signal handler.
  void interrupt() noexcept;

  /// Adds to `vprintf`, `malloc`, `free` and `__assertfail`, or replaces one of them.
  void addSystemCall(std::string name, std::function<void(SystemCall&)> handler);

  /// The limits on each thread's stack and on the heap of `malloc`, in bytes.
  struct Limits {
    size_t stack = 1024, heap = size_t{8} << 20;
  };
  Limits& limits();

  DeviceHeap& heap();

  /// Empties the heap, and puts the limits back to their defaults.
  void reset();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace warpscope
