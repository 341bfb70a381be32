#pragma once

#include <array>
#include <vector>

#include "sim/analysis/traces/code_map.hpp"
#include "sim/device/access_cost.hpp"
#include "sim/exec/events.hpp"
#include "sim/exec/launch.hpp"

namespace warpscope {

/// A request with its own copy of the addresses.
struct KeptRequest {
  const ptx::Site* site = nullptr;
  ptx::Space space = ptx::Space::Global;
  LaneMask lanes = 0;
  uint32_t bytes = 0;
  Cost cost;
  std::array<DeviceAddress, kWarpSize> addresses{};

  KeptRequest() = default;
  KeptRequest(const Access& access, const LaneAddresses& request, Cost itsCost);

  AccessSample describe(const Launch& launch) const;
};

/// What one warp does, in bounded memory.
///
/// It keeps the start of the run whole. After that it keeps only news: code that has not run with these lanes just
/// before, a branch that parts them, and an instruction's first and worst access. So a long loop is cut short, and
/// what follows it still shows.
class WarpRecording {
 public:
  static constexpr size_t kWholeSteps = 512, kMostSteps = 1024;
  static constexpr size_t kWholeAccesses = 128, kMostAccesses = 256;
  /// Past `kMostSteps`, only code that has not run at all is kept, up to here.
  static constexpr size_t kMostStepsOfNewCode = 2048;
  static constexpr size_t kDeepestStack = 32;

  void start(const WarpId& warp, const CodeMap& map);

  void executed(const Execution& execution, const CodeMap& map);
  void diverged(const Execution& execution, LaneMask taken);
  void accessed(const Access& access, const LaneAddresses& request, Cost cost);

  /// All but the launch's number and the reasons.
  WarpTrace toTrace(const Launch& launch, const CodeMap& map) const;

  uint64_t block() const { return block_; }
  uint32_t warp() const { return warp_; }

 private:
  /// Keeps the step that is under way, if there is room. True if it is kept.
  bool keepStep(const WarpId& warp, size_t limit);
  uint32_t keepStack(const Reconvergence& paths);

  uint64_t block_ = 0, instructions_ = 0, laneInstructions_ = 0, skipped_ = 0, accessesOmitted_ = 0;
  uint32_t warp_ = 0;
  LaneMask lanes_ = 0, live_ = 0;
  TraceStep current_;
  bool currentIsKept_ = false;

  std::vector<TraceStep> steps_;
  std::vector<std::vector<StackFrame>> stacks_;  ///< With segments in place of instructions.
  std::vector<StackFrame> scratch_;
  std::vector<std::pair<uint32_t, KeptRequest>> accesses_;  ///< Each with its step.
  std::vector<LaneMask> lastLanes_;                         ///< By segment.
  std::vector<int> worstWaste_;                             ///< By site; -1 before its first access.
};

}  // namespace warpscope
