#include "sim/device/occupancy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "sim/base/text.hpp"

namespace warpscope {
namespace {

constexpr uint64_t kUnlimited = std::numeric_limits<uint32_t>::max();

constexpr uint64_t roundUp(uint64_t value, uint64_t unit) { return (value + unit - 1) / unit * unit; }

uint64_t registersOfWarp(const DeviceProfile& device, const BlockResources& block) {
  const uint64_t registers = uint64_t{block.registersPerThread} * kWarpSize;
  return device.registersAllocatedPerBlock ? registers : roundUp(registers, device.registerAllocationUnit);
}

/// What the hardware sets against a block's register limit: its warps are rounded up to fill the SM's partitions.
uint64_t registersOfBlock(const DeviceProfile& device, const BlockResources& block) {
  // The P100 has two partitions, but refuses what the rest of its family, which has four, could not run.
  const uint32_t partitions = device.computeCapability() == 60 ? 4 : device.warpAllocationUnit;
  return roundUp(roundUp(block.warps(), partitions) * registersOfWarp(device, block), device.registerAllocationUnit);
}

uint64_t blocksByWarps(const DeviceProfile& device, const BlockResources& block) {
  if (block.threads == 0 || block.threads > device.maxThreadsPerBlock) return 0;
  return device.maxWarpsPerSm / block.warps();
}

uint64_t blocksByRegisters(const DeviceProfile& device, const BlockResources& block) {
  if (block.registersPerThread == 0 || block.threads == 0) return kUnlimited;
  if (block.registersPerThread > device.maxRegistersPerThread) return 0;
  if (registersOfBlock(device, block) > device.maxRegistersPerBlock) return 0;
  if (device.registersAllocatedPerBlock) return device.registersPerSm / registersOfBlock(device, block);
  // Each partition of the SM has its own share of the register file, and a warp lives in one partition.
  const uint64_t warpsPerPartition = device.registersPerSm / device.warpAllocationUnit / registersOfWarp(device, block);
  return warpsPerPartition * device.warpAllocationUnit / block.warps();
}

uint64_t blocksBySharedMemory(const DeviceProfile& device, const BlockResources& block) {
  if (block.sharedBytes > device.maxSharedBytesPerBlockOptIn) return 0;
  const uint64_t bytes = uint64_t{block.sharedBytes} + device.reservedSharedBytesPerBlock;
  return bytes == 0 ? kUnlimited : device.sharedBytesPerSm / roundUp(bytes, device.sharedAllocationUnit);
}

/// An SM takes blocks until one of its four resources runs out.
Occupancy fillSm(const DeviceProfile& device, const BlockResources& block) {
  const std::pair<uint64_t, OccupancyLimiter> limits[] = {
      {blocksByWarps(device, block), OccupancyLimiter::Warps},
      {device.maxBlocksPerSm, OccupancyLimiter::Blocks},
      {blocksByRegisters(device, block), OccupancyLimiter::Registers},
      {blocksBySharedMemory(device, block), OccupancyLimiter::SharedMemory},
  };
  const auto [blocks, limiter] = *std::ranges::min_element(limits);
  return {.resources = block,
          .blocksPerSm = static_cast<uint32_t>(blocks),
          .maxWarpsPerSm = device.maxWarpsPerSm,
          .limiter = limiter,
          .smCount = device.smCount};
}

void findBetterBlockSize(const DeviceProfile& device, Occupancy& occupancy) {
  // More warps first; among equals a power of two, which most kernels assume, and then the nearest.
  const auto merit = [&](const Occupancy& other) {
    const uint32_t threads = other.resources.threads;
    return std::tuple(other.warpsPerSm(), std::has_single_bit(threads),
                      -std::abs(int64_t{threads} - occupancy.resources.threads));
  };
  const std::vector<Occupancy> choices = occupancyByBlockSize(device, occupancy.resources);
  const auto best = std::ranges::max_element(choices, {}, merit);
  if (best == choices.end()) return;
  if (best->warpsPerSm() * kWarpSize <= occupancy.blocksPerSm * occupancy.resources.threads) return;
  occupancy.betterBlockSize = best->resources.threads;
  occupancy.betterWarpsPerSm = best->warpsPerSm();
}

uint32_t limitForOneMoreBlock(const DeviceProfile& device, const Occupancy& occupancy) {
  const bool byRegisters = occupancy.limiter == OccupancyLimiter::Registers;
  if (!byRegisters && occupancy.limiter != OccupancyLimiter::SharedMemory) return 0;
  BlockResources trial = occupancy.resources;
  uint32_t& amount = byRegisters ? trial.registersPerThread : trial.sharedBytes;
  uint32_t fits = 0, tooMuch = amount;
  while (tooMuch - fits > 1) {
    amount = fits + (tooMuch - fits) / 2;
    (fillSm(device, trial).blocksPerSm > occupancy.blocksPerSm ? fits : tooMuch) = amount;
  }
  return fits;
}

}  // namespace

Occupancy computeOccupancy(const DeviceProfile& device, const BlockResources& block, uint64_t blocks) {
  Occupancy occupancy = fillSm(device, block);
  occupancy.gridBlocks = blocks;
  occupancy.limitForOneMoreBlock = limitForOneMoreBlock(device, occupancy);
  findBetterBlockSize(device, occupancy);
  return occupancy;
}

std::vector<Occupancy> occupancyByBlockSize(const DeviceProfile& device, const BlockResources& block) {
  std::vector<Occupancy> choices;
  BlockResources trial = block;
  for (trial.threads = kWarpSize; trial.threads <= device.maxThreadsPerBlock; trial.threads += kWarpSize) {
    choices.push_back(fillSm(device, trial));
  }
  return choices;
}

std::string whyBlockCannotRun(const DeviceProfile& device, const BlockResources& block) {
  const auto over = [&](std::string_view user, uint64_t amount, std::string_view what, uint64_t limit) {
    return fmt::format("a {} needs {} {}, and the {} allows {}", user, grouped(amount), what, device.name,
                       grouped(limit));
  };
  if (block.threads == 0) return "a block needs at least one thread";
  if (blocksByWarps(device, block) == 0) return over("block", block.threads, "threads", device.maxThreadsPerBlock);
  if (block.registersPerThread > device.maxRegistersPerThread) {
    return over("thread", block.registersPerThread, "registers", device.maxRegistersPerThread);
  }
  if (blocksByRegisters(device, block) == 0) {
    return over("block", registersOfBlock(device, block), "registers once rounded up", device.maxRegistersPerBlock);
  }
  if (blocksBySharedMemory(device, block) == 0) {
    return over("block", block.sharedBytes, "bytes of shared memory", device.maxSharedBytesPerBlockOptIn);
  }
  return {};
}

}  // namespace warpscope
