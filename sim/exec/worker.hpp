#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "sim/exec/block.hpp"
#include "sim/exec/cluster.hpp"
#include "sim/exec/finding_tally.hpp"
#include "sim/exec/grid_run.hpp"
#include "sim/exec/segment_log.hpp"
#include "sim/exec/threads/thread_memory.hpp"
#include "sim/exec/wait_findings.hpp"
#include "sim/exec/warps/access_unit.hpp"

namespace warpscope {

/// What a host thread keeps from one launch to the next.
struct WorkerMemory {
  ThreadMemory threads;
  PatternTable patterns;
};

/// One host thread's share of a launch: it takes blocks until none is left.
class Worker {
 public:
  /// A warp that has polled so often in one go lets the others run, even if it is getting somewhere.
  static constexpr uint32_t kPollsPerSlice = 4096;

  Worker(GridRun& run, WorkerMemory& memory, std::span<Listener* const> listeners);
  void runBlocks();

  // In these three, a cluster's first block stands for all of it.
  /// `sequence` is the block's place in the order in which blocks start.
  Block& startBlock(uint64_t sequence);
  /// Runs `block` until it finishes, depends on other blocks, or leaves the turn.
  Block::Status advance(Block& block, Activity& activity);
  void retire(Block& block);
  /// The cluster that starts at that place.
  uint64_t blockAt(uint64_t sequence) const;
  /// For `Turns::yield`.
  static uint64_t idlenessOf(const Activity& activity);

  GridRun& run() const { return run_; }
  const Launch& launch() const { return run_.launch; }
  bool cancelled() const { return run_.cancelled.load(std::memory_order_relaxed); }
  WorkerMemory& memory() const { return memory_; }
  const Listeners& listeners() const { return listeners_; }
  SegmentLog& segmentLog() { return segmentLog_; }
  // For the warp executor.
  jit::Workspace& workspace() const { return *reinterpret_cast<jit::Workspace*>(workspace_.data()); }
  AccessUnit& accessUnit() { return *accessUnit_; }

  FindingTally findings;
  /// Where the warps were when the launch was cancelled.
  std::vector<WarpPosition> positions;
  /// What a thread's invalid access reads and writes instead.
  alignas(16) std::array<std::byte, jit::kWidestAccess> nowhere{};

 private:
  void runIndependentBlocks();
  Block& addBlock();

  GridRun& run_;
  WorkerMemory& memory_;
  Listeners listeners_;
  AlignedBytes workspace_;
  SegmentLog segmentLog_;
  std::optional<AccessUnit> accessUnit_;
  std::vector<std::unique_ptr<Block>> blocks_;
  bool needsClusters_;
  std::vector<std::unique_ptr<Cluster>> clusters_;
  std::vector<Block*> spare_;
};

}  // namespace warpscope
