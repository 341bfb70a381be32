#pragma once

#include <array>
#include <map>
#include <optional>
#include <vector>

#include "sim/exec/events.hpp"
#include "sim/exec/launch.hpp"
#include "sim/report/occupancy.hpp"
#include "sim/timing/line_history.hpp"
#include "sim/timing/local_traffic.hpp"
#include "sim/timing/touched_lines.hpp"

namespace warpscope::timing {

/// Counts by how many of a warp's requests lay between two uses of the same data: under 1, 2, 4, 8 and so on.
using ByDistance = std::array<uint64_t, 15>;

/// One kind of request. All are counted, and those of a few blocks are examined.
struct Requests {
  uint64_t count = 0, examined = 0;
  // The rest are sums over those examined.
  uint64_t wavefronts = 0, bytes = 0, sectors = 0, partialLines = 0;
  uint64_t turns = 0;                    ///< Of atomics.
  uint64_t scattered = 0;                ///< Requests whose addresses jump back and forth.
  uint64_t missed = 0, missedLines = 0;  ///< Requests, and their lines, that want a sector that is new to their block.
  uint64_t waited = 0;  ///< Those, and the requests that want a sector which is still on its way for another warp.
  uint64_t newSectors = 0, newBursts = 0, newLines = 0;
  uint64_t knownSectors = 0;  ///< Those that their block had loaded or stored before.
  ByDistance reusedSectors{};

  /// What `sum` would be had all been examined. If none was, each is taken to add `usual`.
  double scaled(double sum, double usual = 0) const { return count * (examined == 0 ? usual : sum / examined); }
  void add(const Requests& other);
};

/// DRAM moves two sectors at a time.
inline constexpr unsigned kBurstBytes = 64;

inline constexpr size_t kAtomicCounters = 1024;

struct ArrayUse {
  DeviceAddress base = 0;
  uint64_t size = 0;
  bool onHost = false;
  uint64_t first = UINT64_MAX, last = 0;  ///< The offsets between which it was used.
  Requests loads, stores, atomics;
  /// Atomic requests, by a hash of what one of their lanes updates. Only those on floats are counted by sector.
  /// Each period of the launch, which is a wave or a few, has `kAtomicCounters` counters of its own.
  std::vector<uint64_t> atomicsBySlice, floatAtomicsBySector;

  double extent() const { return last - first + kLineBytes; }
};

struct MemoryUse {
  std::map<DeviceAddress, ArrayUse> arrays;
  Requests sharedAtomics, sharedRetries;  ///< The second are those that the card does by compare-and-swap.
  LocalRequests local;
  uint64_t newLines = 0;  ///< These two are of the examined loads.
  ByDistance reusedLines{};

  void add(const MemoryUse& other);
};

/// Follows one host thread's accesses. Which blocks it examines depends on the grid alone, and so does the result.
class TrafficMeter {
 public:
  TrafficMeter(const Launch& launch, const Occupancy& occupancy);

  void blockStarted(BlockId block);
  void blockFinished(BlockId block) { samples_[block.slot].reset(); }
  /// Every access is counted.
  void count(const Access& access, const Repeats& repeats);
  bool examines(BlockId block) const { return samples_[block.slot].has_value(); }
  /// Does nothing unless the access is in a block that is examined. False if no access of its kind ever is examined.
  bool examine(const Access& access);

  const MemoryUse& use() const { return use_; }

 private:
  struct Sample {
    LineHistory lines;
    std::array<uint16_t, kWarpSize> requestsOfWarp{};
  };

  ArrayUse& arrayOf(const Access& access);
  /// Null for the kinds of access that are not followed.
  Requests* requestsLike(const Access& access);
  void examineInGlobal(const Access& access, Requests& requests, Sample& sample);
  bool isCombined(const ptx::Site& site);

  const Launch& launch_;
  uint64_t blocksPerSample_, blocksPerPeriod_;
  uint32_t examinedPerWarp_;
  MemoryUse use_;
  TouchedLinesCache touchedLines_;
  std::vector<ArrayUse*> lastArrays_;           ///< By site.
  std::map<uint32_t, bool> combined_;           ///< By site.
  std::vector<std::optional<Sample>> samples_;  ///< By block slot.
};

}  // namespace warpscope::timing
