#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "sim/exec/launch.hpp"

namespace warpscope::races {

/// One of the two accesses in a race.
struct Side {
  const ptx::Site* site;
  uint64_t block;
  uint32_t thread;
};

struct Race {
  FindingKind kind;  ///< A data race, a race between stores of one value, or reliance on lockstep.
  Side first, second;
  ptx::Space space;
  DeviceAddress address;
  bool afterBarrier = false;  ///< The block had passed a barrier by then.

  /// Puts a write first, so that the words do not depend on which access happened to run first.
  void sortSides();
  Reach reach() const;

  /// What its repeats have in common.
  using Key = std::tuple<FindingKind, uint32_t, uint32_t>;
  Key key() const { return {kind, first.site->index, second.site->index}; }
};

/// Counts the repeats of races, and keeps the widest pair of threads of each: only a fix for that pair cures them all.
/// Not for several threads at once.
class RaceTally {
 public:
  void add(const Race& race, uint64_t count);
  void merge(const RaceTally& other);

  /// By kind, and then in the order of the code.
  std::vector<Finding> findings(const Launch& launch) const;

 private:
  struct Entry {
    Race race;
    uint64_t count = 0;
  };
  std::map<Race::Key, Entry> entries_;
};

}  // namespace warpscope::races
