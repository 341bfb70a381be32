#pragma once

#include <algorithm>
#include <vector>

#include "sim/analysis/races/block_order.hpp"
#include "sim/analysis/races/history.hpp"
#include "sim/analysis/races/race_finding.hpp"
#include "sim/analysis/races/watched_sites.hpp"

// The rule of the race check. An access is compared with the remembered accesses to its words (history.hpp), and races
// with those that it conflicts with (cell.hpp) and is not ordered after (block_order.hpp, releases.hpp).

namespace warpscope::races {

/// What the host threads of a launch have in common.
struct Common {
  const Launch& launch;
  std::vector<SiteWatch> watches = watchedSites(launch);
  bool canRelease = std::ranges::any_of(launch.plan.sites, &ptx::Site::releases) ||
                    std::ranges::count(launch.plan.segments, ptx::Segment::Ending::Fence, &ptx::Segment::ending) > 0;
  CellLayout globalLayout{launch.grid.count(), launch.threadsPerBlock(), launch.plan.sites.size()};
  CellLayout sharedLayout{1, launch.threadsPerBlock(), launch.plan.sites.size()};
  HistoryStore store;
  Releases releases{launch.workspace / HistoryLine::kWordBytes + 1, launch.grid.count()};
};

/// No other block sees shared memory, so a barrier ends its history. A line's owner is the phase of its last use.
struct SharedHistory {
  std::vector<HistoryLine> lines;
  uint64_t phase = 0;
};

/// The flag at one of the addresses of an access.
Flag flagOf(const Access& access, DeviceAddress address);

/// Reports the races of an access, and remembers it. True if it had none.
bool checkShared(Common& common, const Access& access, BlockOrder& order, SharedHistory& history, RaceTally& findings);
void checkGlobal(Common& common, const Access& access, BlockOrder& order, RaceTally& findings);

}  // namespace warpscope::races
