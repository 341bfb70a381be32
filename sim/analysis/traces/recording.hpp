#pragma once

#include <array>
#include <optional>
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
  /// These come on top of the others.
  static constexpr size_t kMostForcedSteps = 64;

  WarpRecording(const WarpId& warp, const CodeMap& map);

  void executed(const Execution& execution);
  void diverged(const Execution& execution, LaneMask taken);
  void accessed(const Access& access, const LaneAddresses& request, Cost cost);
  /// These lanes of the step that is under way have ended in it. None got past that instruction, if they were all.
  void faulted(LaneMask lanes, uint32_t instruction);

  /// Keeps the step that is under way, even if the trace is full. False if that has been done too often.
  bool forceStep(const WarpId& warp);
  /// The step that is under way, unless it is left out.
  std::optional<uint32_t> keptStep() const { return currentIsKept_ ? std::optional(steps_.size() - 1) : std::nullopt; }
  bool isInNewCode() const { return isInNewCode_; }

  /// All but the launch's number, the reasons and the values.
  WarpTrace toTrace(const Launch& launch) const;

 private:
  /// Keeps the step that is under way, if there is room. True if it is kept.
  bool keepStep(const WarpId& warp, size_t limit);
  uint32_t keepStack(const Reconvergence& paths);

  const CodeMap& map_;
  uint64_t block_ = 0, instructions_ = 0, laneInstructions_ = 0, skipped_ = 0, accessesOmitted_ = 0;
  uint32_t warp_ = 0;
  LaneMask lanes_ = 0, live_ = 0;
  TraceStep current_;
  bool currentIsKept_ = false, isInNewCode_ = false;
  size_t forcedSteps_ = 0;

  std::vector<TraceStep> steps_;
  std::vector<std::vector<StackFrame>> stacks_;  ///< With segments in place of instructions.
  std::vector<StackFrame> scratch_;
  std::vector<std::pair<uint32_t, KeptRequest>> accesses_;  ///< Each with its step.
  std::vector<LaneMask> lastLanes_;                         ///< By segment.
  std::vector<int> worstWaste_;                             ///< By site; -1 before its first access.
};

}  // namespace warpscope
