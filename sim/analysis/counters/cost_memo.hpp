#pragma once

#include <array>

#include "sim/device/access_cost.hpp"

namespace warpscope {

/// The fast path beside the rules. Moving a whole request by a multiple of `period` bytes leaves its cost as it is,
/// and an instruction's next request is nearly always its last one moved: uniform, strided or tiled alike.
class CostMemo {
 public:
  using Rule = Cost (*)(const LaneAddresses&);

  /// The rule, the period (a power of two) and the request's size must be the same in every call.
  Cost costOf(const LaneAddresses& request, Rule rule, unsigned period) {
    const uint64_t first = request.bases[firstLane(request.lanes)];
    const uint32_t phase = (first + request.offset) & (period - 1);
    if (request.lanes != lanes_ || phase != phase_ || !hasSameShape(request, first)) {
      for (const unsigned lane : LanesOf(request.lanes)) distances_[lane] = request.bases[lane] - first;
      lanes_ = request.lanes;
      phase_ = phase;
      cost_ = rule(request);
    }
    return cost_;
  }

 private:
  bool hasSameShape(const LaneAddresses& request, uint64_t first) const;

  LaneMask lanes_ = 0;
  uint32_t phase_ = 0;
  Cost cost_;
  std::array<uint64_t, kWarpSize> distances_;  ///< From the first active lane's address.
};

}  // namespace warpscope
