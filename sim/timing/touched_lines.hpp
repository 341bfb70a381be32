#pragma once

#include <array>
#include <memory>

#include "sim/exec/events.hpp"

namespace warpscope::timing {

/// The lines of L1 that a request touches, in the order of its lanes.
struct TouchedLines {
  explicit TouchedLines(const Access& access);

  std::array<uint64_t, kWarpSize> lines;   ///< Counted from the first lane's.
  std::array<uint8_t, kWarpSize> sectors;  ///< A bit for each.
  unsigned count = 0, jumpsBack = 0;
  unsigned passes = 1;  ///< Through L1's banks.
};

/// Requests with one pattern that start at the same place in a line touch their lines alike.
class TouchedLinesCache {
 public:
  /// It lasts until the next call.
  const TouchedLines& of(const Access& access);

 private:
  struct Entry {
    uint64_t pattern, start;
    TouchedLines touched;
  };
  std::array<std::unique_ptr<Entry>, 256> entries_;
};

}  // namespace warpscope::timing
