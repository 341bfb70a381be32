#pragma once

#include <vector>

#include "sim/exec/atomics.hpp"

namespace warpscope {

/// Atomics on global memory whose results are unused, written down to be made when their block's turn has come.
class AtomicLog {
 public:
  /// A block whose log has so many updates waits for the turn instead.
  static constexpr size_t kMostUpdates = size_t{1} << 19;

  size_t size() const { return updates_.size(); }

  void add(const OrderedAccess& access, std::span<const uint8_t> lanes);
  /// Moves the updates of `later` to the end of this log.
  void append(AtomicLog& later);
  /// Makes the updates in their order, and forgets them.
  void apply();

 private:
  /// The updates up to `end` that no earlier run has are those of one site.
  struct Run {
    const ptx::Site* site;
    size_t end;
  };

  void endRun(Run run);

  std::vector<Run> runs_;
  std::vector<AtomicUpdate> updates_;
};

}  // namespace warpscope
