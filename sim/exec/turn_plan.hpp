#pragma once

#include <vector>

#include "sim/exec/launch.hpp"

namespace warpscope {

/// What a kernel's code shows about its need of the turn. `Turns` says what that is.
class TurnPlan {
 public:
  explicit TurnPlan(const ptx::KernelPlan& plan);

  /// Whether the kernel's results and counters can depend on the order of its blocks, races aside.
  bool takesTurns() const { return takesTurns_; }
  /// Whether a path that starts `segment` may need the turn before it returns from that function.
  bool mayNeedTurnFrom(uint32_t segment) const { return needsTurnFrom_[segment]; }

 private:
  friend class Deferrals;

  bool takesTurns_;
  std::vector<bool> needsTurnFrom_;
  std::vector<bool> isBlind_;             ///< By site: an atomic whose effect its own thread cannot observe.
  std::vector<ptx::Origin> laterArrays_;  ///< Those of the plain accesses that may follow such an atomic in a block.
};

/// Which atomics of a launch a block may write into an `AtomicLog`, so that it need not wait for the turn. These are
/// the ones whose results are unused, on memory that no later plain access of the block can see.
class Deferrals {
 public:
  Deferrals(const TurnPlan& plan, const Launch& launch);

  bool allow(const ptx::Site& site, const Allocation* target) const;

 private:
  const TurnPlan& plan_;
  bool seesAnything_ = false;
  std::vector<const Allocation*> seenLater_;
};

}  // namespace warpscope
