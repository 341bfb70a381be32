#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "sim/base/lanes.hpp"
#include "sim/device/access_cost.hpp"
#include "sim/jit/abi.hpp"
#include "sim/memory/allocation.hpp"
#include "sim/ptx/kernel_plan.hpp"

// What the executors tell their listeners. Every event is about a whole warp, and both executors give the same ones.
//
// Each host thread has listeners of its own, and all events of a block come from one host thread. They come in an
// order in which a card could have run the block. Between blocks, the ordered accesses to global memory come one at
// a time and in the same order in every run, unless the order of the kernel's atomics cannot matter.
//
// A listener that only adds things up should ask for totals. They cost a fraction of what single events do.

namespace warpscope {

class Reconvergence;
struct EngineAccess;
struct Launch;
using jit::SegmentRun;

struct BlockId {
  uint64_t index = 0;  ///< In the grid, x fastest.
  /// Small, and unique among this host thread's unfinished blocks: an index for a listener's own state.
  /// The blocks of a cluster have consecutive slots, so this is the rank modulo their number.
  uint32_t slot = 0;
};

struct WarpId {
  BlockId block;
  uint32_t index = 0;                    ///< In the block.
  LaneMask lanes = 0;                    ///< That it started with.
  const Reconvergence* paths = nullptr;  ///< Where the lanes that are not running wait.
  jit::Operands* operands = nullptr;     ///< The probes of its last segment are there.

  uint32_t thread(unsigned lane) const { return index * kWarpSize + lane; }
};

/// Some lanes of a warp execute a segment.
struct Execution {
  const WarpId& warp;
  const ptx::Segment& segment;
  LaneMask lanes;
  uint32_t partedAt;  ///< The segment whose branch last parted them from others; none if the warp is together.
};

/// What an executor happens to know about an access, which lets a listener skip work. The default is always true.
struct AccessShape {
  bool inOneArray = false;                 ///< All lanes stay within one allocation or one shared array,
  const Allocation* allocation = nullptr;  ///< and in global memory this is the allocation.
  LaneMask continuing = 0;                 ///< The lanes whose bytes directly follow those of the lane before.
  int64_t stride = 0;                      ///< A guess at how far on the warp's next access at this site will be.

  /// Accesses with the same pattern number have the same space, width, `lanes` and `bases`. An access that follows a
  /// pattern has `inOneArray` and is aligned, and the `bases` of its lanes count from the first active one.
  static constexpr uint64_t kNoPattern = 0, kUnnumberedPattern = 1;
  uint64_t pattern = kNoPattern;
};

/// A warp's load, store or atomic. Lanes whose address was invalid are left out.
struct Access {
  const WarpId& warp;
  const ptx::Site& site;
  /// Never `Generic`: such an access comes as one event for each space that its lanes point into.
  ptx::Space space;
  LaneMask lanes;
  /// Each lane's base register less `origin`: 32 values, of which only the active lanes' mean anything.
  /// Use `sharedOffsetOf` and `sharedArrayOf` on shared addresses.
  const uint64_t* bases;
  uint64_t origin = 0;
  /// For a plain store, each lane's value, or a digest of one that is wider than 4 bytes. Otherwise null.
  const uint32_t* values = nullptr;
  /// For an atomic, the lanes that wrote: a compare-and-swap that failed only read.
  LaneMask wrote = 0;
  AccessShape shape;

  DeviceAddress address(unsigned lane) const { return origin + bases[lane] + site.offset; }
  LaneAddresses addresses() const { return {lanes, site.bytes, bases, static_cast<int64_t>(origin + site.offset)}; }
  /// The access that a card makes in its place, once ptxas has merged neighbours; 0 bytes if another stands for it.
  LaneAddresses addressesOnCard() const {
    if (site.role == ptx::Role::Atomic) return addresses();
    return {lanes, site.cardBytes, bases, static_cast<int64_t>(origin + site.cardOffset)};
  }

  /// Calls `visit(lane, count)` for each run of lanes whose bytes are known to lie side by side.
  template <typename Visit>
  [[gnu::always_inline]] void forEachRun(Visit visit) const {
    for (const unsigned lane : LanesOf(lanes & ~shape.continuing)) {
      visit(lane, 1 + std::countr_one(uint64_t{shape.continuing} >> (lane + 1)));
    }
  }
};

/// How many accesses one stands for. Each is that one moved by a multiple of a sector, which leaves its cost as it is.
struct Repeats {
  uint64_t times = 1;
  int64_t lowestShift = 0, highestShift = 0;  ///< How far such accesses were moved, in bytes.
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

/// Lanes arrive at an mbarrier, tell it of bytes, or have waited at it with success. Their `Access` follows.
struct MbarrierUse {
  const WarpId& warp;
  const ptx::Site& site;
  LaneMask lanes;
  BlockId owner;
  uint32_t offset;  ///< In the owner's shared memory.
  /// The phase that they found it in, so a wait is for those before. It counts on when a barrier is initialised again.
  uint32_t phase;
};

class Listener {
 public:
  /// Events that a listener does not ask for cost nothing.
  enum Interest : unsigned {
    kControlFlow = 1,
    kControlFlowTotals = 2,
    kAccesses = 4,
    kAccessTotals = 8,
    kSynchronization = 16,
  };

