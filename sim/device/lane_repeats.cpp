#include "sim/device/lane_repeats.hpp"

#include <algorithm>
#include <cstring>

#include "sim/base/host_vectors.hpp"

namespace warpscope {
namespace {

/// The plain rule: each lane looks at those before it.
LaneRepeats compareEachPair(const LaneAddresses& request, unsigned unitBits, unsigned groupBits) {
  LaneRepeats repeats{};
  for (const unsigned lane : LanesOf(request.lanes)) {
    uint32_t place = 1;
    for (const unsigned earlier :
         LanesOf(request.lanes & firstLanes(lane) & ~firstLanes(lane >> groupBits << groupBits))) {
      place += request.address(earlier) >> unitBits == request.address(lane) >> unitBits ? 1 : 0;
    }
    repeats.firstComers |= place == 1 ? laneBit(lane) : 0;
    repeats.longestQueue = std::max(repeats.longestQueue, place);
  }
  return repeats;
}

/// The same in vectors, for lanes that lie so close together that a key of 32 bits can stand for a unit and a group.
WARPSCOPE_INLINE LaneRepeats compareInVectors(const LaneAddresses& request, unsigned unitBits, unsigned groupBits) {
  constexpr unsigned kStrip = 8;
  using Strip [[gnu::vector_size(kStrip * sizeof(int32_t))]] = int32_t;
  const unsigned groupNumberBits = std::countr_zero(kWarpSize) - groupBits;
  const uint64_t reach = uint64_t{1} << (31 - groupNumberBits);
  const uint64_t lowest = (request.address(firstLane(request.lanes)) >> unitBits) - reach / 2;

  // The lanes that are idle, or before the first, have negative keys that all differ.
  std::array<int32_t, kStrip + kWarpSize> padded;
  int32_t* const keys = padded.data() + kStrip;
  std::fill_n(padded.begin(), kStrip, INT32_MIN);
  uint64_t farthest = 0;
  for (uint32_t lane = 0; lane < kWarpSize; ++lane) {
    const bool isActive = (request.lanes & kLaneBits[lane]) != 0;
    const uint64_t unit = ((request.address(lane) >> unitBits) - lowest) & -uint64_t{isActive};
    farthest |= unit;
    keys[lane] =
        static_cast<int32_t>(isActive ? static_cast<uint32_t>(unit) << groupNumberBits | lane >> groupBits : ~lane);
  }
  if (farthest >= reach) return compareEachPair(request, unitBits, groupBits);

  std::array<int32_t, kWarpSize> ahead;
#pragma GCC unroll 4
  for (unsigned first = 0; first < kWarpSize; first += kStrip) {
    Strip own, earlier, count{};
    std::memcpy(&own, keys + first, sizeof own);
#pragma GCC unroll 32
    for (unsigned distance = 1; distance < first + kStrip; ++distance) {
      std::memcpy(&earlier, keys + first - distance, sizeof earlier);
      count -= own == earlier;
    }
    std::memcpy(&ahead[first], &count, sizeof count);
  }
  LaneMask unopposed = 0;
  int32_t most = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    unopposed |= ahead[lane] == 0 ? kLaneBits[lane] : 0;
    most = std::max(most, ahead[lane]);
  }
  return {unopposed & request.lanes, static_cast<uint32_t>(most) + 1};
}

}  // namespace

LaneRepeats findRepeats(const LaneAddresses& request, unsigned unitBytes, unsigned groupSize) {
  constexpr unsigned kFewestWorthVectors = 5;
  static const auto inVectors = forHostVectors<compareInVectors>();
  return (laneCount(request.lanes) < kFewestWorthVectors ? compareEachPair : inVectors)(
      request, std::countr_zero(unitBytes), std::countr_zero(groupSize));
}

}  // namespace warpscope
