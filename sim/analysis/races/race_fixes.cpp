#include "sim/analysis/races/race_fixes.hpp"

#include <algorithm>
#include <set>

#include "sim/analysis/races/site_traits.hpp"
#include "sim/ptx/plan_facts.hpp"

namespace warpscope::races {
namespace {

/// Names the fence that is too narrow, if the kernel has only one that may be.
std::string widerFence(const Launch& launch) {
  std::set<uint32_t> lines;
  for (const ptx::Segment& segment : launch.plan.segments) {
    const bool releases =
        segment.ending == ptx::Segment::Ending::Fence ||
        (segment.ending == ptx::Segment::Ending::OrderedAccess && launch.plan.sites[segment.orderedSite()].releases);
    if (releases && ptx::scopeOf(segment.last()) < ptx::Scope::Gpu)
      lines.insert(launch.locationOf(segment.last()).line);
  }
  return launch.say(
      "make the fence {} reach the whole device, as {{`__threadfence()` and `cuda::thread_scope_device` do|"
      "`CLK_GLOBAL_MEM_FENCE` does}}; the {{thread}} that reads the flag needs such a fence after it, too",
      lines.size() == 1 && *lines.begin() != 0 ? fmt::format("on line {}", *lines.begin()) : "before the flag's write");
}

class RaceFixes {
 public:
  RaceFixes(const Race& race, bool contended, const Launch& launch)
      : race_(race), contended_(contended), launch_(launch) {}

  std::string choose() const {
    std::string plain = contended_ ? forOneElement() : race_.reach() == Reach::Grid ? betweenBlocks() : withinBlock();
    const ptx::Site* signal = findSignal();
    if (signal == nullptr) return plain;
    const auto isTestedFlag = [&](const ptx::Site& site) {
      return isFlag(site) && (site.mayWait || traits_[site.index].polling != Polling::None);
    };
    // Within a block a forgotten barrier is the likelier cause, unless threads take turns at one element.
    const bool isLikely =
        (contended_ || race_.reach() == Reach::Grid) && std::ranges::any_of(launch_.plan.sites, isTestedFlag);
    return isLikely ? fmt::format("{}; otherwise {}", fenceBefore(*signal), plain)
                    : fmt::format("{}; {}", plain, fenceBefore(*signal));
  }

 private:
  const SourceLocation& placeOf(const ptx::Site& site) const { return launch_.locationOf(*site.instruction); }
  bool isFlag(const ptx::Site& site) const {
    const bool readsData = site.role == ptx::Role::Load && traits_[site.index].isVolatileData();
    const bool writesRacedArray = site.role == ptx::Role::Store && race_.cause == Cause::Volatile &&
                                  site.origin.variable != ptx::kNone && site.origin == write_.origin;
    return site.ordered && !readsData && !writesRacedArray && &site != &write_ && &site != &other_;
  }
  /// Whether either access is meant to be atomic. Volatile data is mended as plain data is.
  bool hasAtomicSide() const {
    if (race_.cause != Cause::Volatile) return write_.ordered || other_.ordered;
    return !traits_[write_.index].isVolatile || !traits_[other_.index].isVolatile;
  }

  /// The write by which a thread may be telling another that the data is ready: the first one after the race's own.
  const ptx::Site* findSignal() const {
    const std::vector<ptx::Site>& sites = launch_.plan.sites;
    const auto isRead = [&](const ptx::Site& site) { return isFlag(site) && site.usedElements != 0; };
    if (hasAtomicSide() || std::ranges::none_of(sites, isRead)) return nullptr;
    const ptx::Site* signal = nullptr;
    for (const ptx::Site& site : sites) {
      // A compare-and-swap takes a lock or retries an update, and releases nothing.
      const bool swaps = site.role == ptx::Role::Atomic && site.operation == ptx::Site::Operation::Cas;
      const bool reaches = site.space != ptx::Space::Shared || race_.reach() != Reach::Grid;
      if (!isFlag(site) || site.role == ptx::Role::Load || swaps || !reaches) continue;
      if (signal == nullptr || signal->index < write_.index) signal = &site;
    }
    return signal;
  }

  std::string fenceBefore(const ptx::Site& signal) const {
    const uint32_t line = placeOf(signal).line;
    return say_(
        "if {} sets a flag or releases a lock that guards this data, call {{`__threadfence()`}} after the accesses and "
        "before it, with a {{`__syncthreads()`}} in between where one {{thread}} signals for its whole {{block}}, and "
        "again after the flag is read",
        line != 0 ? fmt::format("line {}", line) : "an atomic or volatile write");
  }

