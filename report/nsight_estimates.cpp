#include "report/nsight_estimates.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/base/text.hpp"

namespace warpscope {

std::string NsightEstimate::text() const {
  return isPercent ? fmt::format("{:.0f}%", value) : byteSize(static_cast<uint64_t>(value));
}

std::vector<NsightEstimate> nsightEstimatesOf(const TimeEstimate& time) {
  const Utilization& used = time.utilization;
  if (used == Utilization()) return {};
  const auto percentOf = [](double part, double whole) { return std::clamp(100 * part / whole, 0.0, 100.0); };
  std::vector<NsightEstimate> all;
  if (used.l1Sectors != 0) all.push_back({kL1HitRate, "L1 hit rate", percentOf(used.l1Hits, used.l1Sectors)});
  if (time.l2Bytes != 0) all.push_back({kL2HitRate, "L2 hit rate", 100 - percentOf(used.dramReadBytes, time.l2Bytes)});
  all.push_back({kDramBytes, "DRAM traffic", static_cast<double>(used.dramReadBytes + used.dramWriteBytes), false});
  if (const double seconds = time.total(); seconds > 0) {
    all.push_back({kAchievedOccupancy, "achieved occupancy", percentOf(used.warpSlotSeconds, seconds)});
    all.push_back({kComputeThroughput, "compute throughput", percentOf(used.computeSeconds, seconds)});
    all.push_back({kMemoryThroughput, "memory throughput", percentOf(used.memorySeconds, seconds)});
  }
  return all;
}

}  // namespace warpscope
