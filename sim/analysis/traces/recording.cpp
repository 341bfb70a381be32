#include "sim/analysis/traces/recording.hpp"

#include <algorithm>
#include <utility>

#include "sim/analysis/counters/describe_access.hpp"
#include "sim/exec/reconvergence.hpp"

namespace warpscope {
namespace {

/// Adds the frames of the join `parent`, and of those within it: the tree of joins, read as a stack.
void addFrames(const Reconvergence& paths, uint32_t parent, std::vector<StackFrame>& frames) {
  const size_t own = frames.size() - 1;
  for (const Path& path : paths.ready()) {
    if (path.join != parent) continue;
    if (paths.isAtJoin(path)) {
      frames[own].arrived |= path.lanes;
    } else {
      frames.push_back({StackFrame::Kind::Path, path.segment, path.lanes});
    }
  }
  for (uint32_t index = 0; index < paths.joins().size() && frames.size() < WarpRecording::kDeepestStack; ++index) {
    const Reconvergence::Join& join = paths.joins()[index];
    if (join.expected == 0 || join.parent != parent) continue;
    frames.push_back(
        {join.endsCall ? StackFrame::Kind::Call : StackFrame::Kind::Join, join.segment, join.expected, join.arrived});
    addFrames(paths, index, frames);
  }
}

void addTracedAccess(WarpTrace& trace, uint32_t step, uint32_t instruction, const AccessSample& sample) {
  const TracedSite site{instruction,       sample.space,        sample.operation, sample.array,
                        sample.extents,    sample.elementBytes, sample.bytes,     sample.arrayPhase,
                        sample.laneArrays, sample.movesMatrix,  sample.rules};
  const auto index = static_cast<uint32_t>(std::ranges::find(trace.sites, site) - trace.sites.begin());
  if (index == trace.sites.size()) trace.sites.push_back(site);
  TracedAccess access{step, index, sample.lanes, sample.cost, sample.ideal, sample.offsets[firstLane(sample.lanes)]};
  for (const unsigned lane : LanesOf(sample.lanes)) access.offsets.push_back(sample.offsets[lane] - access.base);
  trace.accesses.push_back(std::move(access));
}

}  // namespace

KeptRequest::KeptRequest(const Access& access, const LaneAddresses& request, Cost itsCost)
    : site(&access.site), space(access.space), lanes(request.lanes), bytes(request.bytes), cost(itsCost) {
  forEachLane(lanes, [&](unsigned lane) { addresses[lane] = request.address(lane); });
}

AccessSample KeptRequest::describe(const Launch& launch) const {
  AccessSample sample = describeAccess(launch, *site, space, {lanes, bytes, addresses.data()});
  sample.cost = cost.actual;
  sample.ideal = cost.ideal;
  return sample;
}

WarpRecording::WarpRecording(const WarpId& warp, const CodeMap& map)
    : map_(map),
      block_(warp.block.index),
      warp_(warp.index),
      lanes_(warp.lanes),
      live_(warp.lanes),
      stacks_(1),
      lastLanes_(map.segments.size()),
      worstWaste_(map.sites.size(), -1) {}

void WarpRecording::executed(const Execution& execution) {
  const CodeMap::Place& place = map_.segments[execution.segment.index];
  if (place.count > 0) {
    if (!currentIsKept_) skipped_ += current_.count;
    instructions_ += place.count;
    laneInstructions_ += uint64_t{place.count} * laneCount(execution.lanes);
    current_ = {.first = place.first, .count = place.count, .lanes = execution.lanes, .live = live_};
    currentIsKept_ = false;
    const LaneMask before = std::exchange(lastLanes_[execution.segment.index], execution.lanes);
    isInNewCode_ = before == 0;
    keepStep(execution.warp, before == 0 ? kMostStepsOfNewCode : before != execution.lanes ? kMostSteps : kWholeSteps);
  }
  if (execution.segment.ending == ptx::Segment::Ending::Exit) live_ &= ~execution.lanes;
}

void WarpRecording::diverged(const Execution& execution, LaneMask taken) {
  if (!execution.segment.last().synthetic && keepStep(execution.warp, kMostSteps)) steps_.back().taken = taken;
}

void WarpRecording::accessed(const Access& access, const LaneAddresses& request, Cost cost) {
  int& worst = worstWaste_[access.site.index];
  const bool isNews = std::cmp_greater(cost.waste(), worst);
  if (isNews) worst = static_cast<int>(cost.waste());
  if (accesses_.size() < (isNews ? kMostAccesses : kWholeAccesses) &&
      keepStep(access.warp, isNews ? kMostStepsOfNewCode : 0)) {
    accesses_.emplace_back(steps_.size() - 1, KeptRequest(access, request, cost));
  } else {
    ++accessesOmitted_;
  }
}

void WarpRecording::faulted(LaneMask lanes, uint32_t instruction) {
  live_ &= ~lanes;
  if (!currentIsKept_ || lanes != current_.lanes || instruction - current_.first >= current_.count) return;
  const uint32_t unreached = current_.first + current_.count - 1 - instruction;
  instructions_ -= unreached;
  laneInstructions_ -= uint64_t{unreached} * laneCount(lanes);
  steps_.back().count = current_.count -= unreached;
}

bool WarpRecording::forceStep(const WarpId& warp) {
  if (forcedSteps_ == kMostForcedSteps) return false;
  ++forcedSteps_;
  return keepStep(warp, SIZE_MAX);
}

bool WarpRecording::keepStep(const WarpId& warp, size_t limit) {
  if (currentIsKept_ || current_.count == 0 || steps_.size() >= limit) return currentIsKept_;
  current_.skipped = std::exchange(skipped_, 0);
  current_.stack = keepStack(*warp.paths);
  steps_.push_back(current_);
  return currentIsKept_ = true;
}

uint32_t WarpRecording::keepStack(const Reconvergence& paths) {
  scratch_.clear();
  addFrames(paths, ptx::kNone, scratch_);
  if (scratch_.empty()) return 0;
  if (scratch_ != stacks_.back()) stacks_.push_back(scratch_);
  return stacks_.size() - 1;
}

WarpTrace WarpRecording::toTrace(const Launch& launch) const {
  WarpTrace trace{.grid = launch.grid,
                  .blockShape = launch.block,
                  .block = block_,
                  .warp = warp_,
                  .lanes = lanes_,
                  .instructions = instructions_,
                  .steps = steps_,
                  .accessesOmitted = accessesOmitted_,
                  .laneInstructions = laneInstructions_,
                  .cutShort = live_ != 0};
  std::vector<uint32_t> distinct;
  for (std::vector<StackFrame> stack : stacks_) {
    for (StackFrame& frame : stack) frame.instruction = map_.segments[frame.instruction].first;
    distinct.push_back(std::ranges::find(trace.stacks, stack) - trace.stacks.begin());
    if (distinct.back() == trace.stacks.size()) trace.stacks.push_back(std::move(stack));
  }
  for (TraceStep& step : trace.steps) step.stack = distinct[step.stack];
  for (const auto& [step, request] : accesses_) {
    addTracedAccess(trace, step, map_.sites[request.site->index].first, request.describe(launch));
  }
  return trace;
}

}  // namespace warpscope
