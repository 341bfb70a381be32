#pragma once

#include <vector>

#include "sim/exec/aligned_bytes.hpp"
#include "sim/exec/eager_listener.hpp"
#include "sim/exec/segment_log.hpp"
#include "sim/exec/warps/gather.hpp"
#include "sim/exec/warps/gather_tally.hpp"
#include "sim/exec/warps/pattern_table.hpp"
#include "sim/exec/warps/stand_in.hpp"
#include "sim/exec/warps/warp_program.hpp"

namespace warpscope {

struct Launch;

class AccessUnit;
class Warp;

/// The pattern that a warp had at a group last time, if that is kept, and the base that it had with it.
struct Prediction : jit::AccessSlot {
  Pattern* pattern = nullptr;
  uint64_t base = 0;
  uint32_t group = 0;
};
static_assert(sizeof(Prediction) == jit::AccessSlot::kBytes);

/// What an access needs to know about the warp that makes it. `WarpState::executor` points to it.
struct WarpPort {
  AccessUnit* unit = nullptr;
  Warp* warp = nullptr;
  Prediction* predictions = nullptr;  ///< By group. Warps of different blocks that have the same index share them.
  std::array<std::byte*, Pattern::kWindows> windows{};
  uint64_t block = 0;
  uint32_t watchers = 0;  ///< The listeners that watch this block's accesses.
  LaneMask faulted = 0;   ///< The lanes that a fault has ended in the current segment.
};

/// Makes the plain loads and stores of one host thread's warps in one launch.
///
/// It checks and moves the data at once. The listeners hear of a segment's accesses when it has ended, in the order of
/// the code, and only of those that they need: the rest are counted by pattern, and announced together at the end.
class AccessUnit {
 public:
  AccessUnit(const Launch& launch, const WarpProgram& program, PatternTable& table, const Listeners& listeners,
             SegmentLog& log);
  AccessUnit(const AccessUnit&) = delete;
  AccessUnit& operator=(const AccessUnit&) = delete;

  Prediction* predictionsOf(uint32_t warp) { return predictions_.data() + size_t{warp} * records_.size(); }
  /// For `WarpState::lastSteps`.
  std::byte* lastStepsOf(uint32_t warp) const { return lastSteps_.data() + size_t{warp} * program_.code->stepBytes; }

  /// The warp has executed `segment`.
  void announce(const WarpPort& port, const ptx::Segment& segment);
  /// Announces the accesses that were only counted, and forgets all patterns. Not in the middle of a segment.
  void flush();

 private:
  /// A group's access in the current segment.
  struct Record {
    enum Standing : uint8_t {
      kQuiet,      ///< Its pattern has counted it and nobody watches it, so it has left nothing but its prediction.
      kWatched,    ///< Its pattern has counted it.
      kNews,       ///< It is the first of its kind, or has a pattern that is not kept.
      kScattered,  ///< It has no pattern but its `distances`, and its sites have their `validLanes_`.
      kEmpty,      ///< No lane was left to make it.
    };

    Standing standing = kQuiet;
    Pattern* pattern = nullptr;
    uint64_t base = 0;
    std::byte* data = nullptr;
    uint32_t stillWatching = 0, watchingLater = 0;  ///< What the listeners have said of its sites so far.

    uint32_t strangers = 0;  ///< By how many the group's accesses without a kept pattern outnumber those with one.
    Region lastAllocation;
    Gather gather;
    std::vector<GatherTally> gatherTallies;  ///< By site, if it is counted in that way.
    StandIn standIn;
  };

  // These are for `AccessSlot`.
  template <typename Index, bool Counts, bool Prefetches>
  static void accessWithSameSteps(jit::AccessSlot* slot, jit::WarpState* state, std::byte* data, uint64_t origin,
                                  const void* row, uint32_t bias);
  template <typename Index>
  static void accessWithNewSteps(jit::AccessSlot* slot, jit::WarpState* state, std::byte* data, uint64_t origin,
                                 const void* row, uint32_t bias);
  template <typename Index>
  static void accessUnpredicted(jit::AccessSlot* slot, jit::WarpState* state, std::byte* data, uint64_t origin,
                                const void* row, uint32_t bias);
  template <typename Index>
  static void gather(jit::AccessSlot* slot, jit::WarpState* state, std::byte* data, uint64_t origin, const void* row,
                     uint32_t bias);

  template <typename Index>
  static void accessUnfitting(jit::AccessSlot* slot, jit::WarpState* state, std::byte* data, uint64_t base,
                              const void* row, uint32_t index);
  template <typename Index>
  void predict(Prediction& prediction, Pattern& pattern, uint64_t base) const;
  template <bool Counts>
  static void repeat(const WarpPort& port, Pattern& pattern, uint64_t base, std::byte* memory, std::byte* data);
  static void repeatWithRecord(const WarpPort& port, Pattern& pattern, uint64_t base, std::byte* data);
  template <typename Index>
  void findPattern(jit::WarpState& state, const LaneIndices<Index>& access, std::byte* data);
  Pattern& keep(uint64_t hash, const Pattern& loose, uint64_t base);
  void startGather(Record& record, Pattern& loose, const Surroundings& surroundings);
  /// False if the listeners to totals have to hear of this one by itself.
  static bool countGather(Record& record, const Pattern& loose, uint64_t base, uint64_t block);
  /// Has the listeners hear of the access when the segment ends.
  void announceLater(Record& record, Record::Standing standing, Pattern& pattern, uint64_t base, std::byte* data);
  /// For an access that has been counted, and that `watchers` need to hear of.
  void announceWatched(const WarpPort& port, Pattern& pattern, uint64_t base, std::byte* data, uint32_t watchers);
  void accessEachLane(jit::WarpState& state, const GroupFacts& group, Pattern& loose, std::byte* data);
  Surroundings surroundingsOf(const WarpPort& port, const GroupFacts& group, unsigned lane, DeviceAddress address);

  // access_announcements.cpp
  void recount(const WarpPort& port, uint32_t group);
  void announceSite(const WarpPort& port, const ptx::Site& site, Record& record);
  /// Gives the watchers that did not expect it.
  uint32_t showForecasters(const Forecaster::Glimpse& access, uint32_t watchers) const;
  /// Adds to `now` and `later` those that have a further use for such accesses, as `Pattern::noteAttention` takes them.
  void tellWatchers(const Access& access, uint32_t watchers, uint32_t& now, uint32_t& later) const;
  void forgetPredictions();
  void announceRepeats(const Pattern& pattern) const;
  void flushGather(Record& record) const;

  const ptx::KernelPlan& plan_;
  const WarpProgram& program_;
  const GroupFacts* groups_;
  PatternTable& table_;
  const Listeners& listeners_;
  SegmentLog& log_;
  uint32_t eagerWatchers_ = 0;            ///< Those that have `kAccessesAtOnce`.
  std::vector<Forecaster*> forecasters_;  ///< By watcher, and null for one that is none.
  std::vector<Record> records_;           ///< By group.
  std::vector<Prediction> predictions_;   ///< By warp, and then by group.
  AlignedBytes lastSteps_;
  std::vector<LaneMask> validLanes_;  ///< By site.
  /// Older cards' costs depend on more of an address than a tally keeps, so there each access is announced by itself.
  const bool tallies_;
};

}  // namespace warpscope
