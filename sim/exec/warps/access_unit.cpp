#include "sim/exec/warps/access_unit.hpp"

#include "sim/exec/access_faults.hpp"
#include "sim/exec/launch.hpp"
#include "sim/exec/warp.hpp"

namespace warpscope {
namespace {

/// It belongs to no group, so it fits no access.
Pattern noPattern;

std::byte* hostAddress(const WarpPort& port, const Pattern& pattern, uint64_t base) {
  return reinterpret_cast<std::byte*>(reinterpret_cast<uintptr_t>(port.windows[pattern.window]) + pattern.toHost +
                                      base);
}

}  // namespace

AccessUnit::AccessUnit(const ptx::KernelPlan& plan, const WarpProgram& program, uint32_t warpsPerBlock,
                       PatternTable& table, const Listeners& listeners, SegmentLog& log)
    : plan_(plan),
      program_(program),
      groups_(program.groups.data()),
      table_(table),
      listeners_(listeners),
      log_(log),
      records_(program.groups.size()),
      predictions_(warpsPerBlock * records_.size(), &noPattern),
      validLanes_(plan.sites.size()) {}

WARPSCOPE_INLINE void AccessUnit::repeat(const WarpPort& port, const GroupFacts& group, Pattern& pattern, uint64_t base,
                                         std::byte* data) {
  Record& record = records_[group.index];
  record.pattern = &pattern;
  record.base = base;
  record.data = data;
  record.standing = Record::kRepeat;
  pattern.lowestUsed = std::min(pattern.lowestUsed, base);
  pattern.highestUsed = std::max(pattern.highestUsed, base);
  if (Pattern::Tally& tally = pattern.tallies[base % kSectorBytes]; port.block >= tally.lowestBlock) [[likely]] {
    ++tally.repeats;
  } else {
    tally.lowestBlock = port.block;
    record.standing = Record::kNews;
    log_.askForAttention();
  }
  if ((pattern.watchers & port.watchers) != 0 && (pattern.watchersIn(port.block) & port.watchers) != 0)
    log_.askForAttention();
  pattern.move(pattern.offsets, group.offsets, hostAddress(port, pattern, base), data);
}

template <typename Index>
WARPSCOPE_INLINE void AccessUnit::access(jit::WarpState* state, uint32_t group, uint64_t origin, uint32_t bias,
                                         const void* indices, std::byte* data) {
  const auto& port = *static_cast<const WarpPort*>(state->executor);
  AccessUnit& unit = *port.unit;
  const auto describe = [&] {
    return LaneIndices<Index>{
        unit.groups_[group], state->lanes, state->localBytesInUse, origin, bias, static_cast<const Index*>(indices)};
  };
  Pattern& pattern = *port.predictions[group];
  const uint64_t base = describe().baseOf(pattern.first);
  if (pattern.fits(describe(), base)) [[likely]]
    return unit.repeat(port, unit.groups_[group], pattern, base, data);
  unit.accessUnpredicted(*state, describe(), data);
}

template <typename Index>
[[gnu::noinline]] void AccessUnit::accessUnpredicted(jit::WarpState& state, const LaneIndices<Index>& access,
                                                     std::byte* data) {
  const auto& port = *static_cast<const WarpPort*>(state.executor);
  const GroupFacts& group = access.group;
  Record& record = records_[group.index];
  record.pattern = nullptr;
  if (access.lanes == 0) return;

  const unsigned first = firstLane(access.lanes);
  const uint64_t base = access.baseOf(first);
  const Surroundings surroundings = surroundingsOf(port, *group.firstSite, first, base + group.firstSite->offset);
  const uint64_t hash = hashOfPattern(access) + (surroundings.region.base + group.index) * 0xD6E8FEB86659FD93;
  Pattern* kept = table_.find(hash, [&](const Pattern& pattern) { return pattern.fits(access, base); });
  if (kept == nullptr) {
    Pattern& loose = table_.looseFor(group.index);
    const bool hasPattern = group.movers.eachLane != nullptr && describePattern(loose, access, surroundings);
    // A kernel may free a block of its heap, so no later access may count on that being there.
    const Allocation* allocation = surroundings.region.allocation;
    if (hasPattern && (allocation == nullptr || allocation->kind != MemoryKind::Heap) && table_.welcomes(hash)) {
      kept = &table_.add(hash, loose);
      kept->watchers = firstLanes(listeners_.accesses.size());
      kept->restingInBlock = UINT64_MAX;
      kept->lowestUsed = kept->highestUsed = base;
      kept->tallies.fill({.lowestBlock = listeners_.accessTotals.empty() ? 0 : UINT64_MAX, .repeats = 0});
      if (table_.isFull()) log_.askForAttention();
    } else {
      record = {&loose, base, data, hasPattern ? Record::kNews : Record::kScattered};
      loose.watchers = firstLanes(listeners_.accesses.size());
      loose.restingInBlock = UINT64_MAX;
      if (loose.watchers != 0 || !listeners_.accessTotals.empty()) log_.askForAttention();
      if (hasPattern) return loose.move(loose.offsets, group.offsets, hostAddress(port, loose, base), data);
      for (const unsigned lane : LanesOf(access.lanes)) loose.distances[lane] = access.baseOf(lane);
      return accessEachLane(state, group, loose, data);
    }
  }
  port.predictions[group.index] = kept;
  repeat(port, group, *kept, base, data);
}

Surroundings AccessUnit::surroundingsOf(const WarpPort& port, const ptx::Site& site, unsigned lane,
                                        DeviceAddress address) const {
  const jit::Thread thread = port.warp->threadAt(lane);
  const Region region = regionOfAccess(thread, site, address);
  const ptx::Space space = site.space == ptx::Space::Generic ? spaceOf(address) : site.space;
  if (space == ptx::Space::Local) return {region, space, Pattern::kLocal, thread.local, program_.laneStride};
  if (space == ptx::Space::Shared) return {region, space, Pattern::kShared, port.windows[Pattern::kShared], 0};
  return {region, space, Pattern::kFixed, nullptr, 0};
}

/// The plain rule, for lanes that lie in several arrays or outside any.
void AccessUnit::accessEachLane(jit::WarpState& state, const GroupFacts& group, Pattern& loose, std::byte* data) {
  auto& port = *static_cast<WarpPort*>(state.executor);
  for (const uint32_t index : program_.code->groups[group.index].sites) {
    const ptx::Site& site = plan_.sites[index];
    validLanes_[index] = state.lanes;
    for (const unsigned lane : LanesOf(state.lanes)) {
      const jit::Thread thread = port.warp->threadAt(lane);
      const DeviceAddress address = loose.distances[lane] + site.offset;
      std::array<std::byte, jit::kWidestAccess> nowhere{};
      std::byte* const bytes = resolveAccess(thread, site, address);
      moveLane(site, lane, bytes != nullptr ? bytes : nowhere.data(), data + program_.memberships[index].dataOffset);
      if (bytes != nullptr) continue;
      if (!isLocal(site, address)) validLanes_[index] &= ~laneBit(lane);
      if (!reportInvalidAccess(thread, site, address)) continue;
      state.lanes &= ~laneBit(lane);
      port.faulted |= laneBit(lane);
      log_.askForAttention();
    }
  }
}

std::array<jit::WarpServices::Access, 3> AccessUnit::entryPoints() {
  return {forHostVectors<access<int32_t>>(), forHostVectors<access<uint32_t>>(), forHostVectors<access<uint64_t>>()};
}

}  // namespace warpscope
