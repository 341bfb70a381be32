#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "sim/exec/events.hpp"
#include "sim/timing/segment_cost.hpp"
#include "sim/timing/workload.hpp"

namespace warpscope::timing {

/// Counts the segments that one host thread's warps execute, and adds up each warp's chain of delays.
class ChainMeter {
 public:
  ChainMeter(std::span<const SegmentCost> costs, uint32_t warpsPerBlock)
      : costs_(costs), warpsPerBlock_(warpsPerBlock), executions_(costs.size()) {}

  void blockStarted(BlockId block) {
    chains_.resize(std::max<size_t>(chains_.size(), (block.slot + 1) * warpsPerBlock_));
    std::ranges::fill(chainsOf(block), Delay{});
  }

  void ran(BlockId block, std::span<const SegmentRun> runs) {
    Delay* const chains = chainsOf(block).data();
    uint64_t* const executions = executions_.data();
    // A warp's runs come one after the other, and its sum stays in a register meanwhile.
    for (auto run = runs.begin(); run != runs.end();) {
      const uint32_t warp = run->warp;
      Delay chain = chains[warp];
      for (; run != runs.end() && run->warp == warp; ++run) {
        ++executions[run->segment];
        chain = chain + costs_[run->segment].chain;
      }
      chains[warp] = chain;
    }
  }

  /// All go on when the slowest has arrived.
  void barrierReleased(const BarrierRelease& release) {
    const std::span<Delay> chains = chainsOf(release.block);
    Delay slowest;
    for (const Arrival& arrival : release.arrivals) slowest = std::max(slowest, chains[arrival.warp]);
    for (const Arrival& arrival : release.arrivals) chains[arrival.warp] = slowest;
  }

  void blockFinished(BlockId block) {
    const std::span<const Delay> chains = chainsOf(block);
    const Delay chain = *std::max_element(chains.begin(), chains.end());
    // Whole cycles and quarters of a load add up exactly, in whichever order the blocks come.
    allBlocks_ = allBlocks_ + Delay{std::ceil(chain.cycles), chain.loads};
    slowestBlock_ = std::max(slowestBlock_, chain);
    const Whole length = static_cast<uint64_t>(chain.usualCycles());
    lengths_ += length;
    squaredLengths_ += length * length;
  }

  Delay& chainOf(const WarpId& warp) { return chains_[warp.block.slot * warpsPerBlock_ + warp.index]; }

  void absorb(const ChainMeter& other) {
    for (size_t i = 0; i < executions_.size(); ++i) executions_[i] += other.executions_[i];
    allBlocks_ = allBlocks_ + other.allBlocks_;
    slowestBlock_ = std::max(slowestBlock_, other.slowestBlock_);
    lengths_ += other.lengths_;
    squaredLengths_ += other.squaredLengths_;
  }

  void report(Workload& work) const {
    for (size_t i = 0; i < executions_.size(); ++i) {
      work.mix.add(costs_[i].mix, executions_[i]);
      work.loadRounds += costs_[i].chain.loads * executions_[i];
    }
    work.allBlocks = allBlocks_;
    work.slowestBlock = slowestBlock_;
    const double sum = std::max(1.0, static_cast<double>(lengths_)), squares = static_cast<double>(squaredLengths_);
    work.blockVariation = std::sqrt(std::max(0.0, work.occupancy.gridBlocks * squares / (sum * sum) - 1));
  }

  /// How much more often than the code's average instruction an executed one is executed.
  double concentration() const {
    double code = 0, executed = 0, weighted = 0;
    for (size_t i = 0; i < executions_.size(); ++i) {
      const double times = executions_[i];
      code += costs_[i].mix.issued;
      executed += costs_[i].mix.issued * times;
      weighted += costs_[i].mix.issued * times * times;
    }
    return executed == 0 ? 1 : weighted * code / (executed * executed);
  }

 private:
  using Whole = unsigned __int128;

  std::span<Delay> chainsOf(BlockId block) { return {&chains_[block.slot * warpsPerBlock_], warpsPerBlock_}; }

  std::span<const SegmentCost> costs_;
  size_t warpsPerBlock_;
  std::vector<uint64_t> executions_;  ///< By segment.
  std::vector<Delay> chains_;         ///< By block slot and warp.
  Delay allBlocks_, slowestBlock_;
  Whole lengths_ = 0, squaredLengths_ = 0;  ///< Of the blocks' chains.
};

}  // namespace warpscope::timing
