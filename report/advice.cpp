#include "report/advice.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/access_advice.hpp"
#include "report/performance.hpp"
#include "sim/base/text.hpp"
#include "sim/report/library_code.hpp"
#include "sim/report/opencl_terms.hpp"
#include "sim/report/suppression.hpp"

namespace warpscope {
namespace {

// Work is weighed in instruction slots. An SM issues four instructions in the cycle that its banks take for one
// wavefront, and a sector takes about two cycles. The weights only rank advice and keep it quiet; no counter uses them.
constexpr double kWavefrontWeight = 4, kSectorWeight = 8, kTurnWeight = 4;

// The least share of a kernel's work that is worth a reader's time.
constexpr double kLeastAccessShare = 0.02, kLeastAtomicShare = 0.1;
// The least share of a kernel's lane slots left idle, likewise.
constexpr double kLeastScatteredShare = 0.08, kLeastLoopShare = 0.15, kLeastSplitShare = 0.25;

double workOf(const Counters& c) {
  return std::max(1.0, c.warpInstructions + kSectorWeight * (c.globalLoadSectors + c.globalStoreSectors) +
                           kWavefrontWeight * (c.sharedLoadWavefronts + c.sharedStoreWavefronts) +
                           kTurnWeight * (c.constantAddresses - c.constantRequests + c.atomicConflicts));
}

double wasteOf(const AccessSample& sample) {
  const double weight = sample.space == AccessSample::Space::Global   ? kSectorWeight
                        : sample.space == AccessSample::Space::Shared ? kWavefrontWeight
                                                                      : kTurnWeight;
  return weight * (static_cast<double>(sample.totalCost) - static_cast<double>(sample.totalIdeal));
}

/// One piece of advice for each kind of memory on the line, about its costliest access.
void adviseOnAccesses(const LineReport& line, const KernelReport& kernel, std::vector<Advice>& all) {
  std::vector<const AccessSample*> samples;
  samples.reserve(line.accesses.size());
  for (const AccessSample& sample : line.accesses) samples.push_back(&sample);
  std::ranges::sort(samples, {}, [](const AccessSample* sample) { return std::pair(-wasteOf(*sample), sample); });

  std::vector<Advice> found;
  for (const AccessSample* sample : samples) {
    std::optional<Advice> advice = explainAccess(*sample, kernel);
    if (!advice) continue;
    advice->where = {line.file, line.line, sample->column};
    advice->share = wasteOf(*sample) / workOf(kernel.counters);
    const auto alike = std::ranges::find_if(found, [&](const Advice& other) {
      return other.fix == advice->fix || (other.kind.name == advice->kind.name && other.array == advice->array);
    });
    if (alike == found.end()) {
      found.push_back(std::move(*advice));
    } else {
      alike->share += advice->share;
    }
  }
  for (Advice& advice : found) {
    if (advice.share >= kLeastAccessShare) all.push_back(std::move(advice));
  }
}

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

std::optional<Advice> adviseOnBranch(const LineReport& line, const KernelReport& kernel) {
  if (!line.branch || line.counters.branches == 0 || kernel.counters.warpInstructions == 0) return std::nullopt;
  const BranchSample& branch = *line.branch;
  const LaneMask taken = branch.lanes & branch.taken, notTaken = branch.lanes & ~branch.taken;
  const LaneMask fewer = laneCount(taken) <= laneCount(notTaken) ? taken : notTaken;
  if (fewer == 0) return std::nullopt;

  const double idleInstructions = static_cast<double>(branch.idleLaneInstructions) / kWarpSize;
  const double idleShare = std::min(1.0, idleInstructions / kernel.counters.warpInstructions);
  const bool scattered = changesAlongRow(branch, kernel.block) > 2;
  const uint64_t divergent = line.counters.divergentBranches, blocks = kernel.grid.count() * kernel.launches;
  Advice advice{.cost = fmt::format("{} of {} diverge, idling {:.0f}% of the kernel's lane slots", grouped(divergent),
                                    counted(line.counters.branches, "branch", "branches"), 100 * idleShare),
                .where = {line.file, line.line, branch.column},
                .share = idleInstructions / workOf(kernel.counters)};

  if (branch.leavesLoop) {
    // A loop that strides over an array ends unevenly in one warp of a block, and nothing is wrong with that.
    if (idleShare < kLeastLoopShare || (!scattered && divergent <= blocks)) return std::nullopt;
    advice.kind = advice_kinds::kUnevenLoop;
    advice.message = "lanes leave this loop at different times";
    advice.cause =
        fmt::format("a warp goes round until its slowest lane is done; in one warp, {} parted from the other {}",
                    laneList(fewer), laneCount(branch.lanes & ~fewer));
    advice.fix =
        "give the lanes of a warp similar amounts of work: sort or tile the items so that neighbours are "
        "alike, or let a whole warp share each long item";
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
        "pack the working threads together: test `t < count` and compute the index from `t`, in place of "
        "testing `t % step`";
  } else if (period || !scattered) {
    advice.fix = "arrange the work so that whole warps agree: branch on `threadIdx.x / 32`, not on the lane";
  } else {
    advice.fix =
        "sort or partition the data so that neighbouring threads take the same side, or compute both values "
        "and select one";
  }
  return advice;
}

const char* atomicsFix(bool inShared, bool severalAddresses) {
  if (severalAddresses) {
    return inShared ? "keep a few copies of the array, let neighbouring lanes update different ones, and add the "
                      "copies up at the end"
                    : "give each block a copy of the array in shared memory, update that, and add it to the global "
                      "one at the end";
  }
  return inShared ? "combine the values in a tree, where half as many threads take part in each round, so that only "
                    "the result needs an atomic"
                  : "combine the values first, with __shfl_down_sync or in shared memory, and let one thread of each "
                    "warp or block do the atomic";
}

std::optional<Advice> adviseOnAtomics(const LineReport& line, const KernelReport& kernel) {
  const Counters& counters = line.counters;
  const double share = kTurnWeight * counters.atomicConflicts / workOf(kernel.counters);
  if (counters.atomicRequests == 0 || 2 * counters.atomicConflicts < counters.atomics) return std::nullopt;
  if (share < kLeastAtomicShare) return std::nullopt;
  const auto sample = std::ranges::find(line.accesses, AccessSample::Operation::Atomic, &AccessSample::operation);
  const bool inShared = sample != line.accesses.end() && sample->space == AccessSample::Space::Shared;
  const bool severalAddresses = counters.atomics - counters.atomicConflicts >= 2 * counters.atomicRequests;
  // Bins in shared memory are the cure for a histogram, and what queueing is left there seldom holds a kernel up.
  if (inShared && severalAddresses && kernel.time && kernel.time->bottleneck() != TimeLimit::SharedAndL1) {
    return std::nullopt;
  }
  const auto perWarp = [&](uint64_t total) { return decimal(static_cast<double>(total) / counters.atomicRequests); };
  return Advice{.kind = advice_kinds::kAtomicContention,
                .message = "contended atomic",
                .cost = fmt::format("{} of {} lanes wait for another, ideal 0", perWarp(counters.atomicConflicts),
                                    perWarp(counters.atomics)),
                .cause = "lanes of one warp update the same address, and the updates are made one at a time",
                .fix = atomicsFix(inShared, severalAddresses),
                .where = {line.file, line.line},
                .share = share};
}

std::optional<Advice> adviseOnOccupancy(const Occupancy& occupancy) {
  // The limit holds nothing back while the whole grid fits, but a block that takes most of an SM's shared memory
  // will at full size.
  const bool binds = occupancy.waves() > 1 && occupancy.fraction() <= 0.5;
  const bool hoards = occupancy.limiter == OccupancyLimiter::SharedMemory && occupancy.fraction() <= 0.25;
  if (occupancy.blocksPerSm == 0 || (!binds && !hoards)) return std::nullopt;
  // Half is plenty for a kernel that buys something with its registers or shared memory.
  if (occupancy.limiter != OccupancyLimiter::Blocks && occupancy.fraction() >= 0.5) return std::nullopt;
  if (occupancy.limiter == OccupancyLimiter::Registers && occupancy.fraction() > 1.0 / 3) return std::nullopt;
  const std::string fix = howToRaise(occupancy);
  if (fix.empty()) return std::nullopt;
  return Advice{.kind = advice_kinds::kLowOccupancy,
                .message = fmt::format("occupancy is only {}", percent(occupancy.fraction())),
                .cost = fmt::format("{} of {} warps per SM", occupancy.warpsPerSm(), occupancy.maxWarpsPerSm),
                .cause = fmt::format("an SM holds {}, limited by {}, so it has few warps to run while others wait",
                                     counted(occupancy.blocksPerSm, "block"), limiterText(occupancy)),
                .fix = fix,
                .share = (1 - occupancy.fraction()) / 2};
}

std::optional<Advice> adviseOnGrid(const KernelReport& kernel) {
  // Small trial runs are the rule on a simulator. Only threads with a long way to go have work to share out.
  constexpr uint64_t kLongWarpInstructions = 5000;
  const Occupancy& occupancy = kernel.occupancy;
  const uint64_t blocks = kernel.grid.count(), warps = blocks * occupancy.resources.warps();
  if (warps == 0 || blocks > occupancy.smCount / 8) return std::nullopt;
  if (kernel.largestLaunchInstructions / warps < kLongWarpInstructions) return std::nullopt;
  return Advice{.kind = advice_kinds::kSmallGrid,
                .message = "the grid is too small for the card",
                .cost = fmt::format("{} of {} SMs have work", blocks, occupancy.smCount),
                .cause = fmt::format("a block runs on one SM, and the grid has {} whose warps run {} instructions each",
                                     counted(blocks, "block"), grouped(kernel.largestLaunchInstructions / warps)),
                .fix = fmt::format("share the work among more threads: launch at least {} blocks", occupancy.smCount),
                .share = (1 - static_cast<double>(blocks) / occupancy.smCount) / 2};
}

std::optional<Advice> adviseOnBlockSize(const KernelReport& kernel) {
  constexpr uint64_t kManyBlocks = 16;
  const BlockResources& block = kernel.occupancy.resources;
  const uint64_t slots = uint64_t{block.warps()} * kWarpSize, empty = slots - block.threads;
  if (kernel.grid.count() < kManyBlocks || 3 * empty <= slots) return std::nullopt;
  return Advice{.kind = advice_kinds::kPartialWarps,
                .message = fmt::format("blocks of {} leave lanes empty", counted(block.threads, "thread")),
                .cost = fmt::format("{} of {} lanes have a thread", block.threads, slots),
                .cause = "a block takes whole warps of 32 lanes, however few threads it has",
                .fix = "launch fewer, larger blocks whose size is a multiple of 32, such as 128 or 256 threads",
                .share = static_cast<double>(empty) / slots};
}

/// Turns the advice's share of all work into its share of the wavefronts, sectors or the like that it is about.
double shareRemovedBy(const Advice& advice, const KernelReport& kernel) {
  using namespace advice_kinds;
  const Counters& c = kernel.counters;
  const auto of = [&](double weight, uint64_t total) {
    return advice.share * workOf(c) / weight / std::max<double>(1, total);
  };
  const uint64_t wavefronts = kernel.time ? kernel.time->l1Wavefronts : 0;
  if (advice.kind == kBankConflict) return of(kWavefrontWeight, wavefronts);
  if (advice.kind == kSerializedConstant) return of(kTurnWeight, wavefronts);
  if (advice.kind == kUncoalesced) return of(kSectorWeight, c.globalLoadSectors + c.globalStoreSectors);
  if (advice.kind == kAtomicContention) return of(kTurnWeight, c.atomics);
  if (advice.kind == kDivergence || advice.kind == kUnevenLoop) return of(1, c.warpInstructions);
  if (advice.kind == kLowOccupancy) return 1 - kernel.occupancy.fraction();
  if (advice.kind == kSmallGrid) return 1 - static_cast<double>(kernel.grid.count()) / kernel.occupancy.smCount;
  return advice.share;
}

void rank(std::vector<Advice>& all) {
  std::ranges::sort(all, {}, [](const Advice& advice) {
    return std::tuple(-advice.secondsSaved, -advice.share, advice.where, advice.message, advice.kernel);
  });
}

}  // namespace

std::vector<AdviceKind> allKinds() {
  std::vector<AdviceKind> kinds;
  for (const FindingKindInfo& kind : findingKinds()) kinds.push_back({kind.name, kind.summary});
  kinds.insert(kinds.end(), advice_kinds::kAll.begin(), advice_kinds::kAll.end());
  return kinds;
}

std::vector<Advice> adviseOn(const KernelReport& kernel, const Report& report) {
  std::vector<Advice> all;
  if (isStandInKernel(kernel.kernel)) return all;
  const auto add = [&](std::optional<Advice> advice) {
    if (advice) all.push_back(std::move(*advice));
  };
  for (const LineReport& line : kernel.lines) {
    if (isLibraryFile(line.file)) continue;
    adviseOnAccesses(line, kernel, all);
    add(adviseOnBranch(line, kernel));
    add(adviseOnAtomics(line, kernel));
  }
  const std::optional<Advice> blockSize = adviseOnBlockSize(kernel);
  add(blockSize ? blockSize : adviseOnOccupancy(kernel.occupancy));
  add(adviseOnGrid(kernel));

  for (Advice& advice : all) {
    advice.kernel = kernel.kernel;
    for (std::string* text : {&advice.message, &advice.cost, &advice.cause, &advice.fix})
      *text = inTermsOf(report, *text);
    advice.secondsSaved = secondsSavedBy(advice.kind, shareRemovedBy(advice, kernel), kernel);
    advice.share = std::min(advice.share, 1.0);
    if (advice.where.file.empty()) advice.where = report.locate(kernel);
  }
  std::erase_if(all, [&](const Advice& advice) {
    return commentIgnores(report.sourceLine(advice.where.file, advice.where.line), advice.kind.name);
  });
  rank(all);
  return all;
}

std::vector<Advice> adviseOn(const Report& report) {
  std::vector<Advice> all;
  for (const KernelReport& kernel : report.kernels) {
    for (Advice& advice : adviseOn(kernel, report)) all.push_back(std::move(advice));
  }
  rank(all);
  return all;
}

}  // namespace warpscope
