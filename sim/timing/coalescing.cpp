#include "sim/timing/coalescing.hpp"

#include <algorithm>

#include "sim/device/access_cost.hpp"

namespace warpscope::timing {

Traffic ifCoalesced(Traffic traffic, const Counters& counters, double otherWavefronts) {
  constexpr double kSectorsInLine = double{kWavefrontBytes} / kSectorBytes;
  const double loaded = counters.globalLoadSectorsIdeal, stored = counters.globalStoreSectorsIdeal;
  const double loads = counters.globalLoadRequests, requests = loads + counters.globalStoreRequests;
  traffic.l2LoadSectors = std::min(traffic.l2LoadSectors, loaded);
  traffic.l2LoadLines = std::min(traffic.l2LoadLines, traffic.l2LoadSectors / kSectorsInLine);
  traffic.crowdedStoreSectors *=
      std::min(1.0, stored / std::max(1.0, traffic.l2StoreSectors + traffic.partialStoreLines));
  traffic.l2StoreSectors = std::min(traffic.l2StoreSectors, stored);
  traffic.partialStoreLines = 0;
  const double wavefronts = std::max(requests, (loaded + stored) / kSectorsInLine) + traffic.l2LoadLines;
  traffic.l1Wavefronts = std::min(traffic.l1Wavefronts, otherWavefronts + wavefronts);

  // The caches may have hidden the waste from DRAM, which then gains nothing.
  traffic.dramBytes *= std::min(1.0, (loaded + stored) * kSectorBytes / std::max(1.0, traffic.coldDramBytes));
  traffic.scatteredDramBytes = 0;

  // A lane that walks along a row of its own finds most elements in L1. Coalesced, the same data comes in more misses.
  const double misses = loads * traffic.l2LoadSectors / std::max(1.0, loaded);
  const double growth = std::max(1.0, misses / std::max(1.0, traffic.loadsFromL2));
  traffic.loadsFromL2 *= growth;
  traffic.loadsFromDram *= growth;
  return traffic;
}

}  // namespace warpscope::timing
