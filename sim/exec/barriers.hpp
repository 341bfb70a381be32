#pragma once

#include <array>
#include <memory>
#include <vector>

#include "sim/exec/warp.hpp"

namespace warpscope {

/// A block's barriers. As on the card, they count whole warps, and a warp that has exited counts as arrived.
class Barriers {
 public:
  Barriers(std::span<const std::unique_ptr<Warp>> warps, Worker& worker) : warps_(warps), worker_(&worker) {}

  void start();
  bool holds(const Warp& warp) const { return (waiting_ >> warp.id().index & 1) != 0; }

  // Each tells whether any warp may go on now.
  /// All live lanes of `warp` are at a barrier.
  bool arrive(Warp& warp);
  bool exit();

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

  bool tryRelease(Barrier& barrier);
  void reduce(const Barrier& barrier) const;

  std::span<const std::unique_ptr<Warp>> warps_;
  Worker* worker_;
  std::array<Barrier, kBarriers> barriers_;
  uint32_t liveWarps_ = 0;
  uint32_t inUse_ = 0;  ///< A bit for each barrier that the block has come to.
  uint64_t waiting_ = 0;
};

}  // namespace warpscope
