#pragma once

#include <cstdint>

#include "sim/base/lanes.hpp"

// What one warp-wide access costs. The rules for sectors and banks reproduce 2,200 accesses measured on an H100.

namespace warpscope {

inline constexpr unsigned kSectorBytes = 32;
inline constexpr unsigned kBanks = 32, kBankBytes = 4;
inline constexpr unsigned kWavefrontBytes = kBanks * kBankBytes;

/// Each active lane accesses `bytes` bytes, at an address that is a multiple of that.
struct LaneAddresses {
  LaneMask lanes;
  uint32_t bytes;
  const uint64_t* bases;
  int64_t offset = 0;

  uint64_t address(unsigned lane) const { return bases[lane] + offset; }
};

struct Cost {
  uint32_t actual = 0, ideal = 0;
  uint32_t queued = 0;  ///< Of an atomic: the lanes that waited for another lane.

  uint32_t waste() const { return actual - ideal; }
  bool operator==(const Cost&) const = default;
};

using CostRule = Cost (*)(const LaneAddresses&);

/// The coalescer: global memory moves whole 32-byte sectors.
Cost sectorsOf(const LaneAddresses& request);

// The bank rule: in one wavefront each bank of shared memory serves one word, to as many lanes as want it.
Cost loadWavefrontsOf(const LaneAddresses& request);
Cost storeWavefrontsOf(const LaneAddresses& request);

/// Lanes that are served together, and want different words of one bank.
struct BankQueue {
  unsigned bank = 0;
  LaneMask lanes = 0;  ///< One for each word.
};
BankQueue longestBankQueue(const LaneAddresses& request, bool isLoad);

/// Constant memory serves one address at a time.
Cost constantTurnsOf(const LaneAddresses& request);

/// Atomics on one address take turns, so the longest queue decides.
Cost atomicTurnsOf(const LaneAddresses& request);

}  // namespace warpscope
