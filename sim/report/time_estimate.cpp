#include "sim/report/time_estimate.hpp"

#include <algorithm>
#include <cmath>

namespace warpscope {
namespace {

/// Separate units work at the same time, but not perfectly: two that each need a time t take 2^(1/3) t together.
constexpr double kOverlap = 3;

}  // namespace

double TimeEstimate::total() const {
  using enum TimeLimit;
  const TimeEstimate& time = *this;
  // Stages of one pipeline: only the slowest counts.
  const double computing =
      std::max({time[Issue], time[Fp32], time[Fp64], time[Integer], time[SpecialFunctions], time[Tensor]});
  const double memory = std::max({time[L2], time[Dram], time[Atomics]});
  double sum = 0;
  for (const double part : {time[BlockStarts], time[Latency], computing, time[SharedAndL1], memory}) {
    sum += std::pow(part, kOverlap);
  }
  return time[Launch] + std::pow(sum, 1 / kOverlap);
}

TimeLimit TimeEstimate::bottleneck() const {
  // Issue is never less than a full-rate pipe's time. A pipe that takes nearly all the slots is the better answer.
  constexpr double kMostSlots = 0.75;
  const auto longest = static_cast<TimeLimit>(std::ranges::max_element(seconds) - seconds.begin());
  for (const TimeLimit pipe : {TimeLimit::Fp32, TimeLimit::Fp64}) {
    if (longest == TimeLimit::Issue && (*this)[pipe] >= kMostSlots * (*this)[longest]) return pipe;
  }
  return longest;
}

TimeEstimate& TimeEstimate::operator+=(const TimeEstimate& other) {
  for (size_t i = 0; i < seconds.size(); ++i) {
    seconds[i] += other.seconds[i];
    savedByCoalescing[i] += other.savedByCoalescing[i];
    costOfSpills[i] += other.costOfSpills[i];
    costOfLocalArrays[i] += other.costOfLocalArrays[i];
  }
  memoryLatency += other.memoryLatency;
  repeatedSeconds += other.repeatedSeconds;
  l1Wavefronts += other.l1Wavefronts;
  l2Bytes += other.l2Bytes;
  dramBytes += other.dramBytes;
  coldDramBytes += other.coldDramBytes;
  spillRequests += other.spillRequests;
  using U = Utilization;
  for (const auto sum : {&U::l1Sectors, &U::l1Hits, &U::dramReadBytes, &U::dramWriteBytes})
    utilization.*sum += other.utilization.*sum;
  for (const auto sum : {&U::warpSlotSeconds, &U::computeSeconds, &U::memorySeconds})
    utilization.*sum += other.utilization.*sum;
  return *this;
}

}  // namespace warpscope
