// How the listeners hear of the accesses that an `AccessUnit` has made.

#include "sim/exec/follower.hpp"
#include "sim/exec/warp.hpp"
#include "sim/exec/warps/access_unit.hpp"

namespace warpscope {

void AccessUnit::announceLater(Record& record, Record::Standing standing, Pattern& pattern, uint64_t base,
                               std::byte* data) {
  record.standing = standing;
  record.pattern = &pattern;
  record.base = base;
  record.data = data;
  log_.askForAttention();
}

void AccessUnit::announceWatched(const WarpPort& port, Pattern& pattern, uint64_t base, std::byte* data,
                                 uint32_t watchers) {
  // Once one access of a segment waits for its end, the later ones must too.
  if ((watchers & ~eagerWatchers_) != 0 || log_.needsAttention())
    return announceLater(records_[pattern.group], Record::kWatched, pattern, base, data);
  uint32_t now = 0, later = 0;
  const GroupFacts& group = groups_[pattern.group];
  for (const ptx::Site* site : group.sites) {
    jit::Row<> digests;
    const uint32_t* const values = group.storesWords                ? reinterpret_cast<const uint32_t*>(data)
                                   : site->valueEntry != ptx::kNone ? digestsOf(*site, data, digests)
                                                                    : nullptr;
    const bool mayBeExpected =
        pattern.space == ptx::Space::Shared && pattern.shape.pattern > AccessShape::kUnnumberedPattern;
    const uint32_t surprised =
        mayBeExpected ? showForecasters({port.warp->id(), pattern.shape.pattern, base, site->index, values}, watchers)
                      : watchers;
    now |= watchers & ~surprised;
    later |= watchers & ~surprised;
    if (surprised != 0) {
      tellWatchers({port.warp->id(), *site, pattern.space, pattern.running.lanes, pattern.distances.data(), base,
                    values, 0, pattern.shape},
                   surprised, now, later);
    }
    data += size_t{site->bytes} * kWarpSize;
  }
  pattern.noteAttention(port.block, watchers, now, later);
  // A `Follower` may have begun.
  if (!listeners_.controlFlow.empty()) log_.askForAttention();
}

inline uint32_t AccessUnit::showForecasters(const Forecaster::Glimpse& access, uint32_t watchers) const {
  for (const unsigned watcher : LanesOf(watchers)) {
    if (forecasters_[watcher] != nullptr && forecasters_[watcher]->expected(access)) watchers &= ~(1U << watcher);
  }
  return watchers;
}

inline void AccessUnit::tellWatchers(const Access& access, uint32_t watchers, uint32_t& now, uint32_t& later) const {
  for (const unsigned watcher : LanesOf(watchers)) {
    const Listener::Attention attention = listeners_.accesses[watcher]->accessed(access);
    now |= uint32_t{attention == Listener::Attention::Always} << watcher;
    later |= uint32_t{attention != Listener::Attention::Never} << watcher;
  }
}

void AccessUnit::announce(const WarpPort& port, const ptx::Segment& segment) {
  for (const ptx::Site& site : plan_.sitesOf(segment)) {
    const WarpProgram::Membership& membership = program_.memberships[site.index];
    Record& record = records_[membership.group];
    if (port.faulted != 0 && !listeners_.accessTotals.empty()) [[unlikely]]
      recount(port, membership.group);
    const bool isQuiet = record.standing == Record::kQuiet, isEmpty = record.standing == Record::kEmpty;
    if (!isQuiet && !isEmpty) announceSite(port, site, record);
    if (Follower* follower = Follower::among(listeners_); follower != nullptr && !isEmpty) {
      const Prediction& prediction = port.predictions[membership.group];
      const Pattern& pattern = isQuiet ? *prediction.pattern : *record.pattern;
      const bool isScattered = record.standing == Record::kScattered;
      const LaneMask lanes = (isScattered ? validLanes_[site.index] : pattern.running.lanes) & ~port.faulted;
      const uint64_t origin = isQuiet ? prediction.base : record.base;
      follower->saw({port.warp->id(), site, site.space, lanes, pattern.distances.data(), isScattered ? 0 : origin});
    }
    if (membership.isLast) record.standing = Record::kQuiet;
  }
  if (table_.isFull()) flush();
}

/// A thread that faults does not count in that segment at all, so the other lanes are announced again without it.
void AccessUnit::recount(const WarpPort& port, uint32_t group) {
  Record& record = records_[group];
  if (record.standing == Record::kQuiet) {
    record.pattern = port.predictions[group].pattern;
    record.base = port.predictions[group].base;
    record.data = nullptr;
  } else if (record.standing != Record::kWatched) {
    return;
  }
  if (record.pattern == record.gather.pattern()) {
    std::ranges::for_each(record.gatherTallies, &GatherTally::uncount);
  } else {
    --record.pattern->tallies[record.base % kSectorBytes].repeats;
  }
  record.standing = Record::kNews;
}

inline void AccessUnit::announceSite(const WarpPort& port, const ptx::Site& site, Record& record) {
  Pattern& pattern = *record.pattern;
  const WarpProgram::Membership& membership = program_.memberships[site.index];
  const uint32_t watchers = pattern.watchersIn(port.block) & port.watchers;
  const bool isScattered = record.standing == Record::kScattered;
  Access access{port.warp->id(), site, pattern.space, pattern.running.lanes, pattern.distances.data(), record.base,
                nullptr,         0,    pattern.shape};
  jit::Row<> digests;
  if (site.valueEntry != ptx::kNone && watchers != 0 && record.data != nullptr)
    access.values = digestsOf(site, record.data + membership.dataOffset, digests);
  if (isScattered || port.faulted != 0) [[unlikely]] {
    access.space = site.space;
    access.lanes = (isScattered ? validLanes_[site.index] : pattern.running.lanes) & ~port.faulted;
    access.origin = isScattered ? 0 : record.base;
    access.shape = {};
    return listeners_.announce(access);
  }

  if (record.standing == Record::kNews) {
    for (Listener* listener : listeners_.accessTotals) listener->tallied(access, {});
  }
  if (membership.dataOffset == 0) record.stillWatching = record.watchingLater = 0;
  tellWatchers(access, watchers, record.stillWatching, record.watchingLater);
  // A listener is let off only once it has no use for any site of the group.
  if (membership.isLast) pattern.noteAttention(port.block, watchers, record.stillWatching, record.watchingLater);
}

void AccessUnit::flush() {
  table_.clear([&](const Pattern& pattern) { announceRepeats(pattern); });
  forgetPredictions();
  for (Record& record : records_) flushGather(record);
}

void AccessUnit::flushGather(Record& record) const {
  for (const GatherTally& tally : record.gatherTallies) tally.announce(listeners_);
  record.gatherTallies.clear();
}

void AccessUnit::announceRepeats(const Pattern& pattern) const {
  if (listeners_.accessTotals.empty()) return;
  const WarpId anyWarp{.block = {UINT64_MAX}};
  for (unsigned phase = 0; phase < kSectorBytes; ++phase) {
    if (pattern.tallies[phase].repeats == 0) continue;
    // Some access had this phase, so the lowest base that has it lies within the array.
    const uint64_t base = pattern.lowestUsed + (phase - pattern.lowestUsed) % kSectorBytes;
    const Repeats repeats{pattern.tallies[phase].repeats, static_cast<int64_t>(pattern.lowestUsed - base),
                          static_cast<int64_t>(pattern.highestUsed - base)};
    for (const uint32_t site : program_.code->groups[pattern.group].sites) {
      const Access access{
          anyWarp, plan_.sites[site], pattern.space, pattern.running.lanes, pattern.distances.data(), base, nullptr,
          0,       pattern.shape};
      for (Listener* listener : listeners_.accessTotals) listener->tallied(access, repeats);
    }
  }
}

}  // namespace warpscope
