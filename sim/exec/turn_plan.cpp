#include "sim/exec/turn_plan.hpp"

#include <algorithm>

#include "sim/exec/site_targets.hpp"

namespace warpscope {
namespace {

using Ending = ptx::Segment::Ending;
using Operation = ptx::Site::Operation;

/// The segment's ordered access, if it has one that may go to global memory.
const ptx::Site* orderedGlobalSiteOf(const ptx::KernelPlan& plan, const ptx::Segment& segment) {
  if (segment.ending != Ending::OrderedAccess) return nullptr;
  const ptx::Site& site = plan.sites[segment.orderedSite()];
  return site.space == ptx::Space::Shared ? nullptr : &site;
}

bool isBlindUpdate(const ptx::Site& site) {
  return site.role == ptx::Role::Atomic && site.usedElements == 0 && !site.releases && site.operation != Operation::Cas;
}

/// Whether any order of one site's accesses leaves the same memory, with no thread able to tell.
bool commutesWithItself(const ptx::Site& site) {
  if (!isBlindUpdate(site)) return false;
  // Where a counter wraps around has to be the same for all.
  if (site.operation == Operation::Inc || site.operation == Operation::Dec) {
    return site.instruction->operands.back().is(ptx::Operand::Integer);
  }
  return !site.instruction->type().isFloat() && site.operation != Operation::Exch;
}

/// For two sites that commute with themselves, and may meet on one word. An addition and a maximum do not commute.
bool commute(const ptx::Site& a, const ptx::Site& b) {
  if (a.operation != b.operation || a.bytes != b.bytes) return false;
  switch (a.operation) {
    case Operation::Min:
    case Operation::Max: return a.instruction->type().isSigned() == b.instruction->type().isSigned();
    case Operation::Inc:
    case Operation::Dec: return a.instruction->operands.back().value == b.instruction->operands.back().value;
    default: return true;
  }
}

bool dependsOnBlockOrder(const ptx::KernelPlan& plan) {
  const ptx::Site* first = nullptr;
  return std::ranges::any_of(plan.segments, [&](const ptx::Segment& segment) {
    const ptx::Site* const site = orderedGlobalSiteOf(plan, segment);
    if (site == nullptr) return segment.ending == Ending::SystemCall || segment.ending == Ending::Fence;
    if (first == nullptr) first = site;
    return !commutesWithItself(*site) || !commute(*first, *site);
  });
}

/// Whether threads may learn of each other's progress by a flag, which makes the moment of an atomic matter.
bool mayUseFlags(const ptx::KernelPlan& plan) {
  return plan.mayWait || std::ranges::count(plan.segments, Ending::Fence, &ptx::Segment::ending) != 0 ||
         std::ranges::any_of(plan.sites, [](const ptx::Site& site) { return site.releases || site.acquires; });
}

/// Ways from one segment, or other numbered place, to another.
class Ways {
 public:
  explicit Ways(size_t places) : onward_(places) {}

  void add(uint32_t from, uint32_t to) {
    if (from != ptx::kNone && to != ptx::kNone) onward_[from].push_back(to);
  }

  std::vector<bool> reachedFrom(std::vector<uint32_t> pending) const {
    std::vector<bool> reached(onward_.size());
    while (!pending.empty()) {
      const uint32_t place = pending.back();
      pending.pop_back();
      if (place == ptx::kNone || reached[place]) continue;
      reached[place] = true;
      pending.insert(pending.end(), onward_[place].begin(), onward_[place].end());
    }
    return reached;
  }

 private:
  std::vector<std::vector<uint32_t>> onward_;
};

std::vector<bool> segmentsThatLeadToTheTurn(const ptx::KernelPlan& plan) {
  Ways backward(plan.segments.size());
  std::vector<uint32_t> needing;
  for (const ptx::Segment& segment : plan.segments) {
    backward.add(segment.next, segment.index);
    for (const uint32_t target : segment.targets) backward.add(target, segment.index);
    if (segment.ending == Ending::SystemCall || orderedGlobalSiteOf(plan, segment) != nullptr)
      needing.push_back(segment.index);
  }
  return backward.reachedFrom(std::move(needing));
}

/// The segments that any thread of a block may run in order after one of its threads has come to `starts`.
std::vector<bool> segmentsFrom(const ptx::KernelPlan& plan, std::vector<uint32_t> starts) {
  // A return may lead behind any call, and threads may meet at different copies of a barrier.
  const auto anyReturn = static_cast<uint32_t>(plan.segments.size()), anyMeeting = anyReturn + 1;
  Ways forward(anyMeeting + 1);
  for (const ptx::Segment& segment : plan.segments) {
    forward.add(segment.index, segment.next);
    for (const uint32_t target : segment.targets) forward.add(segment.index, target);
    if (segment.ending == Ending::Return) forward.add(segment.index, anyReturn);
    if (segment.ending == Ending::Call || segment.ending == Ending::IndirectCall) forward.add(anyReturn, segment.next);
    if (segment.ending == Ending::Barrier || segment.ending == Ending::Collective) {
      forward.add(segment.index, anyMeeting);
      forward.add(anyMeeting, segment.next);
    }
  }
  return forward.reachedFrom(std::move(starts));
}

}  // namespace

TurnPlan::TurnPlan(const ptx::KernelPlan& plan) : takesTurns_(dependsOnBlockOrder(plan)), isBlind_(plan.sites.size()) {
  if (!takesTurns_) return;
  needsTurnFrom_ = segmentsThatLeadToTheTurn(plan);
  if (mayUseFlags(plan)) return;

  std::vector<uint32_t> afterAtomics;
  for (const ptx::Segment& segment : plan.segments) {
    const ptx::Site* const site = orderedGlobalSiteOf(plan, segment);
    if (site == nullptr || !isBlindUpdate(*site)) continue;
    isBlind_[site->index] = true;
    afterAtomics.push_back(segment.next);
  }
  const std::vector<bool> isLater = segmentsFrom(plan, std::move(afterAtomics));
  for (const ptx::Segment& segment : plan.segments) {
    if (!isLater[segment.index]) continue;
    for (const ptx::Site& site : plan.sitesOf(segment)) {
      // A load through the read-only cache sees none of its kernel's writes on a card either.
      if (mayBeGlobal(site) && !site.instruction->has("nc") && std::ranges::count(laterArrays_, site.origin) == 0)
        laterArrays_.push_back(site.origin);
    }
  }
}

Deferrals::Deferrals(const TurnPlan& plan, const Launch& launch) : plan_(plan) {
  for (const ptx::Origin& origin : plan.laterArrays_) {
    const std::optional<const Allocation*> target = allocationOf(origin, launch);
    seesAnything_ |= !target;
    if (target && *target != nullptr) seenLater_.push_back(*target);
  }
}

bool Deferrals::allow(const ptx::Site& site, const Allocation* target) const {
  // A block of the heap may be freed before the log is applied.
  if (!plan_.isBlind_[site.index] || seesAnything_ || target == nullptr || target->kind == MemoryKind::Heap)
    return false;
  return std::ranges::count(seenLater_, target) == 0;
}

}  // namespace warpscope
