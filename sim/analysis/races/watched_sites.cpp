#include "sim/analysis/races/watched_sites.hpp"

#include <cstring>
#include <map>
#include <numeric>
#include <utility>

#include "sim/analysis/block_barrier.hpp"
#include "sim/exec/site_targets.hpp"
#include "sim/ptx/barrier_flags.hpp"
#include "sim/ptx/engine_parts.hpp"
#include "sim/ptx/plan_facts.hpp"
#include "sim/ptx/tensor_map.hpp"

namespace warpscope::races {
namespace {

using ptx::Space;
using Ending = ptx::Segment::Ending;

/// Groups the segments that threads of a block may run between the same two `__syncthreads` that fence shared memory.
class Phases {
 public:
  explicit Phases(const Launch& launch) : parents_(launch.plan.segments.size() + launch.plan.functions.size()) {
    const ptx::KernelPlan& plan = launch.plan;
    std::iota(parents_.begin(), parents_.end(), 0);
    const auto returnOf = [&](const ptx::Segment& segment) { return plan.segments.size() + segment.function; };
    std::map<uint32_t, uint32_t> afterBarrierOnLine;
    for (const ptx::Segment& segment : plan.segments) {
      for (const uint32_t target : segment.targets) join(segment.index, target);
      if (segment.ending == Ending::Return) join(segment.index, returnOf(segment));
      if (segment.next == ptx::kNone) continue;
      if (segment.ending == Ending::Barrier && isSyncThreads(segment.last()) &&
          ptx::fences(segment.last(), Space::Shared)) {
        // Threads may leave different copies of one barrier together.
        join(segment.next,
             afterBarrierOnLine.try_emplace(launch.locationOf(segment.last()).line, segment.next).first->second);
      } else if (segment.ending == Ending::Call || segment.ending == Ending::IndirectCall) {
        for (const uint32_t callee : segment.targets) join(segment.next, returnOf(plan.segments[callee]));
      } else {
        join(segment.index, segment.next);
      }
    }
  }

  uint32_t of(uint32_t segment) {
    while (parents_[segment] != segment) segment = parents_[segment] = parents_[parents_[segment]];
    return segment;
  }

 private:
  void join(uint32_t a, uint32_t b) { parents_[of(a)] = of(b); }

  std::vector<uint32_t> parents_;  ///< The segments, and then the place that each function returns to.
};

/// Names an array within its space.
using ArrayKey = uint64_t;
constexpr ArrayKey kAnyArray = ~ArrayKey{0}, kModuleVariables = 0;

/// The arrays that a site may touch; empty for a space that it cannot.
struct Reach {
  std::optional<ArrayKey> global, shared;
};

ArrayKey keyOf(const Allocation* allocation) {
  if (allocation == nullptr) return kAnyArray;
  // An argument may point to a variable, which other sites reach by its name.
  return allocation->kind == MemoryKind::Device || allocation->name.empty() ? allocation->base : kModuleVariables;
}

Reach reachOf(const Launch& launch, const ptx::Site& site) {
  if (site.instruction->hoisted) return {};
  // Tiles have a check of their own.
  if (site.space == Space::Shared && ptx::isEngineAccess(*site.instruction)) return {};
  const ptx::Origin& origin = site.origin;
  Reach reach{kAnyArray, kAnyArray};
  if (origin.pointerOffset) {
    reach.global = keyOf(allocationOf(origin, launch).value_or(nullptr));
    if (reach.global != kAnyArray && site.space == Space::Generic) reach.shared.reset();
  } else if (origin.variable != ptx::kNone) {
    const auto shared = launch.plan.sharedArrayOf.find(origin.variable);
    if (shared != launch.plan.sharedArrayOf.end()) {
      reach = {std::nullopt, shared->second};
    } else {
      reach =
          launch.plan.program->variables[origin.variable].space == Space::Global ? Reach{kModuleVariables} : Reach{};
    }
  }
  if (site.space == Space::Generic) return reach;
  if (site.space == Space::Global) return {reach.global.value_or(kAnyArray), std::nullopt};
  return site.space == Space::Shared ? Reach{std::nullopt, reach.shared.value_or(kAnyArray)} : Reach{};
}

/// Stands beside the kinds for an ordered access that may race with another ordered one.
constexpr Kinds kWeaklyOrdered = bitOf(Kind::OrderedWrite) << 1;

bool hasRival(const SiteTraits& site, Kinds usage) {
  constexpr Kinds kWeakMeeting = kWeaklyOrdered | bitOf(Kind::OrderedWrite);
  return (usage & conflictsOf(site.kind)) != 0 || (isOrdered(site.kind) && (usage & kWeakMeeting) == kWeakMeeting);
}

/// The kinds of access that may meet on each array.
class Usage {
 public:
  void add(ArrayKey array, const SiteTraits& site, ptx::Scope neededScope) {
    const bool isWeak = site.isVolatileData() || site.scope < neededScope;
    const Kinds kinds = bitOf(site.kind) | (isWeak ? kWeaklyOrdered : 0);
    all_ |= kinds;
    (array == kAnyArray ? anywhere_ : byArray_[array]) |= kinds;
  }
  Kinds of(ArrayKey array) const { return array == kAnyArray ? all_ : anywhere_ | byArray_.at(array); }

