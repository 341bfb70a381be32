#pragma once

#include "sim/exec/events.hpp"
#include "sim/jit/threads/abi.hpp"

namespace warpscope {

class Warp;

/// Has some warps of a host thread run in step, and hears their values.
///
/// Such a warp's threads go through one segment at a time, and make each of its accesses together. So they get what the
/// executor for warps gives them, even in a race.
class Stepping {
 public:
  /// Each lane's `jit::ValueSlots`.
  using Slots = jit::Row<const uint64_t*>;

  virtual ~Stepping() = default;

  /// Asked when a block's warps are made, which is the first time that the `Block` in `slot` is used.
  virtual bool takesWarp(uint32_t slot, uint32_t index) const = 0;
  /// Comes before the listeners hear of the segment. `faulted` are those of `lanes` that it ended early. False ends
  /// them all.
  virtual bool stepped(const Warp& warp, const Execution& execution, LaneMask faulted, const Slots& slots) = 0;

  jit::ThreadEntry code = nullptr;  ///< From `jit::compileForSteps`.
  uint32_t slotCount = 0;
};

}  // namespace warpscope
