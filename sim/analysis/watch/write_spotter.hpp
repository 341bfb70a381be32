#pragma once

#include <deque>

#include "sim/analysis/values/replay.hpp"
#include "sim/analysis/watch/write_listener.hpp"

namespace warpscope {

/// Finds an element's writes again in a replay, with what each thread had loaded and computed.
class WriteSpotter final : private WarpObserver {
 public:
  struct Sighting {
    LaneAccess access;
    Witness by;
    std::vector<ThreadAccess> loads;
    uint64_t earlierLoads = 0;
    std::vector<NamedValue> variables;
  };

  /// It follows only so many warps. `writes` are in order, and the first `complete` have none missing between them.
  WriteSpotter(Replay& replay, const WatchedElement& element, std::span<const HeardWrite> writes, size_t complete);

  /// For after the replay: the sighting of one of `writes`, or null.
  const Sighting* sightingOf(size_t write) const;

 private:
  struct Writer {
    std::deque<size_t> awaited;  ///< Its writes, with the next one first.
    std::deque<LaneAccess> loads;
    uint64_t loadCount = 0;
  };

  void accessed(FollowedWarp& warp, unsigned lane, const LaneAccess& access) override;
  bool isWaitingFor(const FollowedWarp& warp) const override { return awaitedOf_.at(&warp) != 0; }

  std::span<const HeardWrite> writes_;
  size_t complete_;
  std::map<std::pair<uint64_t, uint32_t>, Writer> writers_;  ///< By block and thread.
  std::map<const FollowedWarp*, size_t> awaitedOf_;
  std::map<size_t, Sighting> sightings_;
};

}  // namespace warpscope
