#pragma once

#include <vector>

#include "sim/exec/events.hpp"
#include "sim/exec/launch.hpp"

namespace warpscope {

/// Which bytes of a block's shared memory were written. Each has a whole byte here, so a lane's check is one load.
class SharedBytes {
 public:
  void reset(const Launch& launch);

  bool isComplete(uint32_t array);
  /// Whether all that the lanes access was written.
  bool areWritten(const Access& access) const;
  void markWritten(const Access& access);
  /// As `Shadow::writtenIn`.
  uint64_t writtenIn(size_t chunk) const;

 private:
  struct Range {
    uint32_t first, end;
  };
  std::vector<uint8_t> written_;  ///< All ones or zeros.
  std::vector<Range> unwritten_;  ///< For each array, from its first unwritten byte on.
};

}  // namespace warpscope
