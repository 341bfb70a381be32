#include "sim/exec/warps/pattern.hpp"

#include <algorithm>
#include <limits>

namespace warpscope {
namespace {

constexpr auto kHashFactors = [] {
  jit::Row<> factors;
  for (uint32_t factor = 1; uint32_t& each : factors) each = factor = factor * 0x2C9277B5 + 0xAC564B06;
  return factors;
}();

WARPSCOPE_INLINE int32_t allOnesIfActive(LaneMask lanes, unsigned lane) {
  return (lanes & kLaneBits[lane]) != 0 ? -1 : 0;
}

template <typename Index>
WARPSCOPE_INLINE uint64_t hashSteps(const LaneIndices<Index>& access) {
  const auto own = static_cast<uint32_t>(access.indices[firstLane(access.running.lanes)]);
  uint32_t sum = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    sum += ((static_cast<uint32_t>(access.indices[lane]) - own) & allOnesIfActive(access.running.lanes, lane)) *
           kHashFactors[lane];
  }
  return uint64_t{access.running.lanes} << 32 | sum;
}

/// The active lanes whose offset is `distance` above that of the lane before, which must be active too.
WARPSCOPE_INLINE LaneMask lanesThatFollow(const Pattern& pattern, int32_t distance) {
  std::array<int32_t, kWarpSize + 1> offsets;
  offsets[0] = 0;
  std::ranges::copy(pattern.offsets.ofLanes, offsets.begin() + 1);
  LaneMask found = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    found |= pattern.offsets.ofLanes[lane] - offsets[lane] == distance ? kLaneBits[lane] : 0;
  }
  return found & pattern.running.lanes & pattern.running.lanes << 1;
}

struct Spread {
  int64_t lowest, highest;
};

/// Fills in the steps. False if they are too long for the offsets to fit into 31 bits.
template <typename Index>
WARPSCOPE_INLINE bool findSteps(Pattern& pattern, const LaneIndices<Index>& access, Spread& reach) {
  using Bits = std::make_unsigned_t<Index>;
  const auto own = static_cast<Bits>(access.indices[pattern.first]);
  int32_t lowest = 0, highest = 0;
  Bits lost = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const int32_t active = allOnesIfActive(access.running.lanes, lane);
    const Bits step = (static_cast<Bits>(access.indices[lane]) - own) & static_cast<Bits>(int64_t{active});
    const auto narrowed = static_cast<int32_t>(step);
    lost |= step ^ static_cast<Bits>(int64_t{narrowed});
    pattern.active[lane] = active;
    pattern.steps[lane] = narrowed;
    lowest = std::min(lowest, narrowed);
    highest = std::max(highest, narrowed);
  }
  constexpr int64_t kFarthest = (1 << 30) - (1 << 26);
  reach = {lowest * access.group.scale, highest * access.group.scale};
  if (lost != 0 || reach.lowest < -kFarthest || reach.highest > kFarthest) return false;
  if constexpr (sizeof(Index) == sizeof(uint64_t)) return true;

  const int64_t least =
      int64_t{std::numeric_limits<std::conditional_t<std::is_signed_v<Index>, int32_t, uint32_t>>::min()};
  pattern.lowestIndex = static_cast<uint32_t>(least - lowest);
  pattern.indexSpan = static_cast<uint32_t>(int64_t{UINT32_MAX} - highest + lowest);
  return static_cast<uint32_t>(own + access.bias - pattern.lowestIndex) <= pattern.indexSpan;
}

/// Sets the bases at which lanes that lie within `reach` of the first stay in the region. False unless `base` is one.
WARPSCOPE_INLINE bool findBases(Pattern& pattern, const GroupFacts& group, const Region& region, Spread reach,
                                uint64_t base) {
  const uint64_t bytes = group.firstSite->bytes;
  const uint64_t low = base + reach.lowest + group.lowestOffset - region.base;
  const uint64_t length = reach.highest - reach.lowest + (group.highestOffset - group.lowestOffset) + bytes;
  if (length > region.size || low > region.size - length) return false;
  pattern.lowestBase = base - (low & -bytes);
  pattern.baseSpan = base + (region.size - length - low) - pattern.lowestBase;
  return true;
}

/// Fills in where the lanes lie. False unless all are aligned and in the region.
template <typename Index>
WARPSCOPE_INLINE bool findPlaces(Pattern& pattern, const LaneIndices<Index>& access, const Region& region,
                                 Spread& reach) {
  const GroupFacts& group = access.group;
  pattern.running = access.running;
  pattern.offsets.lanes = access.running.lanes;
  pattern.first = firstLane(access.running.lanes);
  if (!findSteps(pattern, access, reach)) return false;

  const uint64_t base = access.baseOf(pattern.first);
  const auto scale = static_cast<int32_t>(group.scale);
  auto lowBits = static_cast<uint32_t>(base + group.firstSite->offset);
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const int32_t distance = pattern.steps[lane] * scale;
    lowBits |= distance;
    pattern.distances[lane] = int64_t{distance};
    pattern.offsets.ofLanes[lane] = distance;
  }
  return (lowBits & (group.firstSite->bytes - 1)) == 0 && findBases(pattern, group, region, reach, base);
}

