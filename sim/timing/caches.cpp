#include "sim/timing/caches.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "sim/device/access_cost.hpp"
#include "sim/timing/model.hpp"

namespace warpscope::timing {
namespace {

constexpr double kSectorsPerLine = double{kLineBytes} / kSectorBytes, kBurstsPerLine = double{kLineBytes} / kBurstBytes;
constexpr size_t kMostCachedArrays = 64;

double sumFrom(const ByDistance& counts, size_t distance) {
  return std::accumulate(counts.begin() + distance, counts.end(), 0.0);
}

/// L1 is what the resident blocks' shared memory leaves. Data that is used again shares it with all that streams by.
double l1Capacity(const Occupancy& occupancy, const DeviceProfile& device) {
  constexpr double kKeptShare = 0.75;
  return kKeptShare *
         std::max<double>(0, device.timing->l1Bytes - residentBlocks(occupancy) * occupancy.resources.sharedBytes);
}

/// The shortest distance between two uses of a line in which the SM's warps load more than L1 holds.
size_t evictionDistance(const MemoryUse& use, const Occupancy& occupancy, double capacity) {
  double requests = 0, bytes = 0;
  for (const auto& [base, array] : use.arrays) requests += array.loads.examined;
  const double warps = residentBlocks(occupancy) * occupancy.resources.warps();
  for (size_t distance = 0; distance < use.reusedLines.size(); ++distance) {
    // Each further request adds the lines that none of the requests since has used.
    const double lines = (use.newLines + sumFrom(use.reusedLines, distance + 1)) / std::max(1.0, requests);
    bytes += (distance == 0 ? 0 : std::exp2(distance) / 2) * lines * kLineBytes * warps;
    if (bytes >= capacity && (distance > 0 || capacity == 0)) return distance;
  }
  return use.reusedLines.size();
}

/// The bytes that blocks fetch or write, each block counted by itself.
double bytesOfBlocks(const Requests& requests) {
  return requests.scaled(requests.newBursts, kBurstsPerLine) * kBurstBytes;
}

double scatteredShare(const Requests& requests) { return requests.scattered / std::max<double>(1, requests.examined); }

/// Such `bytes` with what several blocks use counted once. Random accesses leave some of their range untouched.
double distinctBytes(double bytes, const Requests& requests, const ArrayUse& array) {
  const double extent = array.size == 0 ? bytes : array.extent();
  if (bytes == 0) return 0;
  return std::lerp(std::min(bytes, extent), extent * -std::expm1(-bytes / extent), scatteredShare(requests));
}

/// L2 makes room for whole lines, however little of them is used.
double footprintOf(const ArrayUse& array) {
  double most = 0;
  for (const Requests* requests : {&array.loads, &array.stores, &array.atomics}) {
    most = std::max(most, distinctBytes(requests->scaled(requests->newLines, 1) * kLineBytes, *requests, array));
  }
  return most;
}

/// L2 must read a sector before it can write it back, unless the block fills all of it.
bool leavesGaps(const Requests& stores) { return 2 * stores.bytes <= stores.newSectors * kSectorBytes; }

/// The share of all `requests` that go to the most frequent place of their time.
double hottestShare(const std::vector<uint64_t>& counts, const Requests& requests) {
  double hottest = 0;
  for (size_t start = 0; start < counts.size(); start += kAtomicCounters)
    hottest += std::ranges::max(std::span(counts).subspan(start, kAtomicCounters));
  return hottest / std::max<double>(1, requests.count);
}

/// A small array lies in few of L2's slices, so stores to it take nearly twice as long.
double crowdingOf(const ArrayUse& array) {
  constexpr double kMostCrowding = 0.85, kCrowdedBytes = 64 << 10, kSpreadBytes = 512 << 10;
  if (array.size == 0) return 0;
  return kMostCrowding *
         std::clamp(std::log(kSpreadBytes / array.extent()) / std::log(kSpreadBytes / kCrowdedBytes), 0.0, 1.0);
}

/// L2 has two halves. Many SMs spread their data over both, but a few soon fill the one that is near them.
double farL2Share(double footprint, const Occupancy& occupancy, const DeviceProfile& device) {
  constexpr double kNearShareOfKept = 0.75;
  const double kept = device.l2CacheBytes * device.timing->l2KeptShare, near = kNearShareOfKept * kept;
  const double idleSms = std::max(0.0, 1 - static_cast<double>(occupancy.gridBlocks) / device.smCount);
  return idleSms * std::clamp((footprint - near) / std::max(1.0, kept - near), 0.0, 1.0);
}

struct Hierarchy {
  const MemoryUse& use;
  const Occupancy& occupancy;
  const DeviceProfile& device;
  const L2Contents& l2;
  double footprint;  ///< Of the whole launch.
  double l1Bytes = l1Capacity(occupancy, device);
  size_t evictedAt = evictionDistance(use, occupancy, l1Bytes);

  /// A block misses what is new to it or was evicted, except where earlier blocks on its SM have loaded a small array.
  double l1MissSectors(const ArrayUse& array) const {
    const Requests& loads = array.loads;
    const double ofBlocks = loads.scaled(loads.newSectors + sumFrom(loads.reusedSectors, evictedAt), kSectorsPerLine);
    const double held = std::min(l1Bytes, array.extent());
    return std::min(ofBlocks, ofBlocks * (1 - held / array.extent()) + held / kSectorBytes * device.smCount);
  }

