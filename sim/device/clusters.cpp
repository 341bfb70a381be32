// A cluster lies within one group of SMs (a GPC), which needs as many SMs as the cluster has blocks.

#include "sim/device/clusters.hpp"

#include <algorithm>
#include <vector>

namespace warpscope {
namespace {

/// Those for 132 SMs give every answer that an H100 gave. Chips differ in which of their SMs are switched off.
std::vector<uint32_t> groupsOfSms(uint32_t sms) {
  if (sms == 132) return {18, 18, 16, 16, 16, 16, 16, 8, 2, 2, 2, 2};
  std::vector<uint32_t> groups(sms / kMostClusterBlocks, kMostClusterBlocks);
  groups.push_back(sms % kMostClusterBlocks);
  return groups;
}

}  // namespace

uint32_t residentClusters(const DeviceProfile& device, uint32_t blocksPerSm, uint32_t blocks) {
  constexpr uint32_t kMostBlocksPerSmInClusters = 8;
  uint32_t clusters = 0;
  for (const uint32_t sms : groupsOfSms(device.smCount)) {
    if (sms >= blocks) clusters += sms * std::min(blocksPerSm, kMostBlocksPerSmInClusters) / blocks;
  }
  return clusters;
}

}  // namespace warpscope
