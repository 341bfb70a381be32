#pragma once

#include <map>

#include "sim/analysis/values/followed_warp.hpp"
#include "sim/analysis/values/memory_before.hpp"
#include "sim/base/code_cache.hpp"
#include "sim/exec/grid_run.hpp"

namespace warpscope {

class Block;
class Worker;

/// A kernel's code for warps that run in step, which is compiled when a replay first needs it.
struct SteppingCode {
  struct Version {
    std::optional<jit::ValueSlots> slots;
    jit::ThreadEntry entry = nullptr;
  };
  Version plain, withResults;
};

/// Runs some blocks of a finished launch again, to see the values in some of their warps.
///
/// So the launch itself runs at full speed, and need not know beforehand which warps will matter. The other warps of
/// those blocks keep their usual executor. If blocks can tell each other anything, those that came earlier run too.
class Replay final : private Stepping, private Listener {
 public:
  struct Setting {
    const GridRun& original;
    const MemoryBefore& before;
    const LaunchNames& names;
    SteppingCode& code;
    const CodeCache& cache;
    const CodeMap* map;         ///< Null if there are to be no traces.
    uint64_t launchNumber;      ///< Among its kernel's.
    uint64_t warpInstructions;  ///< That the launch took; 0 if they were not counted.
  };

  /// Whether running a kernel again gives the same values, and has no effect outside its memory.
  static bool isPossible(const ptx::KernelPlan& plan);

  explicit Replay(const Setting& setting);

  FollowedWarp& follow(uint64_t block, uint32_t warp);
  /// Observers will hear what each instruction computes.
  void keepResults() { keepsResults_ = true; }
  /// For an observer that needs what atomics find in memory, even where the kernel does not use that.
  void runEarlierBlocks() { runsEarlierBlocks_ = true; }
  void run();
  std::vector<WarpTrace> traces() const;

  /// Runs the whole launch again, following nothing. Gives the first block after which `holds` is true of its memory.
  std::optional<uint64_t> findBlock(const std::function<bool(const Memory&)>& holds) const;

 private:
  bool takesWarp(uint32_t slot, uint32_t index) const override;
  bool stepped(const Warp& warp, const Execution& execution, LaneMask faulted, const Slots& slots) override;

  unsigned interests() const override;
  void ran(BlockId block, std::span<const SegmentRun> runs) override;
  void diverged(const Execution& execution, LaneMask taken) override;
  bool watchesAccessesOf(BlockId block) override { return follows(launch().clusterOf(block.index)); }
  Attention accessed(const Access& access) override;

  /// Calls `finished` after each block, until it gives true.
  void runBlocks(const std::function<bool(uint64_t block, const Memory&)>& finished);
  void runFollowedBlocks(Worker& worker);
  void runInOrder(Worker& worker, const std::function<bool(uint64_t block, const Memory&)>& finished);
  Block& startBlock(Worker& worker, uint64_t sequence);

  FollowedWarp* find(const WarpId& warp);
  const Launch& launch() const { return setting_.names.launch; }
  bool follows(uint64_t cluster) const;
  bool isNeeded(const FollowedWarp& warp) const;

  Setting setting_;
  std::map<std::tuple<uint64_t, uint64_t, uint32_t>, FollowedWarp> warps_;  ///< By cluster, block and index.
  bool keepsResults_ = false, runsEarlierBlocks_;
  bool areWarpsIndependent_;

  // While it runs.
  GridRun* run_ = nullptr;
  const jit::ValueSlots* slots_ = nullptr;
  uint64_t starting_ = 0;           ///< The cluster whose warps are being made.
  std::vector<Block*> unfollowed_;  ///< Finished blocks, which only another that is not followed may use again.
  uint64_t stepsOfTrace_ = 0, stepsLeft_ = 0, segmentsLeft_ = 0;
};

}  // namespace warpscope
