#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "sim/base/dim3.hpp"
#include "sim/base/lanes.hpp"

namespace warpscope {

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
  uint32_t arrayPhase = 0;                   ///< The array's address modulo 128, which places it on banks and sectors.
  Dim3 blockShape;                           ///< Tells which threadIdx each lane has.
  uint32_t warp = 0;                         ///< Within its block.
  uint32_t cost = 0, ideal = 0;              ///< Of this access, in sectors, wavefronts or turns.
  uint64_t requests = 0;                     ///< This and the next two: all like accesses to this array on this line.
  uint64_t totalCost = 0, totalIdeal = 0;

  bool operator==(const AccessSample&) const = default;
};

}  // namespace warpscope
