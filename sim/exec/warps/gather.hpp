#pragma once

#include <limits>
#include <optional>

#include "sim/base/strips.hpp"
#include "sim/exec/warps/pattern.hpp"

namespace warpscope {

/// A group whose accesses stay in one array, but whose patterns do not come again: a gather, a scatter, or an access
/// under a condition that depends on the data. It checks each lane's index against the range that the array allows.
class Gather {
 public:
  /// `loose` has been described, without runs, for an access in `surroundings`. Later accesses fill it in again.
  void start(Pattern& loose, const Surroundings& surroundings) {
    const Region& region = surroundings.region;
    // The lanes' offsets have 32 bits.
    pattern_ = region.size <= INT32_MAX ? &loose : nullptr;
    region_ = region;
    origin_.reset();
    laneStride_ = surroundings.laneStride;
    hostLane_ = loose.first;
  }
  void stop() { pattern_ = nullptr; }
  /// Null unless it has been started.
  Pattern* pattern() const { return pattern_; }
  const Region& region() const { return region_; }

  /// Fills in the pattern's lanes and offsets, and its distances if they are wanted. False unless all lanes are valid.
  template <typename Index>
  WARPSCOPE_INLINE bool locate(const LaneIndices<Index>& access, bool wantsDistances);

 private:
  /// Finds the indices that are valid with `origin`. False if there is none.
  template <typename Index>
  bool findRange(const GroupFacts& group, uint64_t origin);

  Pattern* pattern_ = nullptr;
  Region region_;
  std::optional<uint64_t> origin_;  ///< That the range is for.
  uint64_t lowestIndex_ = 0;
  uint32_t indexSpan_ = 0;
  uint32_t laneStride_ = 0, hostLane_ = 0;  ///< In local memory, `Pattern::toHost` leads into that lane's frame.
};

template <typename Index>
bool Gather::findRange(const GroupFacts& group, uint64_t origin) {
  const int64_t room =
      static_cast<int64_t>(region_.size) - (group.highestOffset - group.lowestOffset) - group.firstSite->bytes;
  const auto low = static_cast<int64_t>(region_.base - group.lowestOffset - origin);
  // No address is anywhere near so large, and the sums below cannot overflow.
  constexpr int64_t kFarthest = int64_t{1} << 60;
  if (room < 0 || low < -kFarthest || low > kFarthest) return false;
  const auto floorOf = [&](int64_t bytes) { return bytes / group.scale - (bytes % group.scale < 0 ? 1 : 0); };
  int64_t lowest = -floorOf(-low), highest = floorOf(low + room);
  if constexpr (sizeof(Index) == sizeof(uint32_t)) {
    lowest = std::max<int64_t>(lowest, std::numeric_limits<Index>::min());
    highest = std::min<int64_t>(highest, std::numeric_limits<Index>::max());
  }
  if (highest < lowest) return false;
  origin_ = origin;
  lowestIndex_ = lowest;
  indexSpan_ = highest - lowest;
  return true;
}

template <typename Index>
WARPSCOPE_INLINE bool Gather::locate(const LaneIndices<Index>& access, bool wantsDistances) {
  using Words = Strip<uint32_t>;
  const GroupFacts& group = access.group;
  if (origin_ != access.origin && !findRange<Index>(group, access.origin)) return false;

  Pattern& pattern = *pattern_;
  // The same address is another array in another call.
  if (laneStride_ != 0 && access.running.localBytesInUse != pattern.running.localBytesInUse) return false;
  const LaneMask lanes = access.running.lanes;
  const unsigned first = firstLane(lanes);
  const uint64_t toPlace = (sizeof(Index) == sizeof(uint32_t) ? access.bias : 0) - lowestIndex_;
  const auto firstPlace = static_cast<uint32_t>(access.indices[first] + toPlace);
  const auto scale = static_cast<uint32_t>(group.scale), span = indexSpan_, lowBits = group.firstSite->bytes - 1;
  const Index* const indices = access.indices;
  Words faults{};
#pragma GCC unroll 4
  for (unsigned lane = 0; lane < kWarpSize; lane += jit::kStripLanes) {
    Words places, beyond{};
    if constexpr (sizeof(Index) == sizeof(uint32_t)) {
      places = stripAt<uint32_t>(indices + lane) + static_cast<uint32_t>(toPlace);
    } else {
      const Strip<uint64_t> wide = stripAt<uint64_t>(indices + lane) + toPlace;
      places = __builtin_convertvector(wide, Words);
      beyond = __builtin_convertvector(wide >> 32, Words);
    }
    const auto active = static_cast<Words>((stripAt<uint32_t>(&kLaneBits[lane]) & lanes) != 0);
    const Words offsets = ((places - firstPlace) * scale) & active;
    faults |= ((static_cast<Words>(places > span) | beyond) & active) | (offsets & lowBits);
    stripAt<uint32_t>(&pattern.offsets.ofLanes[lane]) = offsets;
    if (wantsDistances) {
      stripAt<int64_t>(&pattern.distances[lane]) =
          __builtin_convertvector(static_cast<Strip<int32_t>>(offsets), Strip<int64_t>);
    }
  }
  for (unsigned lane = 0; laneStride_ != 0 && lane < kWarpSize; lane += jit::kStripLanes)
    stripAt<uint32_t>(&pattern.offsets.ofLanes[lane]) +=
        (Words{0, 1, 2, 3, 4, 5, 6, 7} + (lane - hostLane_)) * laneStride_;
  pattern.running = access.running;
  pattern.offsets.lanes = lanes;
  pattern.first = first;
  return isZero(faults) && ((access.baseOf(first) + group.lowestOffset) & lowBits) == 0;
}

}  // namespace warpscope
