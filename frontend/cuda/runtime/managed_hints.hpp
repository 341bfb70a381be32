#pragma once

#include <cuda_runtime_api.h>

#include <functional>
#include <map>
#include <set>

#include "sim/memory/allocation.hpp"

namespace warpscope::cuda {

/// Devices go by their ordinals, or by cudaCpuDeviceId.
struct Hints {
  bool readMostly = false;
  int preferredLocation = cudaInvalidDeviceId, lastPrefetch = cudaInvalidDeviceId;
  std::set<int> accessedBy;
};

/// What the program has advised about each page of managed memory. A range counts for every page that it touches.
class ManagedHints {
 public:
  void change(DeviceAddress start, size_t size, const std::function<void(Hints&)>& edit);
  void forget(DeviceAddress start, size_t size);

  /// The hints that all pages of the range have in common.
  Hints sharedBy(DeviceAddress start, size_t size);

 private:
  using Runs = std::map<DeviceAddress, Hints>;

  /// The runs that make up the range, once they have been cut at its ends.
  std::pair<Runs::iterator, Runs::iterator> runsOf(DeviceAddress start, size_t size);

  Runs runs_{{0, {}}};  ///< Each lasts from its address to the next one's.
};

}  // namespace warpscope::cuda
