#include "sim/analysis/races/releases.hpp"

#include <algorithm>

namespace warpscope::races {
namespace {

// Whose accesses a log is about: the threads of a block are numbered first, then its warps, then the block itself.
constexpr uint32_t kFirstWarp = kWarpSize * kWarpSize, kWholeBlock = kFirstWarp + kWarpSize;
constexpr size_t kLevels = levelOf(ptx::Scope::Gpu) + 1;

uint64_t partyOf(uint64_t block, uint32_t member, size_t level) {
  return (block * (kWholeBlock + 1) + member) * kLevels + level;
}

}  // namespace

const Knowledge::Entry* Knowledge::find(Flag flag) const {
  const auto entry = std::ranges::find(entries_, flag, &Entry::flag);
  return entry == entries_.end() ? nullptr : &*entry;
}

void Knowledge::learn(const Entry& entry) {
  const auto known = std::ranges::find(entries_, entry.flag, &Entry::flag);
  if (known == entries_.end()) {
    if (entries_.size() == kMostEntries) {
      entries_.erase(entries_.begin());
      vague_ = true;
    }
    return entries_.push_back(entry);
  }
  for (size_t level = 0; level < kLevels; ++level)
    known->acquired[level] = std::max(known->acquired[level], entry.acquired[level]);
  known->carriedTo = std::max(known->carriedTo, entry.carriedTo);
  if (entry.seen <= known->seen) return;
  known->seen = entry.seen;
  known->site = entry.site;
  std::rotate(known, known + 1, entries_.end());
}

void Knowledge::learn(const Knowledge& other) {
  vague_ |= other.vague_;
  for (const Entry& entry : other.entries_) learn(entry);
}

void Knowledge::acquire(ptx::Scope scope) {
  for (Entry& entry : entries_) entry.acquire(scope);
}

void Knowledge::clear() {
  entries_.clear();
  vague_ = false;
}

/// Vague knowledge is not passed on flag by flag, so that a program with many locks pays little for each.
void Releases::FlagState::carry(const Knowledge& knowledge, ptx::Scope scope) {
  if (carried.isVague() && carried.entries().empty()) return;
  for (Knowledge::Entry entry : knowledge.isVague() ? std::span<const Knowledge::Entry>() : knowledge.entries()) {
    entry.carriedTo = std::max(entry.carriedTo, scope);
    carried.learn(entry);
  }
  if (!knowledge.isVague() && !carried.isVague()) return;
  carried = {};
  carried.becomeVague();
}

void Releases::Log::add(Step step) {
  if (step.until <= steps.back().until) return;
  // The oldest version takes over what the next one released, which can hide a race but cannot invent one.
  steps = {Step{steps[0].until == 0 ? steps[1].version : steps[0].version, steps[1].until}, steps[2], step};
}

Time Releases::Log::untilAt(uint32_t version) const {
  Time until = 0;
  for (const Step& step : steps) {
    if (step.version <= version) until = std::max(until, step.until);
  }
  return until;
}

void Releases::log(Flag flag, uint32_t version, const Release& release, size_t level) {
  const Horizon& horizon = release.horizons[level];
  const Horizon wider = level + 1 < kLevels ? release.horizons[level + 1] : Horizon{};
  const auto add = [&](uint32_t member, Time until, Time implied) {
    if (until <= implied) return;
    logs_[{flag, partyOf(release.block, member, level)}].add({version, until});
    hasLogs_[level] = true;
  };
  add(kWholeBlock, horizon.block, std::max<Time>(wider.block, 1));
  add(kFirstWarp + release.thread / kWarpSize, horizon.warp, std::max({wider.warp, horizon.block, Time{1}}));
  add(release.thread, horizon.thread, std::max({wider.thread, horizon.warp, horizon.block}));
}

void Releases::release(Flag flag, const Release& release) {
  const std::lock_guard lock(mutex_);
  Time& latest = latestOfBlock_[release.block];
  latest = std::max(latest, release.horizons.front().latest());
  if (hasOverflowed()) return;

  FlagState& state = flags_[flag];
  ++state.version;
  ptx::Scope scope = ptx::Scope::Cta;
  for (size_t level = 0; level < kLevels; ++level) {
    if (release.horizons[level].latest() != 0) scope = static_cast<ptx::Scope>(level);
    log(flag, state.version, release, level);
  }
  state.carry(release.ofThread, scope);
  state.carry(release.ofBlock, scope);
  if (logs_.size() > kMostLogs) {
    overflowed_ = true;
    logs_.clear();
    flags_.clear();
  }
}

void Releases::observe(const FlagRead& read, Knowledge& knowledge) const {
  if (hasOverflowed()) return knowledge.becomeVague();
  const std::lock_guard lock(mutex_);
  const auto found = flags_.find(read.flag);
  if (found == flags_.end()) return;
  const FlagState& state = found->second;
  // A block that leaves a grid sync late sees others arrive at the next one. That is luck, and orders nothing.
  const uint32_t version = state.version - (read.flag == gridBarrier_ ? state.version % blocks_ : 0);
  // A thread that spins sees one version again and again.
  if (const Knowledge::Entry* const known = knowledge.find(read.flag)) {
    if (known->site == read.site && (read.acquires ? known->acquired[levelOf(*read.acquires)] : known->seen) == version)
      return;
  }
  const auto learn = [&](Knowledge::Entry entry) {
    entry.site = read.site;
    if (read.acquires) entry.acquire(*read.acquires);
    knowledge.learn(entry);
  };
  if (state.carried.isVague()) knowledge.becomeVague();
  if (!knowledge.isVague()) std::ranges::for_each(state.carried.entries(), learn);
  learn({read.flag, version, read.site});
}

bool Releases::isReleased(const PastAccess& access) const {
  const std::lock_guard lock(mutex_);
  const auto latest = latestOfBlock_.find(access.block);
  return latest != latestOfBlock_.end() && access.time < latest->second;
}

void Releases::extend(Horizon& horizon, Flag flag, uint32_t version, const PastAccess& access, size_t level) const {
  const auto extendTo = [&](Time& until, uint32_t member) {
    if (horizon.latest() > access.time) return;
    const auto log = logs_.find({flag, partyOf(access.block, member, level)});
    if (log != logs_.end()) until = std::max(until, log->second.untilAt(version));
  };
  extendTo(horizon.block, kWholeBlock);
  extendTo(horizon.thread, access.thread);
  extendTo(horizon.warp, kFirstWarp + access.thread / kWarpSize);
}

Trace Releases::follow(std::span<const Knowledge::Entry> entries, const PastAccess& access, Demand demand) const {
  Trace trace;
  if (entries.empty()) return trace;
  const std::lock_guard lock(mutex_);
  for (size_t i = entries.size(); i > 0 && !trace.covers(access); --i) {
    const Knowledge::Entry& entry = entries[i - 1];
    const uint32_t version = demand == Demand::Acquired ? entry.acquired[levelOf(access.scope)] : entry.seen;
    const size_t narrowest = demand == Demand::AnyScope || entry.carriedTo >= access.scope ? 0 : levelOf(access.scope);
    for (size_t level = narrowest; level < kLevels; ++level) {
      if (hasLogs_[level]) extend(trace.horizon, entry.flag, version, access, level);
    }
    trace.site = entry.site;
  }
  return trace;
}

}  // namespace warpscope::races
