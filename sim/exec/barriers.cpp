#include "sim/exec/barriers.hpp"

#include <algorithm>

#include "sim/exec/cluster.hpp"
#include "sim/exec/worker.hpp"

namespace warpscope {

Barriers::Barriers(std::span<const std::unique_ptr<Warp>> warps, Worker& worker)
    : warps_(warps),
      worker_(&worker),
      segments_(worker.launch().plan.segments.data()),
      keepsArrivals_(!worker.listeners().synchronization.empty()),
      everyone_(warps.size()) {}

void Barriers::start() {
  liveWarps_ = warps_.size();
  for (const unsigned number : LanesOf(std::exchange(inUse_, 1))) {
    barriers_[number].arrivedWarps = 0;
    barriers_[number].arrivals.clear();
  }
}

bool Barriers::arriveAtAny(Warp& warp) {
  const std::span<const Path> paths = warp.pathsAtBarrier();
  // The warp's first lane speaks for it.
  const unsigned first = firstLane(warp.live());
  const Path& speaker =
      paths.size() == 1 ? paths.front()
                        : *std::ranges::find_if(paths, [&](const Path& path) { return hasLane(path.lanes, first); });
  if (cluster_ != nullptr) {
    const ptx::Instruction& instruction = segments_[speaker.segment].last();
    requireOneKind(warp, instruction);
    if (isClusterBarrier(instruction)) return cluster_->arrive(warp, instruction);
  }
  const bool isPlain = segments_[speaker.segment].endsAtPlainBarrier;
  const uint32_t number = isPlain ? 0 : warp.operands().word(0)[first] % kBarriers;
  Barrier& barrier = barriers_[number];
  inUse_ |= 1U << number;
  barrier.expectedWarps = isPlain ? 0 : (warp.operands().word(1)[first] + kWarpSize - 1) / kWarpSize;
  if (barrier.arrivedWarps++ == 0) barrier.reduces = !isPlain && segments_[speaker.segment].last().hasDestination();
  for (const Path& path : paths) {
    Arrival& arrival = barrier.arrivals.emplace_back();
    arrival.warp = warp.id().index;
    arrival.lanes = path.lanes;
    arrival.instruction = &segments_[path.segment].last();
  }

  const bool waits = barrier.expectedWarps == 0 || !barrier.arrivals.back().instruction->has("arrive");
  if (waits) {
    barrier.waiting |= uint64_t{1} << warp.id().index;
    waiting_ |= barrier.waiting;
  } else {
    warp.leaveBarrier();
  }
  if (!isComplete(barrier)) return !waits;
  release(barrier);
  return true;
}

/// Reports lanes that are at their cluster's barrier while others of the warp are at the block's, or at its other half.
void Barriers::requireOneKind(const Warp& warp, const ptx::Instruction& first) const {
  const WarpId& id = warp.id();
  for (const Path& path : warp.pathsAtBarrier()) {
    const ptx::Instruction& other = segments_[path.segment].last();
    if (other.opcode == first.opcode) continue;
    worker_->findings.add({FindingKind::BarrierDivergence, &first, &other}, id.block.index, 1, [&] {
      const Launch& launch = worker_->launch();
      Finding finding = launch.findingAt(FindingKind::BarrierDivergence, Severity::Error, first, "some lanes wait here",
                                         id.block.index, id.thread(firstLane(warp.live())));
      launch.blame(finding, other, "others wait here");
      finding.message = "only some lanes of a warp reach their cluster's barrier";
      finding.fix = "Let every thread of the cluster reach its barrier: move it out of the branch.";
      return finding;
    });
  }
}

bool Barriers::releaseAfterExit(const Warp& warp) {
  bool released = cluster_ != nullptr && cluster_->exit(warp);
  for (Barrier& barrier : barriers_) {
    if (barrier.waiting == 0 || !isComplete(barrier)) continue;
    release(barrier);
    released = true;
  }
  return released;
}

void Barriers::announceArrivalOfAll(const ptx::Instruction& barrier) {
  for (uint32_t warp = 0; warp < everyone_.size(); ++warp) everyone_[warp] = {warp, warps_[warp]->live(), &barrier};
  announce(everyone_, true);
}

void Barriers::announce(std::span<const Arrival> arrivals, bool wholeBlock) const {
  const BarrierRelease release{warps_.front()->id().block, arrivals, wholeBlock};
  worker_->segmentLog().flush(release.block);
  for (Listener* listener : worker_->listeners().synchronization) listener->barrierReleased(release);
}

void Barriers::release(Barrier& barrier) {
  if (barrier.reduces) reduce(barrier);
  if (keepsArrivals_) {
    const auto place = [](const Arrival& arrival) { return arrival.warp * kWarpSize + firstLane(arrival.lanes); };
    if (!std::ranges::is_sorted(barrier.arrivals, {}, place)) std::ranges::sort(barrier.arrivals, {}, place);
    announce(barrier.arrivals, barrier.expectedWarps == 0);
  }
  waiting_ &= ~barrier.waiting;
  for (; barrier.waiting != 0; barrier.waiting &= barrier.waiting - 1)
    warps_[std::countr_zero(barrier.waiting)]->leaveBarrier();
  barrier.arrivedWarps = 0;
  barrier.arrivals.clear();
}

/// `__syncthreads_count`, `__syncthreads_and` and `__syncthreads_or`.
void Barriers::reduce(const Barrier& barrier) const {
  const auto forEachVoter = [&](auto visit) {
    for (const Arrival& arrival : barrier.arrivals) {
      if (!arrival.instruction->hasDestination()) continue;
      for (const unsigned lane : LanesOf(arrival.lanes)) visit(warps_[arrival.warp]->operands(), lane);
    }
  };
  uint32_t votes = 0, ayes = 0;
  forEachVoter([&](jit::Operands& operands, unsigned lane) {
    ++votes;
    ayes += operands.word(2)[lane];
  });
  const ptx::Instruction& instruction = *barrier.arrivals.front().instruction;
  const bool carried = instruction.has("and") ? ayes == votes : ayes != 0;
  const uint32_t result = instruction.has("popc") ? ayes : carried ? 1 : 0;
  forEachVoter([&](jit::Operands& operands, unsigned lane) { operands.word(0)[lane] = result; });
}

}  // namespace warpscope
