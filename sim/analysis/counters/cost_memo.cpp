#include "sim/analysis/counters/cost_memo.hpp"

#include "sim/base/host_vectors.hpp"

namespace warpscope {
namespace {

WARPSCOPE_INLINE bool allLanesLieAt(const uint64_t* distances, const uint64_t* bases, uint64_t first) {
  uint64_t differences = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) differences |= (bases[lane] - first) ^ distances[lane];
  return differences == 0;
}

const auto kAllLanesLieAt = forHostVectors<allLanesLieAt>();

}  // namespace

bool CostMemo::hasSameShape(const LaneAddresses& request, uint64_t first) const {
  if (request.lanes == kAllLanes) return kAllLanesLieAt(distances_.data(), request.bases, first);
  uint64_t differences = 0;
  for (const unsigned lane : LanesOf(request.lanes)) differences |= (request.bases[lane] - first) ^ distances_[lane];
  return differences == 0;
}

}  // namespace warpscope
