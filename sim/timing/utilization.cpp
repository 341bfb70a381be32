// The constants were fitted to Nsight Compute's figures for outside programs, which docs/accuracy.md describes.

#include "sim/timing/utilization.hpp"

#include <algorithm>
#include <cmath>

#include "sim/timing/model.hpp"

namespace warpscope::timing {
namespace {

/// The share of an SM's warp slots that is filled, over the time in which it has any warp.
double achievedOccupancy(const Occupancy& occupancy, TimeEstimate time, const DeviceProfile& device) {
  constexpr double kEmptyCyclesBetweenBlocks = 250, kShareBeforeTail = 0.95, kLeastShare = 0.05;
  if (occupancy.blocksPerWave() == 0) return 0;
  const double waves = std::ceil(occupancy.waves()), sms = std::min<double>(occupancy.smCount, occupancy.gridBlocks);
  const double filled = occupancy.gridBlocks / (sms * waves) * occupancy.resources.warps() / occupancy.maxWarpsPerSm;

  time[TimeLimit::Launch] = 0;
  const double whole = time.total();
  // Slots stand empty while the SM is still to start their blocks.
  time[TimeLimit::BlockStarts] = 0;
  const double resident = time.total() - (waves > 1 ? waves * kEmptyCyclesBetweenBlocks / device.clockHz : 0);
  return filled * (occupancy.waves() > 0.5 ? kShareBeforeTail : 1) * std::max(kLeastShare, resident / whole);
}

}  // namespace

Utilization utilizationOf(const Workload& work, const TimeEstimate& time, const DeviceProfile& device) {
  // So much of L2 may hold what a launch has written, and go to DRAM only after it.
  constexpr double kDirtyShareOfL2 = 0.3;
  const Traffic& traffic = work.traffic;
  const auto whole = [](double count) { return static_cast<uint64_t>(std::llround(std::max(0.0, count))); };
  const double smSeconds = 1 / (device.smCount * device.clockHz);
  Utilization used{.l1Sectors = whole(traffic.l1Sectors),
                   .l1Hits = whole(traffic.l1Hits),
                   .dramReadBytes = whole(traffic.coldDramReadBytes),
                   .dramWriteBytes =
                       whole(traffic.coldDramBytes - traffic.coldDramReadBytes - kDirtyShareOfL2 * device.l2CacheBytes),
                   .warpSlotSeconds = achievedOccupancy(work.occupancy, time, device) * time.total(),
                   .computeSeconds = busiestPipeCycles(work.mix, device) * smSeconds};
  used.memorySeconds = std::max(time.dramBytes / device.memoryBytesPerSecond, time.l1Wavefronts * smSeconds);
  return used;
}

}  // namespace warpscope::timing
