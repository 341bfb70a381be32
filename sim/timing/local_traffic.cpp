// benchmarks/time_model/calibration/local_memory.cu shows these rules at work.

#include "sim/timing/local_traffic.hpp"

#include <algorithm>

#include "sim/device/lane_repeats.hpp"
#include "sim/timing/model.hpp"

namespace warpscope::timing {
namespace {

constexpr unsigned kLanesOfSector = kSectorBytes / kBankBytes, kSectorsOfWarp = kWarpSize / kLanesOfSector;

}  // namespace

void LocalRequests::add(const LaneAddresses& request, bool isLoad, double times) {
  const unsigned wordsOfLane = (request.bytes + kBankBytes - 1) / kBankBytes;
  const double words = times * wordsOfLane;
  const unsigned ownLines = countUnits(request, kBankBytes);
  const unsigned sectors = laneCount(findRepeats(request, kBankBytes, kLanesOfSector).firstComers);
  lines += words * ownLines;
  (isLoad ? loadedSectors : storedSectors) += words * sectors;
  if (!isLoad && (ownLines > 1 || request.bytes < kBankBytes)) partialStoreLines += words * ownLines;
}

void LocalRequests::addSpills(double requests) {
  add({.lines = requests,
       .loadedSectors = requests / 2 * kSectorsOfWarp,
       .storedSectors = requests / 2 * kSectorsOfWarp});
}

void LocalRequests::add(const LocalRequests& other) {
  using L = LocalRequests;
  for (const auto sum : {&L::lines, &L::loadedSectors, &L::storedSectors, &L::partialStoreLines})
    this->*sum += other.*sum;
}

void addLocalTraffic(const LocalRequests& requests, double bytes, Workload& work, const DeviceProfile& device) {
  constexpr double kKeptShareOfL2 = 0.5;
  const Occupancy& occupancy = work.occupancy;
  const double blocks = residentBlocks(occupancy), onSm = blocks * occupancy.resources.threads * bytes;
  const double sms = std::min<double>(device.smCount, occupancy.gridBlocks);
  const auto missShare = [](double room, double used) { return std::clamp(1 - room / std::max(1.0, used), 0.0, 1.0); };
  const double missed =
      requests.loadedSectors * missShare(device.timing->l1Bytes - blocks * occupancy.resources.sharedBytes, onSm);

  Traffic& traffic = work.traffic;
  traffic.l1Wavefronts += requests.lines;
  traffic.l1Sectors += requests.loadedSectors + requests.storedSectors;
  traffic.l1Hits += requests.loadedSectors - missed + requests.storedSectors;
  // L1 passes each store on.
  traffic.l2StoreSectors += requests.storedSectors;
  traffic.partialStoreLines += requests.partialStoreLines;
  traffic.l2LoadSectors += missed;
  traffic.l2LoadLines += missed / kSectorsOfWarp;
  const double dramBytes =
      (missed + requests.storedSectors) * kSectorBytes * missShare(kKeptShareOfL2 * device.l2CacheBytes, onSm * sms);
  traffic.dramBytes += dramBytes;
  traffic.scatteredDramBytes += dramBytes;
}

}  // namespace warpscope::timing