 private:
  Kinds all_ = 0, anywhere_ = 0;
  std::map<ArrayKey, Kinds> byArray_;
};

/// The tensors of the maps that an argument may hold. A map anywhere else may be edited while the kernel runs.
std::vector<ArrayKey> tensorsBehind(const Launch& launch, const ptx::Origin& map) {
  const auto start = launch.plan.parameterOffsets.find(map.variable);
  if (map.pointerOffset || start == launch.plan.parameterOffsets.end()) return {kAnyArray};
  const size_t end =
      std::min<size_t>(launch.parameters.size(), start->second + launch.plan.program->variables[map.variable].size);
  std::vector<ArrayKey> tensors;
  for (size_t at = start->second; at + ptx::TensorMap::kBytes <= end; at += ptx::TensorMap::kAlignment) {
    ptx::TensorMap candidate;
    std::memcpy(candidate.words.data(), launch.parameters.data() + at, sizeof candidate.words);
    if (const Allocation* tensor = launch.memory.locate(candidate.address())) tensors.push_back(keyOf(tensor));
  }
  return tensors.empty() ? std::vector{kAnyArray} : tensors;
}

}  // namespace

WrittenArrays::WrittenArrays(const Launch& launch) {
  ptx::Origin map;
  for (const ptx::Site& site : launch.plan.sites) {
    const bool byEngine = ptx::isEngineAccess(*site.instruction);
    // A thread reads the map just before the engine uses it.
    if (ptx::isPartOfEngine(*site.instruction) && site.space == Space::Generic) map = site.origin;
    const std::optional<ArrayKey> array = reachOf(launch, site).global;
    if (site.role == ptx::Role::Load || !array) continue;
    for (const ArrayKey key : byEngine ? tensorsBehind(launch, map) : std::vector{*array}) keys_.insert(key);
  }
}

bool WrittenArrays::mayInclude(const Allocation* allocation) const {
  return allocation == nullptr || keys_.contains(kAnyArray) || keys_.contains(keyOf(allocation));
}

std::vector<SiteWatch> watchedSites(const Launch& launch) {
  const ptx::KernelPlan& plan = launch.plan;
  const std::vector<SiteTraits>& traits = ptx::factsOf<KernelTraits>(plan).sites;
  std::vector<SiteWatch> watches(traits.size());
  std::ranges::transform(traits, watches.begin(), [](const SiteTraits& site) { return SiteWatch{site}; });
  const ptx::Scope widestScope = launch.grid.count() > 1 ? ptx::Scope::Gpu : ptx::Scope::Cta;

  std::vector<Reach> reaches(plan.sites.size());
  std::vector<const Usage*> phaseUsages(plan.sites.size());
  Phases phases(launch);
  // The other blocks of a cluster take no part in `__syncthreads`.
  const bool isSharedInCluster = launch.sharesMemoryInClusters();
  Usage global;
  std::map<uint32_t, Usage> sharedByPhase;
  for (const ptx::Segment& segment : plan.segments) {
    const uint32_t end = segment.orderedSite() + (segment.ending == Ending::OrderedAccess ? 1 : 0);
    for (uint32_t i = segment.firstSite; i < end; ++i) {
      reaches[i] = reachOf(launch, plan.sites[i]);
      if (reaches[i].global) global.add(*reaches[i].global, watches[i], widestScope);
      if (!reaches[i].shared) continue;
      Usage& usage = sharedByPhase[isSharedInCluster ? 0 : phases.of(segment.index)];
      usage.add(*reaches[i].shared, watches[i], isSharedInCluster ? ptx::Scope::Cluster : ptx::Scope::Cta);
      phaseUsages[i] = &usage;
    }
  }

  for (const ptx::Site& site : plan.sites) {
    SiteWatch& watch = watches[site.index];
    const Reach& reach = reaches[site.index];
    watch.inGlobal = reach.global && hasRival(watch, global.of(*reach.global));
    if (ptx::isEngineAccess(*site.instruction)) watch.byEngine = std::exchange(watch.inGlobal, false);
    watch.inShared = reach.shared && hasRival(watch, phaseUsages[site.index]->of(*reach.shared));
  }
  return watches;
}

}  // namespace warpscope::races