  /// When a listener next needs to hear of an access at the same site to the same array. It may hear of one sooner.
  enum class Attention { Always, InNextBlock, Never };

  virtual ~Listener() = default;
  virtual unsigned interests() const = 0;

  // kControlFlow
  virtual void executed(const Execution& /*execution*/) {}
  /// For a kernel that reads the clock: the cycles since the warp started, if this listener keeps them.
  virtual uint64_t cyclesOf(const WarpId& /*warp*/) { return 0; }

  // kControlFlowTotals
  /// What `executed` says, in batches. A batch comes before the next barrier of its block is released.
  virtual void ran(BlockId /*block*/, std::span<const SegmentRun> /*runs*/) {}

  /// For either of those two, where the lanes disagree. With many targets, `taken` holds the lanes of the first.
  virtual void diverged(const Execution& /*execution*/, LaneMask /*taken*/) {}

  // kAccesses
  /// Asked after `blockStarted`. If it is false, the listener may be told of none of the block's accesses.
  virtual bool watchesAccessesOf(BlockId /*block*/) { return true; }
  virtual Attention accessed(const Access& /*access*/) { return Attention::Never; }
  /// In place of `accessed`, for the shared memory of another block in the cluster. The addresses are the owner's own.
  virtual void accessedRemotely(const Access& /*access*/, BlockId /*owner*/) {}

  // kAccessTotals
  /// Each access is counted in exactly one call. Of all that are alike, the first in the lowest block comes by itself
  /// and in its turn, and so does every ordered access. The rest may come later, with a block beyond the grid.
  virtual void tallied(const Access& /*access*/, const Repeats& /*repeats*/) {}

  // kSynchronization
  virtual void blockStarted(BlockId /*block*/) {}
  virtual void blockFinished(BlockId /*block*/) {}
  virtual void barrierReleased(const BarrierRelease& /*release*/) {}
  /// `__syncwarp`, or another collective, has gathered these lanes.
  virtual void lanesMet(const WarpId& /*warp*/, LaneMask /*lanes*/, const ptx::Instruction& /*collective*/) {}
  virtual void fenced(const WarpId& /*warp*/, LaneMask /*lanes*/, const ptx::Instruction& /*fence*/) {}
  virtual void usedMbarrier(const MbarrierUse& /*use*/) {}
  // The two halves of a cluster's barrier. `round` counts how often the cluster had passed it before.
  virtual void arrivedInCluster(const WarpId& /*warp*/, LaneMask /*lanes*/, const ptx::Instruction& /*arrive*/,
                                uint32_t /*round*/) {}
  virtual void waitedInCluster(const WarpId& /*warp*/, LaneMask /*lanes*/, const ptx::Instruction& /*wait*/,
                               uint32_t /*round*/) {}
  /// The tensor copy engine or the tensor cores work on a range of shared memory.
  virtual void engineAccessed(const EngineAccess& /*access*/) {}
  /// These lanes make a call that only tells the checks something.
  virtual void noted(const WarpId& /*warp*/, LaneMask /*lanes*/, const ptx::Instruction& /*call*/,
                     jit::Operands& /*operands*/) {}
  // These lanes enter or leave a device function, which is an index into the plan's.
  virtual void called(const WarpId& /*warp*/, LaneMask /*lanes*/, uint32_t /*function*/) {}
  virtual void returned(const WarpId& /*warp*/, LaneMask /*lanes*/, uint32_t /*function*/) {}
};

/// One host thread's listeners, by what they ask for.
struct Listeners {
  explicit Listeners(std::span<Listener* const> all);

  /// Tells them all of one access, with no shortcut. A generic one is split by the spaces that its lanes point into,
  /// and a shared one by the blocks.
  void announce(const Access& access) const;

  std::vector<Listener*> controlFlow, controlFlowTotals, divergence, accesses, accessTotals, synchronization;
  const Launch* clustered = nullptr;  ///< The launch, if a shared address may point into another block.

 private:
  void announceInCluster(const Access& access) const;
};

}  // namespace warpscope
