#include "sim/streams/recorder.hpp"

#include <algorithm>

#include "sim/exec/site_targets.hpp"
#include "sim/kernel_code.hpp"

namespace warpscope::streams {
namespace {

/// Any fence, or only one that orders accesses for the host too.
bool hasFence(const ptx::KernelPlan& plan, bool forHost) {
  return std::ranges::any_of(plan.segments, [&](const ptx::Segment& segment) {
    return segment.ending == ptx::Segment::Ending::Fence && (!forHost || segment.last().has("sys"));
  });
}

Manner mannerOf(const ptx::Site& site, const ptx::KernelPlan& plan) {
  if (!site.ordered)
    return site.role == ptx::Role::Load ? kReads : Manner{.writes = true, .signals = hasFence(plan, true)};
  if (site.role == ptx::Role::Load) return {.ordered = true, .acquires = true, .polls = site.mayWait};
  if (site.role == ptx::Role::Store) return {.writes = true, .ordered = true, .signals = true};
  // An atomic that only adds to a sum is no flag, so the host must wait before it reads that sum.
  return {
      .writes = true,
      .ordered = true,
      .acquires = site.mayWait || site.acquires || (site.usedElements != 0 && hasFence(plan, false)),
      .signals = site.operation == ptx::Site::Operation::Exch || site.instruction->has("sys") || hasFence(plan, true)};
}

}  // namespace

Recorder::Recorder(const Launch& launch, bool everywhere)
    : launch_(launch), everywhere_(everywhere), trails_(launch.plan.sites.size()), ranges_(trails_.size()) {}

Listener::Attention Recorder::accessed(const Access& access) {
  if (access.space != ptx::Space::Global && access.space != ptx::Space::Constant) return Attention::Never;
  auto& [pattern, ranges] = ranges_[access.site.index];
  if (access.shape.pattern <= AccessShape::kUnnumberedPattern || pattern != access.shape.pattern) {
    pattern = access.shape.pattern;
    ranges.clear();
    access.forEachRun([&ranges = ranges, &access](unsigned lane, unsigned count) {
      const uint64_t begin = access.address(lane) - access.origin, end = begin + uint64_t{count} * access.site.bytes;
      if (ranges.empty() || begin - ranges.back().first > ranges.back().second - ranges.back().first) {
        ranges.emplace_back(begin, end);
      } else if (end - ranges.back().first > ranges.back().second - ranges.back().first) {
        ranges.back().second = end;
      }
    });
  }
  for (const auto& [begin, end] : ranges) note(access.site, access.origin + begin, access.origin + end);
  return access.shape.inOneArray && trails_[access.site.index].bytes == nullptr ? Attention::Never : Attention::Always;
}

void Recorder::note(const ptx::Site& site, DeviceAddress begin, DeviceAddress end) {
  Trail& trail = trails_[site.index];
  if (begin - trail.base >= trail.size) trail = trailAt(site, begin);
  if (trail.bytes != nullptr) trail.bytes->add(begin, end);
}

Recorder::Trail Recorder::trailAt(const ptx::Site& site, DeviceAddress address) {
  Memory::Handle allocation = launch_.memory.find(address);
  if (!allocation) return {};
  Trail trail{allocation->base, allocation->size};
  const bool hostMayTouch = isHostVisible(*allocation);
  // Only the simulator's own scratch memory is a variable with no name.
  const bool isScratch = allocation->kind == MemoryKind::Variable && allocation->name.empty();
  if (isScratch || !(everywhere_ || hostMayTouch)) return trail;
  const SourceLocation* line = internLine(launch_.locationOf(*site.instruction));
  trail.bytes = &footprint_[{std::move(allocation), line, mannerOf(site, launch_.plan), hostMayTouch}];
  return trail;
}

std::vector<Use> Recorder::takeUses() {
  std::ranges::fill(trails_, Trail{});
  return footprint_.takeUses();
}

bool mayReachHost(const Launch& launch) {
  if (!launch.memory.hasHostVisible()) return false;
  return std::ranges::any_of(launch.plan.sites, [&](const ptx::Site& site) {
    if (!mayBeGlobal(site)) return false;
    const std::optional<const Allocation*> target = allocationOf(site.origin, launch);
    return !target || (*target != nullptr && isHostVisible(**target));
  });
}

bool mayWaitForOthers(const Kernel& kernel) {
  const ptx::KernelPlan& plan = kernel.code->plan;
  return plan.mayWait &&
         std::ranges::any_of(plan.sites, [](const ptx::Site& site) { return site.mayWait && mayBeGlobal(site); });
}

bool mayOrderBlocks(const ptx::KernelPlan& plan) {
  return std::ranges::any_of(plan.sites, [](const ptx::Site& site) { return site.ordered && mayBeGlobal(site); });
}

}  // namespace warpscope::streams
