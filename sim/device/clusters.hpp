#pragma once

#include "sim/device/profile.hpp"

namespace warpscope {

/// The most blocks in a cluster: on any card that has clusters, and on this one if the kernel opts in.
inline constexpr uint32_t kPortableClusterBlocks = 8, kMostClusterBlocks = 16;

/// How many clusters of `blocks` blocks the device holds at once, if an SM holds `blocksPerSm` of them by themselves.
uint32_t residentClusters(const DeviceProfile& device, uint32_t blocksPerSm, uint32_t blocks);

}  // namespace warpscope