  std::string forOneElement() const {
    if (race_.surface != nullptr) return "give each thread a texel of its own: surfaces have no atomics";
    return say_(
        "give each {{thread}} an element of its own, or combine the values with an atomic such as {{`atomicAdd`}}: no "
        "barrier keeps {{threads}} apart that all write one element");
  }

  std::string betweenBlocks() const {
    if (hasAtomicSide()) {
      return fmt::format("do the {} access in a launch of its own, or make both accesses atomic",
                         race_.cause == Cause::Volatile ? "volatile" : "plain");
    }
    if (other_.role != ptx::Role::Load)
      return say_("let only one {{block}} write each element, or split the work into two launches");
    return "write to a separate array, or split the work into two launches";
  }

  std::string withinBlock() const {
    const std::string barrier =
        race_.reach() == Reach::Warp ? say_("{{`__syncwarp()`}}") : say_("{{`__syncthreads()`}}");
    // No barrier makes a surface's new value readable.
    if (race_.surface != nullptr && other_.role == ptx::Role::Load) return betweenBlocks();
    if (traits_[write_.index].isGroupCopy || traits_[other_.index].isGroupCopy)
      return fmt::format("put {} before the copy, since any work-item may copy any of its elements", barrier);
    if (hasAtomicSide()) return fmt::format("put {} between the two accesses, or make both accesses atomic", barrier);
    const auto [earlier, later] = std::minmax(placeOf(write_), placeOf(other_));
    if (earlier.line != 0 && earlier.file == later.file) {
      if (earlier.line == later.line && other_.role == ptx::Role::Load) {
        std::string apart = fmt::format("read into a variable, call {}, and then write", barrier);
        if (!isRepeated()) return apart;
        return say_(
            "end each round of the loop with {}, outside any `if` that some {{threads}} skip. If one {{thread}} reads "
            "an element "
            "that another writes in the same round, also {}",
            barrier, apart);
      }
      if (const uint32_t between = race_.afterBarrier ? barrierBetween(earlier, later) : 0) {
        return fmt::format(
            "the barrier on line {} does not keep line {} from the next round's line {}: put another {} after line {}",
            between, later.line, earlier.line, barrier, later.line);
      }
    }
    return say_("put {} between the two accesses, outside any `if` that some {{threads}} skip", barrier);
  }

  /// Whether the store may be in a loop, which the compiler may have unrolled.
  bool isRepeated() const {
    const auto isCopy = [&](const ptx::Site& site) {
      return &site != &write_ && site.role == write_.role && placeOf(site) == placeOf(write_);
    };
    return std::ranges::any_of(launch_.plan.segments, &ptx::Segment::jumpsBack) ||
           std::ranges::any_of(launch_.plan.sites, isCopy);
  }

  /// The line of a barrier that stands between two places in the source, or 0.
  uint32_t barrierBetween(const SourceLocation& earlier, const SourceLocation& later) const {
    for (const ptx::Segment& segment : launch_.plan.segments) {
      if (segment.ending != ptx::Segment::Ending::Barrier) continue;
      const SourceLocation& at = launch_.locationOf(segment.last());
      if (earlier < at && at < later) return at.line;
    }
    return 0;
  }

  const Race& race_;
  bool contended_;
  const Launch& launch_;
  Terms say_ = launch_.say;
  const std::vector<SiteTraits>& traits_ = ptx::factsOf<KernelTraits>(launch_.plan).sites;
  const ptx::Site &write_ = *race_.first.site, &other_ = *race_.second.site;
};

}  // namespace

std::string fixForRace(const Race& race, bool contended, const Launch& launch) {
  if (race.cause == Cause::SameValue)
    return launch.say("let one {{thread}} store it{}", race.surface == nullptr ? ", or make the store atomic" : "");
  if (race.cause == Cause::Lockstep && race.second.site->role != ptx::Role::Load)
    return launch.say("put {{`__syncwarp()`}} between the two writes");
  if (race.cause == Cause::Lockstep) {
    return launch.say(
        "put {{`__syncwarp()`}} between each read and each write{{, or exchange the values with `__shfl_down_sync`|}}");
  }
  if (race.cause == Cause::NarrowAtomic) {
    return "give both accesses the scope of the device: `atomicAdd` in place of `atomicAdd_block`, or "
           "`cuda::thread_scope_device`";
  }
  if (race.hasNarrowRelease) return widerFence(launch);
  if (race.first.block != race.second.block &&
      launch.clusterOf(race.first.block) == launch.clusterOf(race.second.block))
    return "call the cluster's `sync()` between the two accesses, or make both atomic: `__syncthreads()` orders only "
           "one block";
  return RaceFixes(race, contended, launch).choose();
}

}  // namespace warpscope::races
