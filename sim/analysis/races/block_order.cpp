#include "sim/analysis/races/block_order.hpp"

#include <utility>

#include "sim/ptx/barrier_flags.hpp"

namespace warpscope::races {

void MeetingClocks::reset() { meetAll(0); }

void MeetingClocks::meetAll(Time now) {
  all_ = now;
  clocks_.clear();
}

void MeetingClocks::meet(LaneMask arrive, LaneMask wait, Time now) {
  clocks_.resize(kWarpSize);
  Clock merged{};
  for (const unsigned party : LanesOf(arrive)) {
    for (unsigned other = 0; other < kWarpSize; ++other) merged[other] = std::max(merged[other], clocks_[party][other]);
    merged[party] = now;
  }
  for (const unsigned party : LanesOf(wait)) clocks_[party] = merged;
}

void BlockOrder::start(uint64_t block, uint32_t threads) {
  block_ = block;
  threads_ = threads;
  rewind(1, 1);
  locks_.clear();
  warpClocks_.reset();
  laneClocks_.resize((threads + kWarpSize - 1) / kWarpSize);
  for (MeetingClocks& clocks : laneClocks_) clocks.reset();
  usesFlags_ = false;
}

void BlockOrder::passBarrier(const BarrierRelease& release) {
  ++now_;
  LaneMask arrived = 0, waited = 0;
  if (!release.wholeBlock) {
    for (const Arrival& arrival : release.arrivals) {
      arrived |= laneBit(arrival.warp);
      if (!arrival.instruction->has("arrive")) waited |= laneBit(arrival.warp);
    }
  }
  if (release.wholeBlock || waited == firstLanes(laneClocks_.size())) {
    lastBarrier_ = now_;
    warpClocks_.meetAll(now_);
    barrier_ = release.arrivals.empty() ? nullptr : release.arrivals.front().instruction;
    if (barrier_ == nullptr || ptx::fences(*barrier_, ptx::Space::Global)) fencedGlobal_ = now_;
    if (barrier_ == nullptr || ptx::fences(*barrier_, ptx::Space::Shared)) fencedShared_ = now_;
  } else {
    warpClocks_.meet(arrived, waited, now_);
  }
  if (!usesFlags_) return;
  for (uint32_t warp = 0; warp < laneClocks_.size(); ++warp) {
    for (const unsigned lane : LanesOf(std::exchange(knowingLanes_[warp], 0))) {
      Knowledge& knowledge = threadKnowledge_[warp * kWarpSize + lane];
      blockKnowledge_.learn(knowledge);
      knowledge.clear();
    }
  }
}

void BlockOrder::syncWarp(const WarpId& warp, LaneMask lanes) {
  ++now_;
  if (lanes == warp.lanes) {
    laneClocks_[warp.index].meetAll(now_);
  } else {
    laneClocks_[warp.index].meet(lanes, lanes, now_);
  }
  if (!usesFlags_ || (knowingLanes_[warp.index] & lanes) == 0) return;
  Knowledge merged;
  for (const unsigned lane : LanesOf(lanes)) merged.learn(threadKnowledge_[warp.thread(lane)]);
  for (const unsigned lane : LanesOf(lanes)) threadKnowledge_[warp.thread(lane)] = merged;
  knowingLanes_[warp.index] |= lanes;
}

const ptx::Instruction* BlockOrder::barrierWithoutFence(uint32_t thread, Time time, ptx::Space space) const {
  const bool isShared = space == ptx::Space::Shared;
  if (time < (isShared ? fencedShared_ : fencedGlobal_) || time >= lastBarrier_) return nullptr;
  // A fence of the thread's own makes up for the barrier's flags.
  const Fences& fences = fences_[levelOf(isShared ? ptx::Scope::Cta : ptx::Scope::Gpu)];
  return usesFlags_ && time < fences.threads[thread] ? nullptr : barrier_;
}

void BlockOrder::prepareForFlags() {
  if (std::exchange(usesFlags_, true)) return;
  fences_.fill({.threads = std::vector<Time>(threads_)});
  hasAssumed_ = false;
  threadKnowledge_.resize(threads_);
  for (Knowledge& knowledge : threadKnowledge_) knowledge.clear();
  knowingLanes_ = {};
  blockKnowledge_.clear();
  lastAnswer_ = {};
}

void BlockOrder::releaseFence(const WarpId& warp, LaneMask lanes, ptx::Scope scope) {
  prepareForFlags();
  ++now_;
  for (Fences& fences : std::span(fences_).first(levelOf(scope) + 1)) {
    for (const unsigned lane : LanesOf(lanes)) fences.threads[warp.thread(lane)] = now_;
    fences.block = fences.warps[warp.index] = now_;
  }
}

// A thread's fence also acquires the flags that others read before it met them at a barrier.
void BlockOrder::acquireFence(const WarpId& warp, LaneMask lanes, ptx::Scope scope) {
  locks_.fence(warp, lanes, scope);
  if (!usesFlags_) return;
  for (const Knowledge::Entry& entry : blockKnowledge_.entries()) {
    if (entry.acquired[levelOf(scope)] == entry.seen) continue;
    for (const unsigned lane : LanesOf(lanes)) threadKnowledge_[warp.thread(lane)].learn(entry);
    knowingLanes_[warp.index] |= lanes;
  }
  for (const unsigned lane : LanesOf(lanes & knowingLanes_[warp.index]))
    threadKnowledge_[warp.thread(lane)].acquire(scope);
}

// A thread releases the work of those that it has met, whether the fence came before that meeting or after it.
Horizon BlockOrder::horizonOf(uint32_t thread, const Fences& fences) const {
  const uint32_t warp = thread / kWarpSize;
  return {.thread = fences.threads[thread],
          .warp = std::min(fences.warps[warp], laneClocks_[warp].latest(thread % kWarpSize)),
          .block = std::min(fences.block, warpClocks_.latest(warp))};
}

void BlockOrder::writeFlag(uint32_t thread, Flag flag, Releases& releases) {
  if (!usesFlags_) return;
  ByScope<Horizon> horizons;
  std::ranges::transform(fences_, horizons.begin(), [&](const Fences& fences) { return horizonOf(thread, fences); });
  if (horizons.front().latest() == 0) return;
  releases.release(flag, {block_, thread, horizons, threadKnowledge_[thread], blockKnowledge_});
}

void BlockOrder::readFlag(uint32_t thread, const FlagRead& read, const Releases& releases) {
  prepareForFlags();
  releases.observe(read, threadKnowledge_[thread]);
  if (!threadKnowledge_[thread].empty()) knowingLanes_[thread / kWarpSize] |= laneBit(thread % kWarpSize);
}

bool BlockOrder::hasAcquired(uint32_t thread, const PastAccess& access, const Releases& releases) {
  if (releases.follow(threadKnowledge_[thread].entries(), access, Demand::Acquired).covers(access)) return true;
  const Trace trace = releases.follow(blockKnowledge_.entries(), access, Demand::Acquired);
  lastAnswer_ = {access.block, trace.horizon.block};
  return trace.covers(access);
}

Acquisition BlockOrder::acquisitionOf(uint32_t thread, const PastAccess& access, const Releases& releases,
                                      bool isExact) {
  if (access.block == lastAnswer_.block && access.time < lastAnswer_.until) return {Acquisition::Acquired};
  const Knowledge &own = threadKnowledge_[thread], &common = blockKnowledge_;
  if (own.empty() && common.empty()) return {};
  // The accesses to a flag follow their fences, yet whoever read the flag may reset it: the last block does.
  if (access.flag && (own.find(*access.flag) != nullptr || common.find(*access.flag) != nullptr))
    return {Acquisition::Acquired};
  const bool isVague = own.isVague() || common.isVague() || releases.hasOverflowed();
  if (!releases.isReleased(access)) return {access.flag && isVague ? Acquisition::Assumed : Acquisition::None};
  // A search that fails is slow, and one that has failed in this block is likely to fail again.
  if (isVague && (!isExact || hasAssumed_)) return {Acquisition::Assumed};
  if (isExact && hasAcquired(thread, access, releases)) return {Acquisition::Acquired};

  const auto search = [&](Demand demand) {
    const Trace trace = releases.follow(own.entries(), access, demand);
    return trace.covers(access) ? trace : releases.follow(common.entries(), access, demand);
  };
  if (const Trace seen = search(Demand::Seen); seen.covers(access)) return {Acquisition::Seen, seen.site};
  hasAssumed_ |= isVague;
  if (isVague) return {Acquisition::Assumed};
  return {isExact && search(Demand::AnyScope).covers(access) ? Acquisition::NarrowRelease : Acquisition::None};
}

bool BlockOrder::followsByItsLock(uint32_t thread, const PastAccess& access, const Releases& releases) const {
  const HeldLocks::Lock* const lock = locks_.of(thread);
  if (lock == nullptr) return false;
  return std::ranges::any_of(std::array{&threadKnowledge_[thread], &blockKnowledge_}, [&](const Knowledge* knowledge) {
    const Knowledge::Entry* const entry = knowledge->find(lock->flag);
    return entry != nullptr && releases.follow({entry, 1}, access, Demand::Seen).covers(access);
  });
}

}  // namespace warpscope::races
