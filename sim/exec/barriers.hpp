#pragma once

#include <array>
#include <memory>
#include <vector>

#include "sim/exec/warp.hpp"

namespace warpscope {

class Cluster;

inline bool isClusterBarrier(const ptx::Instruction& instruction) {
  return instruction.opcode == ptx::Opcode::ClusterArrive || instruction.opcode == ptx::Opcode::ClusterWait;
}

/// A block's barriers. As on the card, they count whole warps, and a warp that has exited counts as arrived.
class Barriers {
 public:
  Barriers(std::span<const std::unique_ptr<Warp>> warps, Worker& worker);

  void start();
  bool holds(const Warp& warp) const { return (waiting_ >> warp.id().index & 1) != 0; }

  // For the barrier of the block's cluster.
  void join(Cluster& cluster) { cluster_ = &cluster; }
  void hold(const Warp& warp) { waiting_ |= uint64_t{1} << warp.id().index; }
  void letGo(Warp& warp) {
    waiting_ &= ~(uint64_t{1} << warp.id().index);
    warp.leaveBarrier();
  }

  // For a `Formation`, which keeps count by itself.
  bool areIdle() const { return waiting_ == 0 && barriers_.front().arrivedWarps == 0 && liveWarps_ == warps_.size(); }
  /// Tells the listeners that all warps pass this plain barrier.
  void announceAllAt(const ptx::Instruction& barrier) {
    if (keepsArrivals_) announceArrivalOfAll(barrier);
  }

  // Each tells whether any warp may go on now.
  /// All live lanes of `warp` are at a barrier.
  bool arrive(Warp& warp) {
    const std::span<const Path> paths = warp.pathsAtBarrier();
    const ptx::Segment& segment = segments_[paths.front().segment];
    Barrier& barrier = barriers_.front();
    if (paths.size() > 1 || !segment.endsAtPlainBarrier || barrier.expectedWarps != 0)
      return isAtProduct(warp) ? arriveAtProduct(warp) : arriveAtAny(warp);

    // The fast path, for a warp that comes to `__syncthreads` as one.
    if (barrier.arrivedWarps++ == 0) barrier.reduces = false;
    if (keepsArrivals_) barrier.arrivals.push_back({warp.id().index, warp.live(), &segment.last()});
    waiting_ |= barrier.waiting |= uint64_t{1} << warp.id().index;
    if (!isComplete(barrier)) return false;
    release(barrier);
    return true;
  }
  bool exit(const Warp& warp) {
    --liveWarps_;
    const bool releasedGroup = atProducts_ != 0 && releaseWarpgroupOf(warp);
    return ((waiting_ != 0 || cluster_ != nullptr) && releaseAfterExit(warp)) || releasedGroup;
  }

 private:
  /// The card has 16. Cooperative groups here take one for each tile of several warps.
  static constexpr uint32_t kBarriers = 32;

  struct Barrier {
    uint32_t arrivedWarps = 0;
    uint32_t expectedWarps = 0;  ///< 0 for the whole block.
    uint64_t waiting = 0;
    bool reduces = false;
    std::vector<Arrival> arrivals;
  };

  // tensors/warpgroups.cpp
  bool isAtProduct(const Warp& warp) const;
  bool arriveAtProduct(const Warp& warp);
  /// Executes `wgmma` if all that are left of the warp's warpgroup have come to it.
  bool releaseWarpgroupOf(const Warp& warp);

  bool arriveAtAny(Warp& warp);
  void requireOneKind(const Warp& warp, const ptx::Instruction& first) const;
  bool releaseAfterExit(const Warp& warp);
  bool isComplete(const Barrier& barrier) const {
    // Warps that have exited count as arrived, but those that the block never had do not.
    if (barrier.expectedWarps > warps_.size() && barrier.arrivedWarps < barrier.expectedWarps) return false;
    return static_cast<uint32_t>(std::popcount(barrier.waiting)) == liveWarps_ ||
           barrier.arrivedWarps == barrier.expectedWarps;
  }
  void release(Barrier& barrier);
  void announceArrivalOfAll(const ptx::Instruction& barrier);
  void announce(std::span<const Arrival> arrivals, bool wholeBlock) const;
  void reduce(const Barrier& barrier) const;

  std::span<const std::unique_ptr<Warp>> warps_;
  Worker* worker_;
  Cluster* cluster_ = nullptr;
  const ptx::Segment* segments_;
  bool keepsArrivals_;  ///< For listeners. A barrier that reduces keeps them anyway.
  std::array<Barrier, kBarriers> barriers_;
  std::vector<Arrival> everyone_;
  uint32_t liveWarps_ = 0;
  uint32_t inUse_ = 0;  ///< A bit for each barrier that the block may have come to.
  uint64_t waiting_ = 0;
  uint64_t atProducts_ = 0;  ///< Those of the waiting warps that are at a `wgmma`.
};

}  // namespace warpscope
