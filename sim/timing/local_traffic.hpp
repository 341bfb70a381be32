#pragma once

#include "sim/device/access_cost.hpp"
#include "sim/device/profile.hpp"
#include "sim/timing/workload.hpp"

// A line of local memory holds the same word of each of a warp's lanes.

namespace warpscope::timing {

struct LocalRequests {
  double lines = 0, loadedSectors = 0, storedSectors = 0;
  double partialStoreLines = 0;  ///< Of stores in which lanes use different words.

  void add(const LaneAddresses& request, bool isLoad, double times);
  /// Half of them are loads, and all lanes use the same word.
  void addSpills(double requests);
  void add(const LocalRequests& other);
};

/// Adds what the requests move, where each thread has `bytes` of local memory.
void addLocalTraffic(const LocalRequests& requests, double bytes, Workload& work, const DeviceProfile& device);

}  // namespace warpscope::timing
