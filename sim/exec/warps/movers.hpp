#pragma once

#include <algorithm>
#include <span>

#include "sim/jit/abi.hpp"

// How the data of an access gets between memory and rows, once its addresses are known to be valid.

namespace warpscope {

/// Where in the host's memory the lanes' data lies, relative to the first lane's.
struct MoveOffsets {
  /// An idle lane has an offset that may be read. Movers of runs use only that of each run's first lane.
  jit::Row<int32_t> ofLanes;
  std::span<const int64_t> ofSites;
  LaneMask lanes;
};

/// Moves the data of each site, which lies at `memory` plus the site's offset. `rows` has one for each of its elements.
using Mover = void (*)(const MoveOffsets& offsets, std::byte* memory, std::byte* rows);

/// The ways to move one type of data in one direction. Those that only load are null for stores.
struct Movers {
  Mover eachLane = nullptr;
  std::array<Mover, 4> runs{};                        ///< Of 32, 16, 8 and 4 lanes whose data lies side by side.
  Mover onePerHalf = nullptr, onePerEight = nullptr;  ///< Sixteen or eight lanes load the same address.
  Mover twoHalves = nullptr;                          ///< Lanes 16 to 31 load what lanes 0 to 15 do.
  int32_t bytes = 0;
  bool loads = false;
};

Movers moversFor(const ptx::Site& site);

/// The mover of a group that is read in place. It gives the `StripPlaces`, from the offsets of the strips' first lanes.
void pointAtStrips(const MoveOffsets& offsets, std::byte* memory, std::byte* places);

/// Moves one lane's data for one site.
void moveLane(const ptx::Site& site, unsigned lane, std::byte* memory, std::byte* rows);

/// Each lane's digest of what it stores, as in `Access::values`. It is either in `rows`, or is put into `room`.
const uint32_t* digestsOf(const ptx::Site& site, const std::byte* rows, jit::Row<>& room);

/// Whether each aligned group of `size` lanes has at most one of `starts`.
constexpr bool startsOncePer(unsigned size, LaneMask starts) {
  const LaneMask lowest = kAllLanes / firstLanes(size), highest = lowest << (size - 1);
  return (starts & ((starts | highest) - lowest) & ~highest) == 0 &&
         (starts & highest & ((starts & ~highest) + (highest - lowest))) == 0;
}

/// Picks the quickest mover, and gives `offsets` the form that it needs. `continuing` and `repeating` are the lanes
/// that have the address after the previous lane's, and the same one. `mayReach(lowest, highest)` is asked whether
/// those offsets may be read.
template <typename MayReach>
[[gnu::always_inline]] inline Mover chooseMover(const Movers& movers, MoveOffsets& offsets, LaneMask continuing,
                                                LaneMask repeating, MayReach mayReach) {
  const LaneMask lanes = offsets.lanes;
  const auto tryRuns = [&](unsigned size, LaneMask starts, int32_t step) {
    const LaneMask lowest = kAllLanes / firstLanes(size);
    starts |= lanes & lowest;
    if (!startsOncePer(size, starts)) return false;
    if (!movers.loads) return lanes == (lanes & lowest) * firstLanes(size);
    const auto startOf = [&](unsigned lane) {
      return offsets.ofLanes[lane] - static_cast<int32_t>(lane % size) * step;
    };
    int32_t low = 0, high = 0;
    for (const unsigned lane : LanesOf(starts)) {
      low = std::min(low, startOf(lane));
      high = std::max(high, startOf(lane) + static_cast<int32_t>(size - 1) * step);
    }
    if (step != 0 && !mayReach(low, high)) return false;
    const int32_t spare = startOf(firstLane(starts));
    for (unsigned first = 0; first < kWarpSize; first += size) {
      const LaneMask own = starts & firstLanes(size) << first;
      offsets.ofLanes[first] = own == 0 ? spare : startOf(firstLane(own));
    }
    return true;
  };
  for (unsigned i = 0, size = kWarpSize; i < movers.runs.size(); ++i, size /= 2) {
    if (tryRuns(size, lanes & ~continuing, movers.bytes)) return movers.runs[i];
    if (movers.loads && size == 16 && tryRuns(size, lanes & ~repeating, 0)) return movers.onePerHalf;
    if (movers.loads && size == 8 && tryRuns(size, lanes & ~repeating, 0)) return movers.onePerEight;
  }
  const auto middle = offsets.ofLanes.begin() + kWarpSize / 2;
  const bool repeats = movers.loads && std::equal(offsets.ofLanes.begin(), middle, middle);
  return repeats ? movers.twoHalves : movers.eachLane;
}

}  // namespace warpscope
