#pragma once

#include <algorithm>
#include <atomic>
#include <optional>

#include "sim/exec/card_stack.hpp"
#include "sim/exec/executable.hpp"
#include "sim/exec/launch.hpp"
#include "sim/exec/launch_fault.hpp"
#include "sim/exec/launch_hooks.hpp"
#include "sim/exec/system_call.hpp"
#include "sim/exec/turns.hpp"

namespace warpscope {

/// What the host threads of one launch share.
struct GridRun {
  enum class Cancellation { None, Deadlock, Timeout, Interrupt, ManyFaults };

  const Launch& launch;
  const Executable& code;
  jit::BlockContext context;  ///< What is the same for all blocks.
  const SystemCalls& systemCalls;
  LaunchHooks hooks;
  std::optional<uint64_t> seed;
  uint64_t mostResident;  ///< The blocks that all SMs hold together.

  double startSeconds, clockHz;
  uint64_t stackBytes;  ///< What the card gives each thread.

  std::vector<uint32_t> cardFrames = cardFramesOf(launch.plan);
  bool takesTurns = code.turnPlan.takesTurns();
  Deferrals deferrals{code.turnPlan, launch};
  /// A cluster starts, takes the turn and waits as one.
  uint64_t mostResidentClusters = std::max<uint64_t>(mostResident / launch.blocksPerCluster(), 1);
  Turns turns{launch.clusterCount(), mostResidentClusters};
  std::atomic<LaunchFault> fault = LaunchFault::None;
  std::atomic<Cancellation> cancellation = Cancellation::None;
  std::atomic<bool> calledSystem = false;  ///< Some thread did, as for `printf`.
  // Threads read this all the time, and write the two after it.
  alignas(64) std::atomic<bool> cancelled = false;
  alignas(64) std::atomic<uint64_t> claimedBlocks = 0;
  std::atomic<uint64_t> finishedBlocks = 0;
  std::atomic<uint64_t> faults = 0;

  /// The first fault stays. The other threads go on, so that their bugs are found too, but a null pointer in a large
  /// launch has shown all that it can long before the end.
  void noteFault(LaunchFault kind) {
    constexpr uint64_t kMostFaults = 250'000;
    LaunchFault none = LaunchFault::None;
    fault.compare_exchange_strong(none, kind);
    if (++faults == kMostFaults) cancel(Cancellation::ManyFaults);
  }

  /// Safe in a signal handler.
  void cancel(Cancellation why) noexcept {
    Cancellation none = Cancellation::None;
    cancellation.compare_exchange_strong(none, why);
    cancelled = true;
  }
};

}  // namespace warpscope
