#include "report/advisers/what_if.hpp"

#include <algorithm>
#include <cmath>

namespace warpscope::advisers {
namespace {

constexpr TimeLimit kComputingLimits[] = {
    TimeLimit::Issue, TimeLimit::Fp32, TimeLimit::Fp64, TimeLimit::Integer, TimeLimit::SpecialFunctions,
    TimeLimit::Tensor};

}  // namespace

WhatIf::WhatIf(const KernelReport& kernel) : before_(kernel.time.value_or(TimeEstimate())), after_(before_) {
  const Occupancy& occupancy = kernel.occupancy;
  if (occupancy.waves() > 1)
    drainShare_ =
        std::ceil(occupancy.waves()) / std::ceil(static_cast<double>(occupancy.gridBlocks) / occupancy.smCount);
}

WhatIf& WhatIf::scale(TimeLimit limit, double factor) {
  after_[limit] *= std::max(0.0, factor);
  return *this;
}

WhatIf& WhatIf::add(TimeLimit limit, double seconds) {
  after_[limit] = std::max(0.0, after_[limit] + seconds);
  return *this;
}

WhatIf& WhatIf::spare(Costs costs, double share) {
  for (const TimeLimitInfo& info : kTimeLimits) {
    // What the other limits add to the latency goes with them.
    if (info.limit != TimeLimit::Latency)
      add(info.limit, -share * (before_.*costs).at(static_cast<size_t>(info.limit)));
  }
  return *this;
}

WhatIf& WhatIf::scaleComputing(double factor) {
  for (const TimeLimit limit : kComputingLimits) scale(limit, factor);
  return *this;
}

WhatIf& WhatIf::addWavefronts(double count) {
  return add(TimeLimit::SharedAndL1,
             before_[TimeLimit::SharedAndL1] * count / std::max<double>(1, before_.l1Wavefronts));
}

WhatIf& WhatIf::scaleChains(double factor) {
  chains_ *= std::max(0.0, factor);
  return *this;
}

WhatIf& WhatIf::scaleLoadWaits(double factor) {
  loadWaits_ *= std::max(0.0, factor);
  return *this;
}

WhatIf& WhatIf::scaleWaves(double factor) {
  waves_ *= factor;
  return *this;
}

double WhatIf::drainOf(const TimeEstimate& time) const {
  double computing = 0;
  for (const TimeLimit limit : kComputingLimits) computing = std::max(computing, time[limit]);
  return drainShare_ * (computing + time[TimeLimit::SharedAndL1]);
}

double WhatIf::secondsSaved() const {
  const double latency = before_[TimeLimit::Latency], loadWaits = std::min(before_.memoryLatency, latency);
  const double chains = std::max(0.0, latency - loadWaits - drainOf(before_));
  TimeEstimate fixed = after_;
  const double change = (chains_ - 1) * chains + (loadWaits_ - 1) * loadWaits + drainOf(after_) - drainOf(before_);
  fixed[TimeLimit::Latency] = waves_ * std::max(0.0, fixed[TimeLimit::Latency] + change);
  return std::max(0.0, before_.total() - fixed.total());
}

}  // namespace warpscope::advisers
