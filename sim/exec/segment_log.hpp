#pragma once

#include <array>
#include <atomic>

#include "sim/exec/events.hpp"
#include "sim/jit/warps/abi.hpp"

namespace warpscope {

/// The segments that the running block's warps have executed, and that the listeners have yet to hear of.
/// Compiled code for warps appends to it directly, through the two pointers in its `Workspace`.
class SegmentLog {
 public:
  SegmentLog(jit::Workspace& workspace, const Listeners& listeners, const std::atomic<bool>& cancelled)
      : workspace_(workspace), listeners_(listeners), cancelled_(cancelled) {
    workspace_.next = runs_.data();
    setLimit();
  }

  void add(const SegmentRun& run) { *workspace_.next++ = run; }
  void dropLast() { --workspace_.next; }

  /// Whether the warp model has to attend to the last segment before the path goes on.
  bool needsAttention() const { return workspace_.next >= workspace_.limit; }
  void askForAttention() { workspace_.limit = runs_.data(); }
  void attended(BlockId block) { workspace_.next == runs_.data() + runs_.size() ? flush(block) : setLimit(); }

  void flush(BlockId block) {
    const std::span<const SegmentRun> runs(runs_.data(), workspace_.next);
    for (Listener* listener : listeners_.controlFlowTotals) listener->ran(block, runs);
    workspace_.next = runs_.data();
    setLimit();
  }

 private:
  /// A path of a cancelled launch is stopped at the foot of its loop, so the model then has to see each segment too.
  void setLimit() {
    const bool stepsSingly = !listeners_.controlFlow.empty() || cancelled_.load(std::memory_order_relaxed);
    workspace_.limit = runs_.data() + (stepsSingly ? 0 : runs_.size());
  }

  jit::Workspace& workspace_;
  const Listeners& listeners_;
  const std::atomic<bool>& cancelled_;
  std::array<SegmentRun, 256> runs_;
};

}  // namespace warpscope
