#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "sim/base/dim3.hpp"
#include "sim/base/lanes.hpp"
#include "sim/base/source_location.hpp"
#include "sim/report/memory_rules.hpp"

namespace warpscope {

/// Some lanes of an access, and the array or pointer from which the source counts their elements.
struct LaneArray {
  LaneMask lanes = 0;
  std::string array;
  std::vector<uint32_t> extents;
  uint32_t elementBytes = 0;
  int64_t start = 0;  ///< The place of its element 0, as `AccessSample::offsets` count.

  bool operator==(const LaneArray&) const = default;
};

/// One warp's access, kept as evidence: the one on its line that wasted the most.
struct AccessSample {
  enum class Space { Global, Shared, Constant };
  enum class Operation { Load, Store, Atomic };

  Space space = Space::Global;
  Operation operation = Operation::Load;
  uint32_t column = 0;
  std::string array;              ///< The variable's or kernel argument's name; empty if unknown.
  std::vector<uint32_t> extents;  ///< A variable's dimensions, outermost first; empty if unknown.
  uint32_t elementBytes = 0;      ///< The size of the array's elements; 0 if unknown.
  uint32_t bytes = 0;             ///< Accessed by each lane.
  LaneMask lanes = 0;
  std::array<int64_t, kWarpSize> offsets{};  ///< Of each active lane, in bytes from the array's start.
  uint32_t arrayPhase = 0;       ///< The array's address modulo 128, or 256 on Kepler, which places it on banks.
  Dim3 blockShape;               ///< Tells which threadIdx each lane has.
  uint32_t warp = 0;             ///< Within its block.
  uint32_t cost = 0, ideal = 0;  ///< Of this access, in sectors, wavefronts or turns.
  uint64_t requests = 0;         ///< This and the next two: all like accesses to this array on this line.
  uint64_t totalCost = 0, totalIdeal = 0;
  /// In shared memory: the bytes of alignment that the kernel's other accesses to the array need, where that is more
  /// than `bytes`. Padding must keep it.
  uint32_t alignment = 0;
  bool movesMatrix = false;             ///< It is a part of `ldmatrix` or `stmatrix`.
  std::vector<SourceLocation> callers;  ///< If it is in an inlined function: the calls that led there, innermost first.
  /// The lanes whose elements do not count from the start of `array`: those in another array, or behind a pointer into
  /// the middle of one.
  std::vector<LaneArray> laneArrays;
  MemoryRules rules = MemoryRules::H100;

  bool operator==(const AccessSample&) const = default;
};

}  // namespace warpscope
