#include "sim/analysis/values/followed_warp.hpp"

#include <algorithm>

#include "sim/analysis/guarded_copy.hpp"
#include "sim/analysis/traces/pricing.hpp"
#include "sim/exec/access_faults.hpp"
#include "sim/exec/atomics.hpp"
#include "sim/exec/block.hpp"

namespace warpscope {

FollowedWarp::FollowedWarp(const LaunchNames& launchNames, const CodeMap* map, uint64_t launchNumber,
                           uint64_t blockIndex, uint32_t warpIndex)
    : names(launchNames),
      block(blockIndex),
      index(warpIndex),
      map_(map),
      launchNumber_(launchNumber),
      live_(firstLanes(names.launch.threadsPerBlock() - warpIndex * kWarpSize)),
      values_(names, live_) {}

void FollowedWarp::record() {
  if (map_ != nullptr && !recording_ && steps_ == 0) recording_.emplace(WarpId{{block}, index, live_}, *map_);
}

void FollowedWarp::keepFor(const TraceReason& reason) {
  record();
  if (recording_ && std::ranges::count(reasons_, reason) == 0) reasons_.push_back(reason);
}

bool FollowedWarp::isAwaited() const {
  return std::ranges::any_of(observers_, [&](const auto& entry) { return entry.first->isWaitingFor(*this); });
}

std::optional<WarpValues::Position> FollowedWarp::position() const {
  const std::optional<uint32_t> step = recording_ ? recording_->keptStep() : std::nullopt;
  if (!step) return std::nullopt;
  return WarpValues::Position{*step, listed_, recording_->isInNewCode(), isMarked_};
}

void FollowedWarp::showChanges() {
  if (const std::optional<WarpValues::Position> here = position()) values_.showChanges(*here);
}

void FollowedWarp::step(const Warp& warp, const Execution& execution, LaneMask faulted, const jit::ValueSlots& layout,
                        const Stepping::Slots& slots) {
  ++steps_;
  warp_ = &warp;
  layout_ = &layout;
  slots_ = slots;
  finishLateInstructions(execution.lanes);
  showChanges();

  const ptx::Segment& segment = execution.segment;
  segment_ = &segment;
  isMarked_ = false;
  if (recording_) recording_->executed(execution);
  LaneMask lanes = execution.lanes;
  uint32_t nextListed = map_ != nullptr ? map_->segments[segment.index].first : 0;
  for (uint64_t place = 1; const ptx::Instruction& instruction : segment.instructions) {
    if (!instruction.synthetic) listed_ = nextListed++;
    const LaneMask faulting =
        lanesWhere(faulted, [&](unsigned lane) { return slots[lane][jit::ValueSlots::kFault] == place; });
    ++place;
    enter(instruction, lanes, faulting);
    lanes &= ~faulting;
    if (lanes == 0) break;
    if (&instruction != &segment.last() || !jit::ValueSlots::endsLate(segment)) leave(instruction, lanes);
  }

  if (recording_ && faulted != 0) recording_->faulted(faulted, listed_);
  live_ &= ~(segment.ending == ptx::Segment::Ending::Exit ? execution.lanes : faulted);
  if (jit::ValueSlots::endsLate(segment))
    forEachLane(lanes, [&](unsigned lane) { unfinished_[lane].push_back(&segment); });
  if (segment.stops() || segment.ending == ptx::Segment::Ending::Return) finishing_ |= lanes;
}

void FollowedWarp::finishLateInstructions(LaneMask lanes) {
  for (LaneMask rest = lanes & finishing_; rest != 0;) {
    segment_ = unfinished_[firstLane(rest)].back();
    const LaneMask alike = lanesWhere(rest, [&](unsigned lane) { return unfinished_[lane].back() == segment_; });
    forEachLane(alike, [&](unsigned lane) { unfinished_[lane].pop_back(); });
    instruction_ = &segment_->last();
    leave(*instruction_, alike);
    rest &= ~alike;
  }
  finishing_ &= ~lanes;
}

void FollowedWarp::enter(const ptx::Instruction& instruction, LaneMask lanes, LaneMask faulting) {
  instruction_ = &instruction;
  assign(instruction, lanes, true);
  for (const auto& [observer, observed] : observers_) {
    if ((lanes & observed) != 0) observer->reached(*this, instruction, lanes & observed);
  }
  if (layout_->of(*segment_, instruction).access == ptx::kNone) return;
  const ptx::FunctionPlan& function = names.launch.plan.functions[segment_->function];
  const ptx::Site& site = names.launch.plan.sites[function.siteOf[&instruction - function.body.data()]];
  const LaneMask valid = validLanes(site, lanes & ~faulting);
  // The warp has yet to make an ordered access, and tells of its valid lanes then.
  access(site, site.ordered ? lanes & ~valid : lanes, site.ordered ? 0 : valid, valid);
}

void FollowedWarp::leave(const ptx::Instruction& instruction, LaneMask lanes) {
  if (const uint32_t first = layout_->of(*segment_, instruction).results; first != ptx::kNone) {
    for (const auto& [observer, observed] : observers_)
      observer->computed(*this, instruction, lanes & observed, slots_, first);
  }
  assign(instruction, lanes, false);
  showChanges();
}

void FollowedWarp::assign(const ptx::Instruction& instruction, LaneMask lanes, bool isBefore) {
  const jit::ValueSlots::Of& slots = layout_->of(*segment_, instruction);
  for (uint32_t slot = slots.values; const ptx::Assignment& assignment : slots.assignments) {
    for (const unsigned lane : LanesOf(assignment.isBefore == isBefore ? lanes : 0))
      values_.assign(assignment, lane, assignment.formula.empty() ? nullptr : &slots_[lane][slot]);
    ++slot;
  }
}

LaneMask FollowedWarp::validLanes(const ptx::Site& site, LaneMask lanes) const {
  if (!site.ordered && !Block::of(warp_->threadAt(firstLane(warp_->id().lanes))).hasSkippedAccesses) return lanes;
  const uint32_t slot = layout_->of(*segment_, *site.instruction).access;
  return lanesWhere(
      lanes, [&](unsigned lane) { return resolveAccess(warp_->threadAt(lane), site, slots_[lane][slot]) != nullptr; });
}

LaneAccess FollowedWarp::accessOf(const ptx::Site& site, unsigned lane, bool isValid, bool wrote) const {
  const uint64_t* slots = slots_[lane] + layout_->of(*segment_, *site.instruction).access;
  LaneAccess access{&site, genericAddress(site.space, slots[0]), isValid,
                    isValid && wrote && site.role != ptx::Role::Load};
  if (!isValid) return access;
  std::array<uint32_t, jit::kWidestAccess / sizeof(uint32_t)> words{};
  std::copy_n(slots + 1, jit::ValueSlots::wordsOf(site), words.begin());
  if (site.role == ptx::Role::Atomic) {
    const KnownBytes operands(words.data(), sizeof words);
    const bool compares = site.operation == ptx::Site::Operation::Cas;
    access.operand = operands.bitsAt(compares ? sizeof(uint64_t) : 0, site.bytes);
    warp_->operands().copyOut(
        0, lane,
        std::as_writable_bytes(std::span(&access.old, 1)).first(std::min<size_t>(site.bytes, sizeof access.old)));
    uint64_t result = compares && wrote ? access.operand : access.old;
    const AtomicUpdate update{reinterpret_cast<std::byte*>(&result), access.operand};
    if (!compares) applyUpdates(site, {&update, 1});
    access.data.set(0, &result, std::min<size_t>(site.bytes, sizeof result));
    return access;
  }
  if (site.ordered && site.role == ptx::Role::Load)
    warp_->operands().copyOut(0, lane, std::as_writable_bytes(std::span(words)).first(site.bytes));
  access.data.set(0, words.data(), site.bytes);
  return access;
}

void FollowedWarp::access(const ptx::Site& site, LaneMask lanes, LaneMask valid, LaneMask wrote) {
  if (lanes == 0 || site.space == ptx::Space::Parameter) return;
  jit::Row<LaneAccess>& accesses = *accesses_;
  LaneMask read = 0;
  const auto accessAt = [&](unsigned lane) -> const LaneAccess& {
    if (!hasLane(std::exchange(read, read | laneBit(lane)), lane))
      accesses[lane] = accessOf(site, lane, hasLane(valid, lane), hasLane(wrote, lane));
    return accesses[lane];
  };
  for (const auto& [observer, observed] : observers_) {
    for (const unsigned lane : LanesOf(lanes & observed)) observer->accessed(*this, lane, accessAt(lane));
  }
  if (site.role == ptx::Role::Store && values_.hasVariablesInMemory() &&
      (site.space == ptx::Space::Local || site.space == ptx::Space::Generic)) {
    for (const unsigned lane : LanesOf(lanes)) values_.noteStore(lane, accessAt(lane));
  }
  const std::optional<WarpValues::Position> here = position();
  if (!here || !values_.hasRoomAt(*here) || isGuardedCopy(site)) return;
  for (const unsigned lane : LanesOf(lanes)) accessAt(lane);
  values_.show(*here, lanes, accesses);
}

void FollowedWarp::hear(const Access& heard) {
  const ptx::Site& site = heard.site;
  if (const std::optional<Price> price = recording_ ? priceOf(heard, names.launch.memoryRules) : std::nullopt)
    recording_->accessed(heard, price->request, price->cost);
  if (site.ordered && site.instruction == instruction_ && layout_->of(*segment_, *instruction_).access != ptx::kNone)
    access(site, heard.lanes, heard.lanes, heard.wrote);
}

void FollowedWarp::diverged(const Execution& execution, LaneMask taken) {
  if (recording_) recording_->diverged(execution, taken);
}

Witness FollowedWarp::mark(unsigned lane) {
  const Launch& launch = names.launch;
  const uint32_t thread = index * kWarpSize + lane;
  Witness witness{launchNumber_,
                  block,
                  thread,
                  launch.grid.positionOf(block),
                  launch.block.positionOf(thread),
                  launch.locationOf(*instruction_)};
  if (!recording_ || (!isMarked_ && !recording_->forceStep(warp_->id()))) return witness;
  isMarked_ = true;
  showChanges();
  witness.step = recording_->keptStep();
  witness.instruction = listed_;
  return witness;
}

std::optional<WarpTrace> FollowedWarp::trace() const {
  if (!recording_ || reasons_.empty() || steps_ == 0) return std::nullopt;
  WarpTrace trace = recording_->toTrace(names.launch);
  trace.launch = launchNumber_;
  trace.reasons = reasons_;
  values_.writeTo(trace, map_->files);
  return trace;
}

}  // namespace warpscope
