#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/report/time_estimate.hpp"

namespace warpscope {

/// One of the figures that people look for in Nsight Compute. docs/accuracy.md gives the measured errors.
struct NsightEstimate {
  std::string_view metric, label;
  double value = 0;
  bool isPercent = true;  ///< Otherwise it is in bytes.

  /// "52%", "3.1 MiB"
  std::string text() const;
};

/// Leaves out the hit rate of a cache that was not used, and everything for a report that has no utilization.
std::vector<NsightEstimate> nsightEstimatesOf(const TimeEstimate& time);

inline constexpr std::string_view kL1HitRate = "l1tex__t_sector_hit_rate.pct",
                                  kL2HitRate = "lts__t_sector_hit_rate.pct", kDramBytes = "dram__bytes.sum",
                                  kAchievedOccupancy = "sm__warps_active.avg.pct_of_peak_sustained_active",
                                  kComputeThroughput = "sm__throughput.avg.pct_of_peak_sustained_elapsed",
                                  kMemoryThroughput =
                                      "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed";

}  // namespace warpscope
