#pragma once

#include "sim/report/report.hpp"

namespace warpscope::advisers {

/// A kernel's time estimate, to which an adviser does what its fix would do.
class WhatIf {
 public:
  explicit WhatIf(const KernelReport& kernel);

  WhatIf& scale(TimeLimit limit, double factor);
  WhatIf& add(TimeLimit limit, double seconds);
  using Costs = decltype(&TimeEstimate::costOfSpills);
  /// Takes away this share of what the time model has put down to one cause.
  WhatIf& spare(Costs costs, double share);
  /// The limits of instruction issue and of each pipe.
  WhatIf& scaleComputing(double factor);
  /// In the unit that shared memory and L1 have in common. A negative count takes some away.
  WhatIf& addWavefronts(double count);
  /// What a warp waits for its own instructions,
  WhatIf& scaleChains(double factor);
  /// and for global memory.
  WhatIf& scaleLoadWaits(double factor);
  /// How many rounds of blocks run one after another.
  WhatIf& scaleWaves(double factor);

  /// Never below zero, and zero without an estimate.
  double secondsSaved() const;

 private:
  /// The part of the latency in which a new block waits for the last one's warps to have their turns.
  double drainOf(const TimeEstimate& time) const;

  TimeEstimate before_, after_;
  double drainShare_ = 0, chains_ = 1, loadWaits_ = 1, waves_ = 1;
};

}  // namespace warpscope::advisers
