#include "sim/exec/warps/access_unit.hpp"

#include "sim/exec/access_faults.hpp"
#include "sim/exec/launch.hpp"
#include "sim/exec/warp.hpp"

namespace warpscope {
namespace {

/// It has no lanes and no frame, so it fits no access.
Pattern noPattern;

std::byte* hostAddress(const WarpPort& port, const Pattern& pattern, uint64_t base) {
  return reinterpret_cast<std::byte*>(reinterpret_cast<uintptr_t>(port.windows[pattern.window]) + pattern.toHost +
                                      base);
}

/// A kernel may free a block of its heap, so no later access may count on that being there.
bool mayBeFreed(const Region& region) {
  return region.allocation != nullptr && region.allocation->kind == MemoryKind::Heap;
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
      predictions_(warpsPerBlock * records_.size()),
      validLanes_(plan.sites.size()) {
  forgetPredictions();
}

void AccessUnit::forgetPredictions() { std::ranges::fill(predictions_, Prediction{&noPattern, 0}); }

// The usual access takes only these two functions. Whatever else it needs is a call in place of their return, so that
// they keep no registers for it.

template <typename Index, bool Counts>
WARPSCOPE_INLINE void AccessUnit::access(jit::WarpState* state, uint32_t group, uint64_t origin, uint32_t bias,
                                         const void* row, std::byte* data) {
  const auto& port = *static_cast<const WarpPort*>(state->executor);
  const auto* const indices = static_cast<const Index*>(row);
  Prediction& prediction = port.predictions[group];
  Pattern& pattern = *prediction.pattern;
  const uint64_t base = origin + static_cast<uint64_t>(biased(indices[pattern.first], bias)) * pattern.scale;
  if (!pattern.fits(state->running, indices, bias, base)) [[unlikely]] {
    return accessUnpredicted<Index>(state, group, origin, bias, row, data);
  }
  const uint64_t stride = base - std::exchange(prediction.base, base);
  pattern.prefetch(hostAddress(port, pattern, base + stride));
  if (Counts) pattern.shape.stride = static_cast<int64_t>(stride);
  repeat<Counts>(port, pattern, base, data);
}

template <bool Counts>
WARPSCOPE_INLINE void AccessUnit::repeat(const WarpPort& port, Pattern& pattern, uint64_t base, std::byte* data) {
  Pattern::Tally& tally = pattern.tallies[base % kSectorBytes];
  if ((pattern.watchers & port.watchers) != 0 || (Counts && port.block < tally.lowestBlock)) {
    return repeatWithRecord(port, pattern, base, data);
  }
  if (Counts) {
    ++tally.repeats;
    pattern.noteUseAt(base);
  }
  pattern.move(pattern.offsets, hostAddress(port, pattern, base), data);
}

[[gnu::noinline]] void AccessUnit::repeatWithRecord(const WarpPort& port, Pattern& pattern, uint64_t base,
                                                    std::byte* data) {
  Pattern::Tally& tally = pattern.tallies[base % kSectorBytes];
  const bool isNews = port.block < tally.lowestBlock;
  if (isNews) tally.lowestBlock = port.block;
  tally.repeats += isNews ? 0 : 1;
  pattern.noteUseAt(base);
  if (isNews || (pattern.watchersIn(port.block) & port.watchers) != 0) {
    Record& record = port.unit->records_[pattern.group];
    record.standing = isNews ? Record::kNews : Record::kWatched;
    record.pattern = &pattern;
    record.base = base;
    record.data = data;
    port.unit->log_.askForAttention();
  }
  pattern.move(pattern.offsets, hostAddress(port, pattern, base), data);
}

template <typename Index>
[[gnu::noinline]] void AccessUnit::accessUnpredicted(jit::WarpState* state, uint32_t group, uint64_t origin,
                                                     uint32_t bias, const void* row, std::byte* data) {
  AccessUnit& unit = *static_cast<const WarpPort*>(state->executor)->unit;
  if (state->running.lanes == 0) {
    unit.records_[group].standing = Record::kEmpty;
    return;
  }
  unit.findPattern<Index>(*state, {unit.groups_[group], state->running, origin, bias, static_cast<const Index*>(row)},
                          data);
}

template <typename Index>
inline void AccessUnit::findPattern(jit::WarpState& state, const LaneIndices<Index>& access, std::byte* data) {
  const auto& port = *static_cast<const WarpPort*>(state.executor);
  const GroupFacts& group = access.group;
  Record& record = records_[group.index];
  const unsigned first = firstLane(access.running.lanes);
  const uint64_t base = access.baseOf(first);
  const Surroundings surroundings = surroundingsOf(port, group, first, base + group.firstSite->offset);
  const auto repeatKept = [&](Pattern& kept) {
    record.strangers = 0;
    port.predictions[group.index] = {&kept, base};
    repeat<true>(port, kept, base, data);
  };

  // A gather's patterns never come again, so a group that seems to be one is looked up only now and then.
  constexpr uint32_t kPatience = 64, kPause = 1024;
  const bool mayRepeat = ++record.strangers % kPause < kPatience;
  uint64_t hash = 0;
  if (mayRepeat) {
    hash = hashOfPattern(access) + (surroundings.region.base + group.index) * 0xD6E8FEB86659FD93;
    Pattern* const kept = table_.find(hash, [&](const Pattern& pattern) {
      return pattern.group == group.index && pattern.fits(access.running, access.indices, access.bias, base);
    });
    if (kept != nullptr) return repeatKept(*kept);
  }

  Pattern& loose = table_.looseFor(group.index);
  const bool hasPattern = group.movers.eachLane != nullptr && describePattern(loose, access, surroundings, mayRepeat);
  loose.watchers = firstLanes(listeners_.accesses.size());
  loose.restingInBlock = UINT64_MAX;
  if (hasPattern && mayRepeat && !mayBeFreed(surroundings.region) && table_.welcomes(hash))
    return repeatKept(keep(hash, loose, base));

  if (!hasPattern || loose.watchers != 0 || !listeners_.accessTotals.empty()) {
    record.standing = hasPattern ? Record::kNews : Record::kScattered;
    record.pattern = &loose;
    record.base = base;
    record.data = data;
    log_.askForAttention();
  }
  if (hasPattern) return loose.move(loose.offsets, hostAddress(port, loose, base), data);
  for (const unsigned lane : LanesOf(access.running.lanes)) loose.distances[lane] = access.baseOf(lane);
  accessEachLane(state, group, loose, data);
}

Pattern& AccessUnit::keep(uint64_t hash, const Pattern& loose, uint64_t base) {
  Pattern& kept = table_.add(hash, loose);
  kept.findLines(groups_[kept.group]);
  kept.lowestUsed = kept.highestUsed = base;
  kept.tallies.fill({.lowestBlock = listeners_.accessTotals.empty() ? 0 : UINT64_MAX, .repeats = 0});
  if (table_.isFull()) log_.askForAttention();
  return kept;
}

inline Surroundings AccessUnit::surroundingsOf(const WarpPort& port, const GroupFacts& group, unsigned lane,
                                               DeviceAddress address) {
  const ptx::Site& site = *group.firstSite;
  const ptx::Space space = site.space == ptx::Space::Generic ? spaceOf(address) : site.space;
  Region& last = records_[group.index].lastAllocation;
  if (address - last.base < last.size) return {last, space, Pattern::kFixed, nullptr, 0};

  const jit::Thread thread = port.warp->threadAt(lane);
  const Region region = regionOfAccess(thread, site, address);
  if (space == ptx::Space::Local) return {region, space, Pattern::kLocal, thread.local, program_.laneStride};
  if (space == ptx::Space::Shared) return {region, space, Pattern::kShared, port.windows[Pattern::kShared], 0};
  if (!mayBeFreed(region)) last = region;
  return {region, space, Pattern::kFixed, nullptr, 0};
}

/// The plain rule, for lanes that lie in several arrays or outside any.
void AccessUnit::accessEachLane(jit::WarpState& state, const GroupFacts& group, Pattern& loose, std::byte* data) {
  auto& port = *static_cast<WarpPort*>(state.executor);
  for (const uint32_t index : program_.code->groups[group.index].sites) {
    const ptx::Site& site = plan_.sites[index];
    validLanes_[index] = state.running.lanes;
    for (const unsigned lane : LanesOf(state.running.lanes)) {
      const jit::Thread thread = port.warp->threadAt(lane);
      const DeviceAddress address = loose.distances[lane] + site.offset;
      std::array<std::byte, jit::kWidestAccess> nowhere{};
      std::byte* const bytes = resolveAccess(thread, site, address);
      moveLane(site, lane, bytes != nullptr ? bytes : nowhere.data(), data + program_.memberships[index].dataOffset);
      if (bytes != nullptr) continue;
      if (!isLocal(site, address)) validLanes_[index] &= ~laneBit(lane);
      if (!reportInvalidAccess(thread, site, address)) continue;
      state.running.lanes &= ~laneBit(lane);
      port.faulted |= laneBit(lane);
      log_.askForAttention();
    }
  }
}

std::array<jit::WarpServices::Access, 3> AccessUnit::entryPoints(bool counts) {
  const auto all = []<bool Counts>(std::bool_constant<Counts>) {
    return std::array{forHostVectors<access<int32_t, Counts>>(), forHostVectors<access<uint32_t, Counts>>(),
                      forHostVectors<access<uint64_t, Counts>>()};
  };
  return counts ? all(std::true_type()) : all(std::false_type());
}

}  // namespace warpscope
