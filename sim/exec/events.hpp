#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "sim/base/lanes.hpp"
#include "sim/memory/allocation.hpp"
#include "sim/ptx/kernel_plan.hpp"

// What the executor tells its listeners. Every event is about a whole warp, so nothing here depends on fibers.
//
// Each host thread has listeners of its own, and all events of a block come from one host thread. They come in an
// order in which a card could have run the block. Between blocks, the ordered accesses to global memory come one at
// a time and in the same order in every run, unless the kernel has none but integer atomics whose results are unused.

namespace warpscope {

class Reconvergence;

struct BlockId {
  uint64_t index = 0;  ///< In the grid, x fastest.
  /// Small, and unique among this host thread's unfinished blocks: an index for a listener's own state.
  uint32_t slot = 0;
};

struct WarpId {
  BlockId block;
  uint32_t index = 0;                    ///< In the block.
  LaneMask lanes = 0;                    ///< That it started with.
  const Reconvergence* paths = nullptr;  ///< Where the lanes that are not running wait.

  uint32_t thread(unsigned lane) const { return index * kWarpSize + lane; }
};

/// Some lanes of a warp execute a segment.
struct Execution {
  const WarpId& warp;
  const ptx::Segment& segment;
  LaneMask lanes;
  uint32_t partedAt;  ///< The segment whose branch last parted them from others; none if the warp is together.
};

/// A warp's load, store or atomic. Lanes whose address was invalid are left out.
struct Access {
  const WarpId& warp;
  const ptx::Site& site;
  /// Never `Generic`: such an access comes as one event for each space that its lanes point into.
  ptx::Space space;
  LaneMask lanes;
  /// Each lane's base register: 32 values, of which only the active lanes' mean anything.
  /// Use `sharedOffsetOf` and `sharedArrayOf` on shared addresses.
  const uint64_t* bases;
  /// For a plain store when all checks are on, each lane's value, or a hash of one wider than 8 bytes. Otherwise null.
  const uint64_t* values;
  /// For an atomic, the lanes that wrote: a compare-and-swap that failed only read.
  LaneMask wrote;

  DeviceAddress address(unsigned lane) const { return bases[lane] + site.offset; }
};

/// Lanes that stopped at the same instruction.
struct Arrival {
  uint32_t warp;
  LaneMask lanes;
  const ptx::Instruction* instruction;
};

/// A block barrier lets its threads go on.
struct BarrierRelease {
  BlockId block;
  std::span<const Arrival> arrivals;  ///< Sorted by warp. Those at a `bar.arrive` did not wait.
  bool wholeBlock;                    ///< It had no thread count, so the threads that did not arrive have exited.
};

class Listener {
 public:
  /// Events that a listener does not ask for cost nothing.
  enum Interest : unsigned { kControlFlow = 1, kAccesses = 2, kSynchronization = 4 };

  virtual ~Listener() = default;
  virtual unsigned interests() const = 0;

  // kControlFlow
  virtual void executed(const Execution& /*execution*/) {}
  /// Only where the lanes disagree. For a branch with many targets, `taken` holds the lanes of the first.
  virtual void diverged(const Execution& /*execution*/, LaneMask /*taken*/) {}

  /// For a kernel that reads the clock: the cycles since the warp started, if this listener keeps them.
  virtual uint64_t cyclesOf(const WarpId& /*warp*/) { return 0; }

  // kAccesses
  virtual void accessed(const Access& /*access*/) {}

  // kSynchronization
  virtual void blockStarted(BlockId /*block*/) {}
  virtual void blockFinished(BlockId /*block*/) {}
  virtual void barrierReleased(const BarrierRelease& /*release*/) {}
  /// `__syncwarp`, or another collective, has gathered these lanes.
  virtual void lanesMet(const WarpId& /*warp*/, LaneMask /*lanes*/, const ptx::Instruction& /*collective*/) {}
  virtual void fenced(const WarpId& /*warp*/, LaneMask /*lanes*/, const ptx::Instruction& /*fence*/) {}
};

}  // namespace warpscope
