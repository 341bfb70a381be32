#include "sim/exec/barriers.hpp"

#include <algorithm>

#include "sim/exec/worker.hpp"

namespace warpscope {

void Barriers::start() {
  liveWarps_ = warps_.size();
  for (Barrier& barrier : barriers_) {
    barrier.arrivedWarps = 0;
    barrier.arrivals.clear();
  }
}

bool Barriers::arrive(Warp& warp) {
  const jit::Operands& request = *warp.thread(firstLane(warp.live())).request;
  Barrier& barrier = barriers_[request.values[0] % kBarriers];
  barrier.expectedWarps = (request.values[1] + kWarpSize - 1) / kWarpSize;
  ++barrier.arrivedWarps;
  for (const Path& path : warp.pathsAtBarrier()) {
    barrier.arrivals.emplace_back() = {warp.id().index, path.lanes,
                                       &worker_->launch().plan.segments[path.segment].last()};
  }

  const bool waits = barrier.expectedWarps == 0 || !barrier.arrivals.back().instruction->has("arrive");
  if (waits) {
    barrier.waiting |= uint64_t{1} << warp.id().index;
    waiting_ |= barrier.waiting;
  } else {
    warp.leaveBarrier();
  }
  return tryRelease(barrier) || !waits;
}

bool Barriers::exit() {
  --liveWarps_;
  if (waiting_ == 0) return false;
  bool released = false;
  for (Barrier& barrier : barriers_) released |= barrier.waiting != 0 && tryRelease(barrier);
  return released;
}

bool Barriers::tryRelease(Barrier& barrier) {
  const bool allWait = static_cast<uint32_t>(std::popcount(barrier.waiting)) == liveWarps_;
  if (!allWait && barrier.arrivedWarps != barrier.expectedWarps) return false;

  if (barrier.arrivals.front().instruction->hasDestination()) reduce(barrier);
  if (const auto& listeners = worker_->listeners().synchronization; !listeners.empty()) {
    std::ranges::sort(barrier.arrivals, {},
                      [](const Arrival& arrival) { return std::pair(arrival.warp, firstLane(arrival.lanes)); });
    const BarrierRelease release{warps_.front().id().block, barrier.arrivals, barrier.expectedWarps == 0};
    for (Listener* listener : listeners) listener->barrierReleased(release);
  }
  waiting_ &= ~barrier.waiting;
  for (; barrier.waiting != 0; barrier.waiting &= barrier.waiting - 1)
    warps_[std::countr_zero(barrier.waiting)].leaveBarrier();
  barrier.arrivedWarps = 0;
  barrier.arrivals.clear();
  return true;
}

/// `__syncthreads_count`, `__syncthreads_and` and `__syncthreads_or`.
void Barriers::reduce(const Barrier& barrier) const {
  const auto forEachRequest = [&](auto visit) {
    for (const Arrival& arrival : barrier.arrivals) {
      if (!arrival.instruction->hasDestination()) continue;
      for (const unsigned lane : LanesOf(arrival.lanes)) visit(*warps_[arrival.warp].thread(lane).request);
    }
  };
  uint32_t votes = 0, ayes = 0;
  forEachRequest([&](const jit::Operands& request) {
    ++votes;
    ayes += request.values[2];
  });
  const ptx::Instruction& instruction = *barrier.arrivals.front().instruction;
  const bool carried = instruction.has("and") ? ayes == votes : ayes != 0;
  const uint32_t result = instruction.has("popc") ? ayes : carried ? 1 : 0;
  forEachRequest([&](jit::Operands& request) { request.values[0] = result; });
}

}  // namespace warpscope