  /// The share of an array that earlier launches have left in L2.
  double warmShare(const ArrayUse& array) const {
    double usedSince = footprint;
    for (const CachedArray& cached : l2) {
      if (!use.arrays.contains(cached.base)) usedSince += cached.bytes;
      if (cached.base != array.base) continue;
      const double common =
          static_cast<double>(std::min(cached.last, array.last)) - std::max(cached.first, array.first);
      return std::max(0.0, common + kLineBytes) / array.extent() * l2HitShare(usedSince, device);
    }
    return 0;
  }

  /// What is used twice in an orderly way is still in L2. What is used at random is as likely to be as anything else.
  double coldDramBytes(const Requests& requests, const ArrayUse& array) const {
    const double all = bytesOfBlocks(requests), distinct = distinctBytes(all, requests, array), again = all - distinct;
    const double evicted =
        std::max(0.0, 1 - device.l2CacheBytes * device.timing->l2KeptShare / std::max(1.0, footprint));
    return distinct + again * evicted * (device.l2CacheBytes == 0 ? 1 : scatteredShare(requests));
  }

  void add(const ArrayUse& array, Traffic& traffic) const {
    const Requests &loads = array.loads, &stores = array.stores, &atomics = array.atomics;
    const double missedSectors = l1MissSectors(array), storedSectors = stores.scaled(stores.sectors, kSectorsPerLine);
    const double atomicTurns = atomics.scaled(atomics.turns, 1);
    traffic.l1Wavefronts += loads.scaled(loads.wavefronts, 1) + stores.scaled(stores.wavefronts, 1);
    traffic.l1Wavefronts += missedSectors / kSectorsPerLine;  // Filling takes cycles too.
    const double loadedSectors = loads.scaled(loads.sectors, kSectorsPerLine);
    traffic.l1Sectors += loadedSectors + storedSectors + atomicTurns;
    traffic.l1Hits += std::max(0.0, loadedSectors - missedSectors) + stores.scaled(stores.knownSectors);
    traffic.l2LoadSectors += missedSectors;
    traffic.l2LoadLines +=
        missedSectors * (loads.missed == 0 ? 1 / kSectorsPerLine : double(loads.missedLines) / loads.newSectors);
    traffic.l2StoreSectors += storedSectors;
    traffic.crowdedStoreSectors += (storedSectors + stores.scaled(stores.partialLines)) * crowdingOf(array);
    traffic.partialStoreLines += stores.scaled(stores.partialLines);
    traffic.atomicTurns += atomicTurns;
    traffic.hottestSliceTurns =
        std::max(traffic.hottestSliceTurns, atomicTurns * hottestShare(array.atomicsBySlice, atomics));
    traffic.hottestFloatSectorTurns =
        std::max(traffic.hottestFloatSectorTurns, atomicTurns * hottestShare(array.floatAtomicsBySector, atomics));

    const double sectorsPerMiss = loads.missed == 0 ? kSectorsPerLine : double(loads.newSectors) / loads.missed;
    const double misses = std::min<double>(loads.count, missedSectors / sectorsPerMiss);
    const double waitsPerMiss = loads.missed == 0 ? 1 : double(loads.waited) / loads.missed;
    const auto waitsFor = [&](double missing) { return std::min<double>(loads.count, missing * waitsPerMiss); };
    traffic.loadsFromL2 += waitsFor(misses);
    if (array.onHost) {
      traffic.hostBytes += (missedSectors + storedSectors + atomicTurns) * kSectorBytes;
      traffic.loadsFromDram += waitsFor(misses);
      return;
    }

    const double read = coldDramBytes(loads, array), written = coldDramBytes(stores, array);
    const double updated = coldDramBytes(atomics, array), cold = 1 - warmShare(array);
    const double filled = stores.examined != 0 && leavesGaps(stores) ? written : 0;
    const double writtenBack = 1 - l2HitShare(footprint, device);  // What L2 can hold goes after the launch.
    const auto move = [&](const Requests& requests, double bytes) {
      traffic.dramBytes += bytes;
      traffic.scatteredDramBytes += bytes * scatteredShare(requests);
    };
    move(loads, read * cold);
    move(stores, (filled * cold + written) * writtenBack);
    move(atomics, updated * (cold + writtenBack));
    traffic.coldDramBytes += read + filled + written + 2 * updated;
    traffic.coldDramReadBytes += read + filled + updated;
    const double bytesPerMiss = std::min<double>(kLineBytes, sectorsPerMiss * kBurstBytes);
    traffic.loadsFromDram += waitsFor(std::min(misses, read * cold / bytesPerMiss));
  }
};

void remember(const MemoryUse& use, L2Contents& l2) {
  std::erase_if(l2, [&](const CachedArray& cached) { return use.arrays.contains(cached.base); });
  for (const auto& [base, array] : use.arrays) {
    if (!array.onHost) l2.insert(l2.begin(), {base, array.first, array.last, footprintOf(array)});
    if (l2.size() > kMostCachedArrays) l2.pop_back();
  }
}

}  // namespace

Traffic passThroughCaches(const MemoryUse& use, const Occupancy& occupancy, const DeviceProfile& device,
                          L2Contents& l2) {
  double footprint = 0;
  for (const auto& [base, array] : use.arrays) footprint += array.onHost ? 0 : footprintOf(array);
  Traffic traffic{.farL2Share = farL2Share(footprint, occupancy, device),
                  .sharedAtomicTurns = use.sharedAtomics.scaled(use.sharedAtomics.turns, 1),
                  .sharedAtomicRetries = use.sharedRetries.scaled(use.sharedRetries.turns, 1)};
  const Hierarchy hierarchy{use, occupancy, device, l2, footprint};
  for (const auto& [base, array] : use.arrays) hierarchy.add(array, traffic);
  remember(use, l2);
  return traffic;
}

}  // namespace warpscope::timing
