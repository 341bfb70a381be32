#include <algorithm>
#include <cmath>

#include "report/advisers/advisers.hpp"
#include "sim/base/text.hpp"

namespace warpscope::advisers {
namespace {

// The least share of a kernel's lane slots left idle that is worth a reader's time.
constexpr double kLeastScatteredShare = 0.08, kLeastLoopShare = 0.15, kLeastSplitShare = 0.25;

/// The most times that the branch's outcome changes along one row of the block. A guard on an edge changes it once.
unsigned changesAlongRow(const BranchSample& branch, Dim3 block) {
  const unsigned width = block.x > 2 && block.x < kWarpSize && kWarpSize % block.x == 0 ? block.x : kWarpSize;
  unsigned most = 0;
  for (unsigned first = 0; first < kWarpSize; first += width) {
    unsigned changes = 0;
    std::optional<bool> previous;
    for (const unsigned lane : LanesOf(branch.lanes & firstLanes(width) << first)) {
      if (previous && *previous != hasLane(branch.taken, lane)) ++changes;
      previous = hasLane(branch.taken, lane);
    }
    most = std::max(most, changes);
  }
  return most;
}

/// The distance between the lanes of `side`, if they are evenly spread over the whole warp.
std::optional<unsigned> periodOf(LaneMask side) {
  for (unsigned period = 2; period <= kWarpSize / 2; ++period) {
    LaneMask expected = 0;
    for (unsigned lane = firstLane(side) % period; lane < kWarpSize; lane += period) expected |= laneBit(lane);
    if (side == expected) return period;
  }
  return std::nullopt;
}

/// With full warps the same work takes fewer instructions, and each of them serves more lanes.
/// Sorting leaves the slowest warp as slow as it was, which decides unless other blocks follow it.
double savedByFullWarps(double idleShare, bool shortensWarps, const KernelReport& kernel) {
  WhatIf fixed(kernel);
  fixed.scaleComputing(1 - idleShare).scale(TimeLimit::SharedAndL1, 1 - idleShare / 2);
  return (shortensWarps ? fixed.scaleChains(1 - idleShare) : fixed).secondsSaved();
}

/// With a warp for each item there are 32 times as many threads, and each goes round the loop a 32nd as often.
double savedByWarpForEachItem(const LineReport& loop, double idleShare, const Subject& subject) {
  const Occupancy& occupancy = subject.kernel.occupancy;
  if (occupancy.blocksPerWave() == 0 || occupancy.gridBlocks == 0) return 0;
  const double rounds =
      static_cast<double>(loop.counters.branches) / (subject.blocks() * std::max(1U, occupancy.resources.warps()));
  // What comes before and after the loop, with the shuffles that add up the lanes' parts, is as long as two rounds.
  const double length = std::min(1.0, 1.0 / kWarpSize + 2 / rounds), blocks = occupancy.gridBlocks,
               sms = occupancy.smCount;
  const double perSm = std::ceil(kWarpSize * blocks / sms) / std::ceil(blocks / sms) *
                       std::min(length, (1 - idleShare) / kWarpSize + 2 / rounds);
  WhatIf shared(subject.kernel);
  shared.scaleChains(length).scaleLoadWaits(length).scaleWaves(std::ceil(kWarpSize * occupancy.waves()) /
                                                               std::ceil(occupancy.waves()));
  return shared.scaleComputing(perSm)
      .scale(TimeLimit::SharedAndL1, std::min(1.0, perSm))
      .scale(TimeLimit::L2, std::min(1.0, perSm))
      .secondsSaved();
}

void chooseLoopFix(Advice& advice, const LineReport& loop, double idleShare, const Subject& subject) {
  // A loop that walks through memory can be shared out. One that only computes usually needs its last round's result.
  const bool walksMemory = subject.kernel.counters.globalLoadRequests >= loop.counters.branches / 2;
  const double bySharing = walksMemory ? savedByWarpForEachItem(loop, idleShare, subject) : 0;
  if (bySharing > advice.secondsSaved) {
    advice.secondsSaved = bySharing;
    advice.fix = subject.say(
        "let a whole warp share each item: launch 32 {{threads}} for it, let each take every 32nd round of the loop, "
        "and "
        "combine their results {{with `__shfl_down_sync`|in local memory}}");
  } else {
    advice.fix =
        "give the lanes of a warp similar amounts of work: sort or tile the items so that neighbours are alike";
  }
}

}  // namespace

std::optional<Advice> onBranch(const LineReport& line, const Subject& subject) {
  const KernelReport& kernel = subject.kernel;
  const Terms say = subject.say;
  if (!line.branch || line.counters.branches == 0 || kernel.counters.warpInstructions == 0) return std::nullopt;
  const BranchSample& branch = *line.branch;
  const LaneMask taken = branch.lanes & branch.taken, notTaken = branch.lanes & ~branch.taken;
  const LaneMask fewer = laneCount(taken) <= laneCount(notTaken) ? taken : notTaken;
  if (fewer == 0) return std::nullopt;

  const double idleInstructions = static_cast<double>(branch.idleLaneInstructions) / kWarpSize;
  const double idleShare = std::min(1.0, idleInstructions / kernel.counters.warpInstructions);
  const bool scattered = changesAlongRow(branch, kernel.block) > 2;
  const uint64_t divergent = line.counters.divergentBranches, blocks = subject.blocks();
  Advice advice{.cost = fmt::format("{} of {} diverge, idling {:.0f}% of the kernel's lane slots", grouped(divergent),
                                    counted(line.counters.branches, "branch", "branches"), 100 * idleShare),
                .where = {line.file, line.line, branch.column},
                .callers = branch.callers,
                .share = subject.shareOf(idleInstructions),
                .secondsSaved = savedByFullWarps(idleShare, kernel.occupancy.waves() > 1, kernel)};

  if (branch.leavesLoop) {
    // A loop that strides over an array ends unevenly in one warp of a block, and nothing is wrong with that.
    if (idleShare < kLeastLoopShare || (!scattered && divergent <= blocks)) return std::nullopt;
    advice.kind = advice_kinds::kUnevenLoop;
    advice.message = "lanes leave this loop at different times";
    advice.cause =
        fmt::format("a warp goes round until its slowest lane is done; in one warp, {} parted from the other {}",
                    laneList(fewer), laneCount(branch.lanes & ~fewer));
    chooseLoopFix(advice, line, idleShare, subject);
    return advice;
  }

  // A guard, a leader's `if` and a reduction's shrinking half all cut a warp once, and only some warps.
  const bool splitsEveryWarp = laneCount(fewer) >= kWarpSize / 4 && 4 * divergent > 3 * line.counters.branches &&
                               kernel.block.count() > kWarpSize && idleShare >= kLeastSplitShare;
  if (!splitsEveryWarp && (!scattered || idleShare < kLeastScatteredShare)) return std::nullopt;
  const std::optional<unsigned> period = periodOf(fewer);
  advice.kind = advice_kinds::kDivergence;
  advice.message = "divergent branch";
  advice.cause = (period == 2U ? "even and odd lanes go different ways"
                               : fmt::format("{} go one way and the other {} go the other", laneList(fewer),
                                             laneCount(branch.lanes & ~fewer))) +
                 ", so the warp runs each side in turn";
  if (period && line.counters.branches > kernel.occupancy.resources.warps() * blocks && kernel.counters.barriers > 0) {
    advice.fix =
        say("pack the working {{threads}} together: test `t < count` and compute the index from `t`, in place of "
            "testing `t % step`");
    // The first warp still takes every step, and the others wait for it.
    advice.secondsSaved = savedByFullWarps(idleShare, false, kernel);
  } else if (period || !scattered) {
    advice.fix = say("arrange the work so that whole warps agree: branch on `{{threadIdx.x}} / 32`, not on the lane");
    advice.secondsSaved = savedByFullWarps(idleShare, true, kernel);
  } else {
    advice.fix = say(
        "sort or partition the data so that neighbouring {{threads}} take the same side. If the sides differ only in "
        "a value, select that first and share the rest");
  }
  return advice;
}

}  // namespace warpscope::advisers
