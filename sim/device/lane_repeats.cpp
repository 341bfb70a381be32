#include "sim/device/lane_repeats.hpp"

#include <algorithm>
#include <cstring>

#include "sim/base/strips.hpp"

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

/// The same in vectors, for lanes that have equal keys if they want the same unit. An idle lane's equals no other.
template <typename Key>
WARPSCOPE_INLINE LaneRepeats compareKeys(const std::array<Key, kWarpSize>& keys, LaneMask lanes) {
  constexpr unsigned kCount = sizeof(Strip<int32_t>) / sizeof(Key), kVectors = kWarpSize / kCount;
  using Keys = Vector<Key, kCount>;
  Keys own[kVectors], ahead[kVectors]{}, places;
  std::memcpy(own, keys.data(), sizeof own);
  for (unsigned place = 0; place < kCount; ++place) places[place] = static_cast<Key>(place);
#pragma GCC unroll 32
  for (unsigned lane = 0; lane + 1 < kWarpSize; ++lane) {
    // Loading a key into all places is quicker than the shuffles that compilers would use.
    const Key key = *static_cast<const volatile Key*>(&keys[lane]);
    ahead[lane / kCount] -= (own[lane / kCount] == key) & (places > static_cast<Key>(lane % kCount));
#pragma GCC unroll 4
    for (unsigned later = lane / kCount + 1; later < kVectors; ++later) ahead[later] -= own[later] == key;
  }
  Keys any{};
  for (const Keys& counts : ahead) any |= counts;
  if (isZero(reinterpret_cast<Strip<uint32_t>>(any))) return {lanes, 1};

  std::array<Key, kWarpSize> counts;
  std::memcpy(counts.data(), ahead, sizeof ahead);
  LaneMask unopposed = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) unopposed |= counts[lane] == 0 ? kLaneBits[lane] : 0;
  Key most = 0;
  for (const Key count : counts) most = std::max(most, count);
  return {unopposed & lanes, static_cast<uint32_t>(most) + 1};
}

/// A key is a unit's number, counted from somewhat below the first lane's, and a group's. Its low 15 bits tell most
/// requests: those whose lanes lie close together, and those in which no two lanes agree even in these.
WARPSCOPE_INLINE LaneRepeats compareInVectors(const LaneAddresses& request, unsigned unitBits, unsigned groupBits) {
  using Words = Strip<uint32_t>;
  constexpr unsigned kShortBits = 15, kLongBits = 31;
  const unsigned groupNumberBits = std::countr_zero(kWarpSize) - groupBits;
  const uint64_t firstUnit = request.address(firstLane(request.lanes)) >> unitBits;
  const uint64_t toKey = request.offset - ((firstUnit - (1U << (kLongBits - 1 - groupNumberBits))) << unitBits);

  std::array<int32_t, kWarpSize> keys;
  std::array<int16_t, kWarpSize> shortKeys;
  Words far{}, notNear{};
#pragma GCC unroll 4
  for (unsigned first = 0; first < kWarpSize; first += 8) {
    const Words lane = Words{0, 1, 2, 3, 4, 5, 6, 7} + first;
    const auto active = static_cast<Words>((stripAt<uint32_t>(&kLaneBits[first]) & request.lanes) != 0);
    const Strip<uint64_t> units = (stripAt<uint64_t>(request.bases + first) + toKey) >> unitBits << groupNumberBits;
    const Words key = __builtin_convertvector(units, Words) | lane >> groupBits;
    far |= (__builtin_convertvector(units >> 32, Words) | key >> kLongBits) & active;
    notNear |= (key - (1U << (kLongBits - 1)) + (1U << (kShortBits - 1))) >> kShortBits & active;
    stripAt<uint32_t>(&keys[first]) = active ? key : ~lane;
    const auto shortKey = static_cast<Strip<int32_t>>(active ? key & ((1U << kShortBits) - 1) : ~lane);
    stripAt<int16_t>(&shortKeys[first]) = __builtin_convertvector(shortKey, Strip<int16_t>);
  }
  const LaneRepeats repeats = compareKeys(shortKeys, request.lanes);
  if (repeats.longestQueue == 1 || isZero(far | notNear)) return repeats;
  return isZero(far) ? compareKeys(keys, request.lanes) : compareEachPair(request, unitBits, groupBits);
}

/// Sets a bit for each unit from the first lane's on. Gives 0 unless all lie among the next 64.
WARPSCOPE_INLINE uint32_t countInBitmap(const LaneAddresses& request, unsigned unitBits) {
  using Wide = Vector<uint64_t, 4>;
  const uint64_t toUnit = request.offset - (request.address(firstLane(request.lanes)) >> unitBits << unitBits);
  Wide used{}, reached{};
#pragma GCC unroll 8
  for (unsigned first = 0; first < kWarpSize; first += 4) {
    Wide bases;
    std::memcpy(&bases, request.bases + first, sizeof bases);
    const Wide isActive = (Wide{} + request.lanes) >> (Wide{0, 1, 2, 3} + first) & 1;
    const Wide units = (bases + toUnit) >> unitBits & -isActive;
    reached |= units;
    used |= isActive << (units & 63);
  }
  const bool areNear = (reached[0] | reached[1] | reached[2] | reached[3]) < 64;
  return areNear ? std::popcount(used[0] | used[1] | used[2] | used[3]) : 0;
}

}  // namespace

uint32_t countUnits(const LaneAddresses& request, unsigned unitBytes) {
  static const auto inBitmap = forHostVectors<countInBitmap>();
  if (laneCount(request.lanes) <= 1) return laneCount(request.lanes);
  const unsigned unitBits = std::countr_zero(unitBytes);
  const uint64_t range = request.bases[std::bit_width(request.lanes) - 1] - request.bases[firstLane(request.lanes)];
  const uint32_t count = range >> unitBits < 64 ? inBitmap(request, unitBits) : 0;
  return count != 0 ? count : laneCount(findRepeats(request, unitBytes).firstComers);
}

LaneRepeats findRepeats(const LaneAddresses& request, unsigned unitBytes, unsigned groupSize) {
  constexpr unsigned kFewestWorthVectors = 5;
  static const auto inVectors = forHostVectors<compareInVectors>();
  return (laneCount(request.lanes) < kFewestWorthVectors ? compareEachPair : inVectors)(
      request, std::countr_zero(unitBytes), std::countr_zero(groupSize));
}

}  // namespace warpscope
