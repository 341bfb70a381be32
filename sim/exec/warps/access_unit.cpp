#include "sim/exec/warps/access_unit.hpp"

#include "sim/exec/access_faults.hpp"
#include "sim/exec/launch.hpp"
#include "sim/exec/warp.hpp"

namespace warpscope {
namespace {

std::byte* hostAddress(const WarpPort& port, const Pattern& pattern, uint64_t base) {
  return reinterpret_cast<std::byte*>(reinterpret_cast<uintptr_t>(port.windows[pattern.window]) + pattern.toHost +
                                      base);
}

uint64_t numberPattern() {
  static std::atomic<uint64_t> last = AccessShape::kUnnumberedPattern;
  return last.fetch_add(1, std::memory_order_relaxed) + 1;
}

// A gather's patterns never come again, so a group that seems to be one is looked up only now and then.
constexpr uint32_t kPatience = 64, kPause = 2048;

/// A kernel may free a block of its heap, so no later access may count on that being there.
bool mayBeFreed(const Region& region) {
  return region.allocation != nullptr && region.allocation->kind == MemoryKind::Heap;
}

}  // namespace

AccessUnit::AccessUnit(const Launch& launch, const WarpProgram& program, PatternTable& table,
                       const Listeners& listeners, SegmentLog& log)
    : plan_(launch.plan),
      program_(program),
      groups_(program.groups.data()),
      table_(table),
      listeners_(listeners),
      log_(log),
      records_(program.groups.size()),
      predictions_(launch.warpsPerBlock() * records_.size()),
      lastSteps_(size_t{launch.warpsPerBlock()} * program.code->stepBytes),
      validLanes_(plan_.sites.size()),
      tallies_(launch.memoryRules == MemoryRules::H100 || listeners.accessTotals.empty()) {
  for (unsigned bit = 0; bit < listeners.accesses.size(); ++bit) {
    if ((listeners.accesses[bit]->interests() & kAccessesAtOnce) != 0) eagerWatchers_ |= 1U << bit;
    forecasters_.push_back(dynamic_cast<Forecaster*>(listeners.accesses[bit]));
  }
  forgetPredictions();
}

void AccessUnit::forgetPredictions() {
  constexpr std::array kUnpredicted{accessUnpredicted<int32_t>, accessUnpredicted<uint32_t>,
                                    accessUnpredicted<uint64_t>};
  for (size_t i = 0; i < predictions_.size(); ++i) {
    Prediction& prediction = predictions_[i];
    prediction.group = i % records_.size();
    prediction.access.fill(kUnpredicted[static_cast<size_t>(program_.code->groups[prediction.group].index)]);
  }
}

template <typename Index>
void AccessUnit::predict(Prediction& prediction, Pattern& pattern, uint64_t base) const {
  static constexpr jit::AccessSlot::Access kWithSameSteps[2][2] = {
      {accessWithSameSteps<Index, false, false>, accessWithSameSteps<Index, false, true>},
      {accessWithSameSteps<Index, true, false>, accessWithSameSteps<Index, true, true>}};
  static const auto withNewSteps = forHostVectors<accessWithNewSteps<Index>>();
  prediction.access = {kWithSameSteps[!listeners_.accessTotals.empty()][pattern.lineCount != 0], withNewSteps};
  prediction.pattern = &pattern;
  prediction.base = base;
}

// The usual access takes only this function and `repeat`. Whatever else it needs is a call in place of their return, so
// that they keep no registers for it.
template <typename Index, bool Counts, bool Prefetches>
void AccessUnit::accessWithSameSteps(jit::AccessSlot* slot, jit::WarpState* state, std::byte* data, uint64_t origin,
                                     const void* row, uint32_t bias) {
  auto& prediction = static_cast<Prediction&>(*slot);
  Pattern& pattern = *prediction.pattern;
  const Index index = biased(static_cast<const Index*>(row)[pattern.first], bias);
  const uint64_t base = origin + static_cast<uint64_t>(index) * pattern.scale;
  if (!pattern.fits(state->running, index, base)) [[unlikely]] {
    return accessUnfitting<Index>(slot, state, data, base, row, index);
  }
  const auto& port = *static_cast<const WarpPort*>(state->executor);
  auto* const memory =
      Prefetches ? reinterpret_cast<std::byte*>(pattern.toHost + base) : hostAddress(port, pattern, base);
  if (Counts || Prefetches) {
    const auto stride = static_cast<int64_t>(base - std::exchange(prediction.base, base));
    if (Counts) pattern.shape.stride = stride;
    // A short step stays within the lines that are there already.
    if (Prefetches && (base ^ (base + stride)) >= Pattern::kLineBytes)
      pattern.prefetch(reinterpret_cast<uintptr_t>(memory) + 2 * stride);
  }
  repeat<Counts>(port, pattern, base, memory, data);
}

/// Takes the first lane's base and biased index, which leaves the caller two more registers than the origin and bias.
template <typename Index>
[[gnu::noinline]] void AccessUnit::accessUnfitting(jit::AccessSlot* slot, jit::WarpState* state, std::byte* data,
                                                   uint64_t base, const void* row, uint32_t index) {
  const Pattern& pattern = *static_cast<Prediction*>(slot)->pattern;
  const Index own = static_cast<const Index*>(row)[pattern.first];
  const uint32_t bias = index - static_cast<uint32_t>(own);
  accessUnpredicted<Index>(slot, state, data, base - static_cast<uint64_t>(biased(own, bias)) * pattern.scale, row,
                           bias);
}

/// Perhaps only those of idle lanes are new.
template <typename Index>
WARPSCOPE_INLINE void AccessUnit::accessWithNewSteps(jit::AccessSlot* slot, jit::WarpState* state, std::byte* data,
                                                     uint64_t origin, const void* row, uint32_t bias) {
  const bool areSame = static_cast<Prediction*>(slot)->pattern->hasSteps(static_cast<const Index*>(row));
  (areSame ? slot->access.front() : accessUnpredicted<Index>)(slot, state, data, origin, row, bias);
}

template <bool Counts>
WARPSCOPE_INLINE void AccessUnit::repeat(const WarpPort& port, Pattern& pattern, uint64_t base, std::byte* memory,
                                         std::byte* data) {
  Pattern::Tally& tally = pattern.tallies[base % kSectorBytes];
  if ((pattern.watchers & port.watchers) != 0 || (Counts && port.block < tally.lowestBlock)) {
    return repeatWithRecord(port, pattern, base, data);
  }
  if (Counts) {
    ++tally.repeats;
    pattern.noteUseAt(base);
  }
  pattern.move(pattern.offsets, memory, data);
}

[[gnu::noinline]] void AccessUnit::repeatWithRecord(const WarpPort& port, Pattern& pattern, uint64_t base,
                                                    std::byte* data) {
  Pattern::Tally& tally = pattern.tallies[base % kSectorBytes];
  const bool isNews = port.block < tally.lowestBlock;
  if (isNews && port.unit->tallies_) tally.lowestBlock = port.block;
  tally.repeats += isNews ? 0 : 1;
  pattern.noteUseAt(base);
  if (isNews) {
    port.unit->announceLater(port.unit->records_[pattern.group], Record::kNews, pattern, base, data);
  } else if (const uint32_t watchers = pattern.watchersIn(port.block) & port.watchers) {
    port.unit->announceWatched(port, pattern, base, data, watchers);
  }
  pattern.move(pattern.offsets, hostAddress(port, pattern, base), data);
}

template <typename Index>
[[gnu::noinline]] void AccessUnit::accessUnpredicted(jit::AccessSlot* slot, jit::WarpState* state, std::byte* data,
                                                     uint64_t origin, const void* row, uint32_t bias) {
  AccessUnit& unit = *static_cast<const WarpPort*>(state->executor)->unit;
  const uint32_t group = static_cast<Prediction*>(slot)->group;
  slot->access.fill(accessUnpredicted<Index>);
  if (state->running.lanes == 0) {
    unit.records_[group].standing = Record::kEmpty;
    // All lanes have faulted, but the code still reads wherever it is pointed.
    if (unit.groups_[group].inPlace) unit.records_[group].standIn.offer(unit.groups_[group], data);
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
    record.strangers -= std::min(record.strangers % kPause, 2U);
    predict<Index>(port.predictions[group.index], kept, base);
    repeat<true>(port, kept, base, hostAddress(port, kept, base), data);
  };

  const bool mayRepeat = ++record.strangers % kPause < kPatience;
  uint64_t hash = 0;
  if (mayRepeat) {
    hash = hashOfPattern(access) + (surroundings.region.base + group.index) * 0xD6E8FEB86659FD93;
    const Index index = biased(access.indices[first], access.bias);
    Pattern* const kept = table_.find(hash, [&](const Pattern& pattern) {
      return pattern.group == group.index && pattern.fits(access.running, index, base) &&
             pattern.hasSteps(access.indices);
    });
    if (kept != nullptr) return repeatKept(*kept);
  }

  Pattern& loose = table_.looseFor(group.index);
  const bool hasPattern = group.movers.eachLane != nullptr && describePattern(loose, access, surroundings, mayRepeat);
  loose.watchers = firstLanes(listeners_.accesses.size());
  loose.restingInBlock = UINT64_MAX;
  loose.restingWatchers = 0;
  loose.shape.pattern = AccessShape::kUnnumberedPattern;
  const bool mayServeAgain = hasPattern && loose.move != nullptr && !mayBeFreed(surroundings.region);
  record.gather.stop();
  if (mayServeAgain && mayRepeat && table_.welcomes(hash)) return repeatKept(keep(hash, loose, base));
  if (mayServeAgain && !mayRepeat) {
    static const auto gathering = forHostVectors<gather<Index>>();
    startGather(record, loose, surroundings);
    port.predictions[group.index].access.fill(gathering);
  }

  if (!hasPattern || loose.watchers != 0 || !listeners_.accessTotals.empty())
    announceLater(record, hasPattern ? Record::kNews : Record::kScattered, loose, base, data);
  if (!hasPattern) {
    for (const unsigned lane : LanesOf(access.running.lanes)) loose.distances[lane] = access.baseOf(lane);
    return accessEachLane(state, group, loose, data);
  }
  std::byte* const memory = hostAddress(port, loose, base);
  if (loose.move != nullptr) return loose.move(loose.offsets, memory, data);
  record.standIn.offer(group, data);
  for (const int64_t offset : group.offsets) {
    for (const unsigned lane : LanesOf(access.running.lanes))
      record.standIn.put(lane, offset, memory + (offset + loose.offsets.ofLanes[lane]), group.firstSite->bytes);
  }
}

template <typename Index>
WARPSCOPE_INLINE void AccessUnit::gather(jit::AccessSlot* slot, jit::WarpState* state, std::byte* data, uint64_t origin,
                                         const void* row, uint32_t bias) {
  const auto& port = *static_cast<const WarpPort*>(state->executor);
  AccessUnit& unit = *port.unit;
  const uint32_t group = static_cast<Prediction*>(slot)->group;
  Record& record = unit.records_[group];
  const GroupFacts& facts = unit.groups_[group];
  const LaneIndices<Index> access{facts, state->running, origin, bias, static_cast<const Index*>(row)};
  const auto giveUp = [&] { accessUnpredicted<Index>(slot, state, data, origin, row, bias); };
  if (record.gather.pattern() == nullptr || access.running.lanes == 0 || ++record.strangers % kPause < kPatience)
    return giveUp();

  Pattern& loose = *record.gather.pattern();
  const uint32_t watchers = loose.watchersIn(port.block) & port.watchers;
  const bool counts = !unit.listeners_.accessTotals.empty();
  if (!record.gather.locate(access, counts || watchers != 0)) return giveUp();
  const uint64_t base = access.baseOf(loose.first);
  // Only the listeners to each access gain from runs.
  loose.shape.continuing =
      watchers != 0 && loose.window != Pattern::kLocal ? continuingLanesOf(loose, facts.firstSite->bytes) : 0;
  if (facts.inPlace && !placeStrips(loose, facts, record.gather.region(), base)) return giveUp();
  auto& prediction = static_cast<Prediction&>(*slot);
  prediction.pattern = &loose;
  prediction.base = base;
  if (counts && !countGather(record, loose, base, port.block)) {
    unit.announceLater(record, Record::kNews, loose, base, data);
  } else if (watchers != 0) {
    unit.announceWatched(port, loose, base, data, watchers);
  }
  loose.move(loose.offsets, hostAddress(port, loose, base), data);
}

void AccessUnit::startGather(Record& record, Pattern& loose, const Surroundings& surroundings) {
  if (surroundings.region.base != record.gather.region().base) flushGather(record);
  record.gather.start(loose, surroundings);
  if (!record.gatherTallies.empty() || listeners_.accessTotals.empty() || loose.space != ptx::Space::Global) return;
  if (!tallies_) return;
  // What a part of an asynchronous copy costs depends on more than its sectors.
  const std::vector<const ptx::Site*>& sites = groups_[loose.group].sites;
  if (std::ranges::any_of(sites, [](const ptx::Site* site) { return site->instruction->partOf.has_value(); })) return;
  for (const ptx::Site* site : sites) record.gatherTallies.emplace_back(*site);
}

inline bool AccessUnit::countGather(Record& record, const Pattern& loose, uint64_t base, uint64_t block) {
  bool areKnown = !record.gatherTallies.empty();
  for (GatherTally& tally : record.gatherTallies) areKnown &= tally.knows(loose, base, block);
  for (GatherTally& tally : record.gatherTallies) areKnown ? tally.count(loose, base) : tally.noteAnnounced(block);
  return areKnown;
}

Pattern& AccessUnit::keep(uint64_t hash, const Pattern& loose, uint64_t base) {
  Pattern& kept = table_.add(hash, loose);
  kept.shape.pattern = numberPattern();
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
  StandIn& standIn = records_[group.index].standIn;
  if (group.inPlace) standIn.offer(group, data);
  for (const uint32_t index : program_.code->groups[group.index].sites) {
    const ptx::Site& site = plan_.sites[index];
    validLanes_[index] = state.running.lanes;
    for (const unsigned lane : LanesOf(state.running.lanes)) {
      const jit::Thread thread = port.warp->threadAt(lane);
      const DeviceAddress address = loose.distances[lane] + site.offset;
      std::array<std::byte, jit::kWidestAccess> nowhere{};
      std::byte* const bytes = resolveAccess(thread, site, address);
      std::byte* const memory = bytes != nullptr ? bytes : nowhere.data();
      group.inPlace ? standIn.put(lane, site.offset, memory, site.bytes)
                    : moveLane(site, lane, memory, data + program_.memberships[index].dataOffset);
      if (bytes != nullptr) continue;
      if (!isLocal(site, address)) validLanes_[index] &= ~laneBit(lane);
      if (!reportInvalidAccess(thread, site, address)) continue;
      state.running.lanes &= ~laneBit(lane);
      port.faulted |= laneBit(lane);
      log_.askForAttention();
    }
  }
}

}  // namespace warpscope
