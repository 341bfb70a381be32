#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "sim/base/lanes.hpp"
#include "sim/report/terms.hpp"

namespace warpscope {

/// What the assembler made of one thread's values.
struct RegisterUse {
  uint32_t registers = 0, spilledBytes = 0;
  uint32_t spillingBytes = 0;  ///< Those of all the loads and stores that spilling adds to the code; 0 if unknown.
};

/// What one block of a kernel needs from an SM.
struct BlockResources {
  uint32_t threads = 0;
  uint32_t registersPerThread = 0;
  uint32_t sharedBytes = 0;  ///< Static and dynamic together.
  bool registersEstimated = false;
  uint32_t spilledBytes = 0;  ///< Of each thread's values, those that are kept in local memory for lack of registers.
  uint32_t frameBytes = 0;    ///< Each thread's arrays and other variables in local memory.
  double spillsPerInstruction = 0;  ///< The loads and stores of words that spilling adds to the code.

  uint32_t warps() const { return threads / kWarpSize + (threads % kWarpSize != 0 ? 1 : 0); }

  bool operator==(const BlockResources&) const = default;
};

/// What an SM runs out of first.
enum class OccupancyLimiter { Warps, Blocks, Registers, SharedMemory };

/// "warps", "blocks", "registers" or "shared-memory".
std::string_view nameOf(OccupancyLimiter limiter);

/// How a launch fills the card.
struct Occupancy {
  BlockResources resources;
  uint32_t blocksPerSm = 0;
  uint32_t maxWarpsPerSm = 0;
  OccupancyLimiter limiter = OccupancyLimiter::Warps;
  uint32_t smCount = 0;
  uint64_t gridBlocks = 0;

  /// The nearest block size that keeps the most threads on an SM, and its warps per SM. 0 if none beats this one.
  uint32_t betterBlockSize = 0, betterWarpsPerSm = 0;
  /// The most registers per thread or shared bytes per block, whichever is the limiter, that fit one more block.
  uint32_t limitForOneMoreBlock = 0;

  uint32_t warpsPerSm() const { return blocksPerSm * resources.warps(); }

  /// Occupancy proper, from 0 to 1: the share of an SM's warp slots that such blocks can fill.
  double fraction() const { return maxWarpsPerSm == 0 ? 0 : static_cast<double>(warpsPerSm()) / maxWarpsPerSm; }

  /// A wave is as many blocks as the whole card holds at once.
  uint64_t blocksPerWave() const { return uint64_t{blocksPerSm} * smCount; }
  double waves() const { return blocksPerWave() == 0 ? 0 : static_cast<double>(gridBlocks) / blocksPerWave(); }

  /// The share of the card's block slots that the last wave leaves empty.
  double idleTail() const {
    const uint64_t last = blocksPerWave() == 0 ? 0 : gridBlocks % blocksPerWave();
    return last == 0 ? 0 : 1 - static_cast<double>(last) / blocksPerWave();
  }

  bool operator==(const Occupancy&) const = default;
};

/// "registers (64 per thread)"
std::string limiterText(const Occupancy& occupancy, Terms say = {});

/// "2.5, of 1,056 blocks each; the last leaves 50% of the card idle"
std::string wavesText(const Occupancy& occupancy, Terms say = {});

/// What to change to fit more warps on an SM; empty if nothing would.
std::string howToRaise(const Occupancy& occupancy, Terms say = {});

}  // namespace warpscope
