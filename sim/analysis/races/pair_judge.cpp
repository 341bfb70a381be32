// The memory model, for two accesses to one byte: whether they conflict, and whether something orders them well enough.

#include "sim/analysis/races/pair_judge.hpp"

#include <utility>

namespace warpscope::races {
namespace {

/// NVIDIA's cooperative groups order their use of it by relaxed atomics, and a program cannot change that.
bool isInReservedMemory(const Race& race, const ptx::KernelPlan& plan) {
  const uint32_t array = sharedArrayOf(race.address);
  return race.space == ptx::Space::Shared && array < plan.sharedArrays.size() &&
         plan.program->variables[plan.sharedArrays[array].variable].symbol == ptx::kReservedShared;
}

}  // namespace

bool PairJudge::judge(Cell past, const LaneAccess& now) {
  const std::optional<Cause> conflict = conflictBetween(past, now);
  const bool subsumes = (subsumedBy(kindOf(now.cell)) & bitOf(kindOf(past))) != 0;
  if (!conflict && !subsumes) return false;
  const bool byBarriers = followsWithinBlock(past, now);
  if (!byBarriers && !judgeFlags(past, now, conflict)) return false;
  if (conflict && watchOf(now.cell).isReadOnlyLoad) {
    report(raceOf(Cause::ReadOnlyLoad, past, now), now);
  } else if (conflict && byBarriers) {
    judgeBarriers(past, now);
  }
  return subsumes;
}

uint64_t PairJudge::blockOf(Cell past, Cell now) const {
  return isOfThisBlock(past, now) ? access_.warp.block.index : layout_.blockOf(past);
}

ptx::Scope PairJudge::scopeBetween(Cell past, Cell now) const {
  if (isOfThisBlock(past, now)) return ptx::Scope::Cta;
  const Launch& launch = common_.launch;
  return launch.clusterOf(layout_.blockOf(past)) == launch.clusterOf(access_.warp.block.index) ? ptx::Scope::Cluster
                                                                                               : ptx::Scope::Gpu;
}

std::optional<Cause> PairJudge::conflictBetween(Cell past, const LaneAccess& now) {
  const Kind kind = kindOf(now.cell), pastKind = kindOf(past);
  if (kind == Kind::Write && pastKind == Kind::Write && now.storesSameValue && (past & kOverwritten) == 0) {
    // Such lanes all do one thread's work.
    const bool isOneStore = common_.launch.plan.program->conventions.countsOnLockstep &&
                            layout_.distance(past, now.cell) == CellLayout::Distance::SameWarp;
    return isOneStore ? std::nullopt : std::optional(Cause::SameValue);
  }
  if ((conflictsOf(kind) & bitOf(pastKind)) != 0) return Cause::PlainAccess;
  const CellLayout::Distance distance = layout_.distance(past, now.cell);
  if ((!writes(kind) && !writes(pastKind)) || distance == CellLayout::Distance::SameThread) return std::nullopt;

  // Both are ordered accesses. The manual calls them morally strong if each one's scope holds the other's thread.
  const SiteWatch &own = watchOf(now.cell), &other = watchOf(past);
  const ptx::Scope scope = std::min(own.scope, other.scope);
  if (scope < ptx::Scope::Gpu && scope < scopeBetween(past, now.cell)) return Cause::NarrowAtomic;
  if (!own.isVolatile && !other.isVolatile) return std::nullopt;
  if (own.polling == Polling::Waits && writes(pastKind)) findings_.noteSignal(layout_.siteOf(past));
  if (other.polling == Polling::Waits && writes(kind)) findings_.noteSignal(access_.site.index);
  if (own.polling != Polling::None || other.polling != Polling::None) return std::nullopt;
  const bool mayBeInStep = own.isVolatile && other.isVolatile && &own != &other;
  return mayBeInStep && distance == CellLayout::Distance::SameWarp ? Cause::Lockstep : Cause::Volatile;
}

bool PairJudge::followsWithinBlock(Cell past, const LaneAccess& now) const {
  if (!isOfThisBlock(past, now.cell)) return false;
  const Time time = layout_.timeOf(past);
  if (common_.traits.hasGroupCopies && (watchOf(past).isGroupCopy || watchOf(now.cell).isGroupCopy))
    return time < order_.lastBarrier() || common_.launch.threadsPerBlock() == 1;
  return order_.follows(access_.warp.thread(now.lane), layout_.threadOf(past), time);
}

void PairJudge::judgeBarriers(Cell past, const LaneAccess& now) {
  const ptx::Instruction* const barrier =
      order_.barrierWithoutFence(layout_.threadOf(past), layout_.timeOf(past), access_.space);
  if (barrier == nullptr || layout_.distance(past, now.cell) == CellLayout::Distance::SameThread) return;
  Race race = raceOf(Cause::BarrierFlags, past, now);
  race.unfenced = barrier;
  report(race, now);
}

PastAccess PairJudge::describePast(Cell past, const LaneAccess& now, std::optional<Cause> conflict) const {
  PastAccess access{blockOf(past, now.cell), layout_.threadOf(past), layout_.timeOf(past),
                    scopeBetween(past, now.cell)};
  // Reading a word does not excuse that very read, nor an atomic of the wrong scope.
  const bool readsData = (conflict == Cause::Volatile || conflict == Cause::Lockstep) && !writes(kindOf(now.cell));
  if (isOrdered(kindOf(past)) && !readsData && conflict != Cause::NarrowAtomic) {
    const uint32_t bytes = common_.siteAt(layout_.siteOf(past)).bytes;
    access.flag = flagOf(access_.space, access_.warp.block, (access_.address(now.lane) + now.at) / bytes * bytes);
  }
  return access;
}

bool PairJudge::judgeFlags(Cell past, const LaneAccess& now, std::optional<Cause> conflict) {
  Acquisition acquisition;
  PastAccess access{};
  if (order_.usesFlags()) {
    access = describePast(past, now, conflict);
    acquisition = order_.acquisitionOf(access_.warp.thread(now.lane), access, common_.releases, conflict.has_value());
  }
  const bool isInOrder = acquisition.state >= Acquisition::Seen;
  if (!conflict) return isInOrder;

  if (!isInOrder) {
    Race race = raceOf(*conflict, past, now);
    race.hasNarrowRelease = acquisition.state == Acquisition::NarrowRelease;
    report(race, now);
  } else if (acquisition.state == Acquisition::Seen) {
    Race race = raceOf(Cause::NoAcquire, past, now);
    race.unfenced = common_.siteAt(acquisition.site).instruction;
    report(race, now);
  } else if (acquisition.state == Acquisition::Assumed) {
    findings_.noteAssumption(access_.site);
  } else if (common_.traits.hasLocks) {
    judgeEarlierHolder(past, now, access);
  }
  return isInOrder;
}

/// Had the two threads taken their lock in the other order, the earlier access would have been the one in need of a
/// fence.
void PairJudge::judgeEarlierHolder(Cell past, const LaneAccess& now, const PastAccess& access) {
  const uint32_t thread = access_.warp.thread(now.lane);
  const uint32_t earlierLock = common_.unfenced[layout_.siteOf(past)].lockWithoutFence(access.scope);
  const HeldLocks::Lock* const lock = order_.locks().of(thread);
  if (earlierLock == ptx::kNone || lock == nullptr ||
      common_.watches[earlierLock].lockProtocol != common_.watches[lock->site].lockProtocol ||
      !order_.followsByItsLock(thread, access, common_.releases))
    return;
  Race race = raceOf(Cause::NoAcquire, past, now);
  std::swap(race.first, race.second);
  race.unfenced = common_.siteAt(earlierLock).instruction;
  report(race, now);
}

Race PairJudge::raceOf(Cause cause, Cell past, const LaneAccess& now) const {
  return {.cause = cause,
          .first = {&common_.siteAt(layout_.siteOf(past)), blockOf(past, now.cell), layout_.threadOf(past)},
          .second = {&access_.site, access_.warp.block.index, access_.warp.thread(now.lane)},
          .space = access_.space,
          .address = access_.address(now.lane) + now.at,
          .surface = surface_,
          .afterBarrier = order_.lastBarrier() > 1};
}

void PairJudge::report(Race race, const LaneAccess& now) {
  if (isInReservedMemory(race, common_.launch.plan)) return;
  if (!race.isOrdered()) race.sortSides();
  // An access counts once, however many words and earlier accesses it races on.
  const std::pair report(now.lane, race.key());
  findings_.add(race, std::exchange(lastReport_, report) == report ? 0 : 1);
}

}  // namespace warpscope::races
