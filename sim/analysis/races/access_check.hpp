#pragma once

#include <algorithm>
#include <vector>

#include "sim/analysis/races/block_order.hpp"
#include "sim/analysis/races/history.hpp"
#include "sim/analysis/races/race_finding.hpp"
#include "sim/analysis/races/watched_sites.hpp"
#include "sim/ptx/plan_facts.hpp"
#include "sim/texture/texture.hpp"

// The rule of the race check. An access is compared with the remembered accesses to its words (history.hpp), and races
// with those that it conflicts with and is not ordered after (pair_judge.hpp).

namespace warpscope::races {

/// What the host threads of a launch have in common.
struct Common {
  const Launch& launch;
  const KernelTraits& traits = ptx::factsOf<KernelTraits>(launch.plan);
  std::vector<SiteWatch> watches = watchedSites(launch);
  WrittenArrays written{launch};
  CellLayout globalLayout{launch.grid.count(), launch.threadsPerBlock(), watches.size()};
  CellLayout sharedLayout{launch.sharesMemoryInClusters() ? launch.grid.count() : 1, launch.threadsPerBlock(),
                          watches.size()};
  HistoryStore store;
  Releases releases{launch.workspace / HistoryLine::kWordBytes + 1, launch.grid.count()};
  /// By site.
  std::vector<UnfencedAccesses> unfenced = std::vector<UnfencedAccesses>(traits.hasLocks ? watches.size() : 0);

  const ptx::Site& siteAt(uint32_t index) const {
    const std::vector<ptx::Site>& own = launch.plan.sites;
    return index < own.size() ? own[index] : traits.surfaceSites[index - own.size()];
  }
};

/// Unless a cluster shares it, a barrier ends the history of shared memory. A line's owner is the phase of its last
/// use.
struct SharedHistory {
  std::vector<HistoryLine> lines;
  uint64_t phase = 0;
};

/// The flag at an address, which in shared memory is the `owner`'s.
Flag flagOf(ptx::Space space, BlockId owner, DeviceAddress address);

/// Reports the races of an access, and remembers it. True if it had none.
bool checkShared(Common& common, const Access& access, BlockOrder& order, SharedHistory& history, RaceTally& findings);
void checkGlobal(Common& common, const Access& access, BlockOrder& order, RaceTally& findings);
/// The addresses of this access count from the start of the surface, and `lines` has its history.
void checkSurface(Common& common, const Access& access, const Texture& surface, HistoryLine* lines, BlockOrder& order,
                  RaceTally& findings);

}  // namespace warpscope::races
