#pragma once

#include <map>
#include <set>
#include <tuple>
#include <vector>

#include "sim/exec/launch.hpp"
#include "sim/texture/texture.hpp"

namespace warpscope::races {

/// One of the two accesses in a race.
struct Side {
  const ptx::Site* site;
  uint64_t block;
  uint32_t thread;
};

/// Why two accesses are a finding.
enum class Cause : uint8_t {
  // Nothing orders them,
  PlainAccess,   ///< and one is plain.
  NarrowAtomic,  ///< and the scope of one leaves out the other's thread.
  Volatile,      ///< and one is volatile, and neither is a use of a flag.
  Lockstep,      ///< The same, between lanes of one warp.
  SameValue,     ///< and they are plain stores of one value.
  // They are in order, but the second may not see the first.
  NoAcquire,     ///< No fence follows the read of the flag.
  BarrierFlags,  ///< The barrier between them is no fence for their space.
  ReadOnlyLoad,  ///< The second reads through a cache that stores do not update.
};

struct Race {
  Cause cause;
  Side first, second;
  ptx::Space space;
  DeviceAddress address;
  const Texture* surface = nullptr;  ///< If set, the address counts from the start of this.
  bool afterBarrier = false;         ///< The block had passed a barrier by then.
  bool hasNarrowRelease = false;     ///< A flag would order them, if the fence before it had a wider scope.
  /// The read of the flag or the barrier that lacks its fence.
  const ptx::Instruction* unfenced = nullptr;

  bool isOrdered() const { return cause >= Cause::NoAcquire; }
  /// Puts a write first, so that the words do not depend on which access happened to run first.
  void sortSides();
  Reach reach() const;

  /// What its repeats have in common. One fence mends all the accesses that lack it.
  using Key = std::tuple<Cause, uint32_t, uint32_t>;
  Key key() const {
    if (unfenced != nullptr) return {cause, unfenced->ptxLine, unfenced->location};
    return {cause, first.site->index, second.site->index};
  }
};

/// Counts the repeats of races, and keeps the widest pair of threads of each: only a fix for that pair cures them all.
/// Not for several threads at once.
class RaceTally {
 public:
  void add(const Race& race, uint64_t count);
  /// Another thread waits for a word that this site writes, so its volatile stores are signals and not data.
  void noteSignal(uint32_t site) { signals_.insert(site); }
  /// An access here counted as ordered only because its thread had read too many flags to tell.
  void noteAssumption(const ptx::Site& site);
  void merge(const RaceTally& other);

  /// By cause, and then in the order of the code.
  std::vector<Finding> findings(const Launch& launch) const;

 private:
  struct Entry {
    Race race;
    uint64_t count = 0;
  };
  bool isExcused(const Race& race) const;

  std::map<Race::Key, Entry> entries_;
  std::set<uint32_t> signals_;
  const ptx::Site* assumedAt_ = nullptr;
};

/// What the findings of all causes share: both places and threads, and where the memory comes from.
Finding findingBetween(FindingKind kind, Severity severity, const Side& first, const Side& second, const Race& race,
                       const Launch& launch);
/// Such as "`tile[3][7]`".
std::string elementOf(const Race& race, const Launch& launch);
/// Names a thread as briefly as tells it from the other.
std::string threadOf(const Side& side, const Race& race, const Launch& launch);

}  // namespace warpscope::races