template <typename Index>
WARPSCOPE_INLINE bool describe(Pattern& pattern, const LaneIndices<Index>& access, const Surroundings& surroundings,
                               bool looksForRuns) {
  const GroupFacts& group = access.group;
  const auto bytes = static_cast<int32_t>(group.firstSite->bytes);
  Spread reach;
  if (!group.isAligned || !findPlaces(pattern, access, surroundings.region, reach)) return false;

  const auto laneStride = static_cast<int32_t>(surroundings.laneStride);
  for (int32_t lane = 0; laneStride != 0 && lane < int32_t{kWarpSize}; ++lane) {
    pattern.offsets.ofLanes[lane] += (lane - static_cast<int32_t>(pattern.first)) * laneStride & pattern.active[lane];
  }
  pattern.misalignment = bytes - 1;
  pattern.group = group.index;
  pattern.scale = group.scale;
  pattern.offsets.ofSites = group.offsets;
  pattern.window = surroundings.window;
  pattern.space = surroundings.space;
  pattern.toHost = reinterpret_cast<uintptr_t>(surroundings.region.bytes) - surroundings.region.base -
                   reinterpret_cast<uintptr_t>(surroundings.startOfWindow) + uint64_t{pattern.first} * laneStride;
  pattern.shape = {true, surroundings.region.allocation, laneStride == 0 ? lanesThatFollow(pattern, bytes) : 0};

  const uint64_t base = access.baseOf(pattern.first);
  if (group.inPlace) {
    pattern.move = placeStrips(pattern, group, surroundings.region, base) ? pointAtStrips : nullptr;
    return true;
  }
  pattern.move = group.movers.eachLane;
  if (!looksForRuns) return true;
  // A load of whole vectors also reads what the idle lanes among them would, so that has to be in bounds too.
  const auto mayReach = [&](int64_t lowest, int64_t highest) {
    return findBases(pattern, group, surroundings.region,
                     {std::min(lowest, reach.lowest), std::max(highest, reach.highest)}, base);
  };
  pattern.move =
      chooseMover(group.movers, pattern.offsets, pattern.shape.continuing, lanesThatFollow(pattern, 0), mayReach);
  return true;
}

}  // namespace

bool placeStrips(Pattern& pattern, const GroupFacts& group, const Region& region, uint64_t base) {
  std::array<int32_t, jit::kStrips> starts{};
  for (unsigned strip = 0; strip < jit::kStrips; ++strip) {
    // An idle strip reads what an active one does.
    const LaneMask own = pattern.running.lanes & firstLanes(jit::kStripLanes) << strip * jit::kStripLanes;
    const unsigned lane = own != 0 ? firstLane(own) : pattern.first;
    starts[strip] = pattern.offsets.ofLanes[lane] - static_cast<int32_t>(lane % jit::kStripLanes * group.inPlace->step);
  }
  const auto [lowest, highest] = std::ranges::minmax(starts);
  const Spread reach{lowest + group.inPlace->low - group.lowestOffset,
                     highest + group.inPlace->end - group.highestOffset - group.firstSite->bytes};
  // Shared memory has margins for this.
  if (pattern.window != Pattern::kShared && !findBases(pattern, group, region, reach, base)) return false;
  for (size_t strip = 0; strip < jit::kStrips; ++strip)
    pattern.offsets.ofLanes[strip * jit::kStripLanes] = starts[strip];
  return true;
}

LaneMask continuingLanesOf(const Pattern& pattern, uint32_t bytes) {
  static const auto body = forHostVectors<lanesThatFollow>();
  return body(pattern, static_cast<int32_t>(bytes));
}

void Pattern::findLines(const GroupFacts& facts) {
  lineCount = 0;
  if (space != ptx::Space::Global) return;
  for (const int64_t siteOffset : facts.offsets) {
    for (const unsigned lane : LanesOf(running.lanes)) {
      const auto line =
          static_cast<int32_t>((static_cast<int64_t>(distances[lane]) + siteOffset) >> kLineBits << kLineBits);
      if (std::count(lines.begin(), lines.begin() + lineCount, line) != 0) continue;
      if (lineCount == lines.size()) {
        lineCount = 0;
        return;
      }
      lines[lineCount++] = line;
    }
  }
}

GroupFacts::GroupFacts(const ptx::KernelPlan& plan, const jit::AccessGroup& group, uint32_t number)
    : firstSite(&plan.sites[group.sites.front()]),
      index(number),
      scale(group.scale),
      wraps(firstSite->space == ptx::Space::Shared),
      storesWords(firstSite->valueEntry != ptx::kNone && firstSite->bytes == sizeof(uint32_t) &&
                  firstSite->instruction->vectorSize() == 1),
      movers(moversFor(*firstSite)),
      inPlace(group.inPlace) {
  for (const uint32_t site : group.sites) offsets.push_back(sites.emplace_back(&plan.sites[site])->offset);
  lowestOffset = std::ranges::min(offsets);
  highestOffset = std::ranges::max(offsets);
  isAligned = std::ranges::all_of(offsets, [&](int64_t offset) {
    return (static_cast<uint64_t>(offset) - firstSite->offset) % firstSite->bytes == 0 &&
           offset == static_cast<int32_t>(offset);
  });
}

template <typename Index>
bool describePattern(Pattern& pattern, const LaneIndices<Index>& access, const Surroundings& surroundings,
                     bool looksForRuns) {
  static const auto body = forHostVectors<describe<Index>>();
  return body(pattern, access, surroundings, looksForRuns);
}

template <typename Index>
uint64_t hashOfPattern(const LaneIndices<Index>& access) {
  static const auto body = forHostVectors<hashSteps<Index>>();
  return body(access);
}

template bool describePattern(Pattern&, const LaneIndices<int32_t>&, const Surroundings&, bool);
template bool describePattern(Pattern&, const LaneIndices<uint32_t>&, const Surroundings&, bool);
template bool describePattern(Pattern&, const LaneIndices<uint64_t>&, const Surroundings&, bool);
template uint64_t hashOfPattern(const LaneIndices<int32_t>&);
template uint64_t hashOfPattern(const LaneIndices<uint32_t>&);
template uint64_t hashOfPattern(const LaneIndices<uint64_t>&);

}  // namespace warpscope
