#pragma once

#include "sim/analysis/traces/recording.hpp"
#include "sim/analysis/values/warp_values.hpp"
#include "sim/exec/threads/stepping.hpp"
#include "sim/jit/threads/value_slots.hpp"

namespace warpscope {

class FollowedWarp;

/// Looks for something in what some lanes of a followed warp do. It hears of each instruction, in this order.
class WarpObserver {
 public:
  virtual ~WarpObserver() = default;

  virtual void reached(FollowedWarp& /*warp*/, const ptx::Instruction& /*instruction*/, LaneMask /*lanes*/) {}
  virtual void accessed(FollowedWarp& /*warp*/, unsigned /*lane*/, const LaneAccess& /*access*/) {}
  /// Only if results are kept. Each lane's are in its slots from `first` on.
  virtual void computed(FollowedWarp& /*warp*/, const ptx::Instruction& /*instruction*/, LaneMask /*lanes*/,
                        const Stepping::Slots& /*slots*/, uint32_t /*first*/) {}

  /// Whether it has yet to find what it looks for in this warp.
  virtual bool isWaitingFor(const FollowedWarp& warp) const = 0;
};

/// A warp of a replay that runs in step: its trace, its variables, and those who observe it.
class FollowedWarp {
 public:
  /// Without `map` it can have no trace. `launchNumber` is among its kernel's.
  FollowedWarp(const LaunchNames& launchNames, const CodeMap* map, uint64_t launchNumber, uint64_t blockIndex,
               uint32_t warpIndex);

  const LaunchNames& names;
  const uint64_t block;
  const uint32_t index;

  // Before it runs.
  void addObserver(WarpObserver& observer, LaneMask lanes) { observers_.emplace_back(&observer, lanes); }
  /// Has it recorded, so that it can be given a reason even afterwards.
  void record();
  void keepFor(const TraceReason& reason);

  // For the replay.
  void step(const Warp& warp, const Execution& execution, LaneMask faulted, const jit::ValueSlots& layout,
            const Stepping::Slots& slots);
  void hear(const Access& access);
  void diverged(const Execution& execution, LaneMask taken);
  uint64_t steps() const { return steps_; }
  bool hasEnded() const { return live_ == 0; }
  bool hasReason() const { return !reasons_.empty(); }
  bool isAwaited() const;

  // For observers, about the instruction that they hear of.
  /// Makes sure that the trace has this moment.
  Witness mark(unsigned lane);
  std::vector<NamedValue> variablesOf(unsigned lane) const { return values_.visibleAt(*instruction_, lane); }
  uint32_t function() const { return segment_->function; }

  /// Empty if it has no reason, or never ran.
  std::optional<WarpTrace> trace() const;

 private:
  void finishLateInstructions(LaneMask lanes);
  void enter(const ptx::Instruction& instruction, LaneMask lanes, LaneMask faulting);
  void leave(const ptx::Instruction& instruction, LaneMask lanes);
  void assign(const ptx::Instruction& instruction, LaneMask lanes, bool isBefore);
  /// `valid` are among `lanes`.
  void access(const ptx::Site& site, LaneMask lanes, LaneMask valid, LaneMask wrote);
  LaneAccess accessOf(const ptx::Site& site, unsigned lane, bool isValid, bool wrote) const;
  LaneMask validLanes(const ptx::Site& site, LaneMask lanes) const;
  /// Empty while the step is left out of the trace.
  std::optional<WarpValues::Position> position() const;
  void showChanges();

  const CodeMap* map_;
  uint64_t launchNumber_;
  LaneMask live_;
  WarpValues values_;
  std::optional<WarpRecording> recording_;
  std::vector<TraceReason> reasons_;
  std::vector<std::pair<WarpObserver*, LaneMask>> observers_;
  uint64_t steps_ = 0;

  // Of the step that is under way.
  const Warp* warp_ = nullptr;
  const jit::ValueSlots* layout_ = nullptr;
  Stepping::Slots slots_{};
  const ptx::Segment* segment_ = nullptr;
  const ptx::Instruction* instruction_ = nullptr;
  uint32_t listed_ = 0;  ///< The instruction's place in the listing.
  bool isMarked_ = false;
  std::unique_ptr<jit::Row<LaneAccess>> accesses_ = std::make_unique<jit::Row<LaneAccess>>();
  /// For each lane, the segments whose last instruction it has yet to finish, with the innermost call last.
  jit::Row<std::vector<const ptx::Segment*>> unfinished_;
  LaneMask finishing_ = 0;  ///< Those whose next step finishes one.
};

}  // namespace warpscope
