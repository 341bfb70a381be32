#pragma once

#include <bit>
#include <cstdint>

namespace warpscope {

inline constexpr unsigned kWarpSize = 32;

/// A set of a warp's lanes: bit `i` stands for lane `i`.
using LaneMask = uint32_t;
inline constexpr LaneMask kAllLanes = ~LaneMask{0};

constexpr LaneMask laneBit(unsigned lane) { return LaneMask{1} << lane; }
constexpr bool hasLane(LaneMask mask, unsigned lane) { return (mask >> lane & 1) != 0; }
constexpr unsigned laneCount(LaneMask mask) { return std::popcount(mask); }
constexpr unsigned firstLane(LaneMask mask) { return std::countr_zero(mask); }
constexpr LaneMask firstLanes(unsigned count) { return count >= kWarpSize ? kAllLanes : laneBit(count) - 1; }

/// The lanes of a mask in rising order: `for (unsigned lane : LanesOf(mask))`.
class LanesOf {
 public:
  constexpr explicit LanesOf(LaneMask mask) : rest_(mask) {}
  constexpr LanesOf begin() const { return *this; }
  static constexpr LanesOf end() { return LanesOf(0); }
  constexpr unsigned operator*() const { return firstLane(rest_); }
  constexpr void operator++() { rest_ &= rest_ - 1; }
  constexpr bool operator==(const LanesOf&) const = default;

 private:
  LaneMask rest_;
};

/// The same for hot loops: a full warp, which is the usual case, gets a loop that the compiler can vectorise.
template <typename Visit>
constexpr void forEachLane(LaneMask lanes, Visit visit) {
  if (lanes == kAllLanes) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) visit(lane);
  } else {
    for (const unsigned lane : LanesOf(lanes)) visit(lane);
  }
}

}  // namespace warpscope
