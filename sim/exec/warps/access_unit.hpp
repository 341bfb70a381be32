#pragma once

#include <vector>

#include "sim/exec/segment_log.hpp"
#include "sim/exec/warps/pattern_table.hpp"
#include "sim/exec/warps/warp_program.hpp"

namespace warpscope {

class AccessUnit;
class Warp;

/// What an access needs to know about the warp that makes it. `WarpState::executor` points to it.
struct WarpPort {
  AccessUnit* unit = nullptr;
  Warp* warp = nullptr;
  Pattern** predictions = nullptr;  ///< By group: the pattern that this warp of a block had there last time.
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
  AccessUnit(const ptx::KernelPlan& plan, const WarpProgram& program, uint32_t warpsPerBlock, PatternTable& table,
             const Listeners& listeners, SegmentLog& log);
  AccessUnit(const AccessUnit&) = delete;
  AccessUnit& operator=(const AccessUnit&) = delete;

  Pattern** predictionsOf(uint32_t warp) { return predictions_.data() + size_t{warp} * records_.size(); }

  /// For `WarpServices::access`.
  static std::array<jit::WarpServices::Access, 3> entryPoints();

  /// The warp has executed `segment`.
  void announce(const WarpPort& port, const ptx::Segment& segment);
  /// Announces the accesses that were only counted, and forgets all patterns. Not in the middle of a segment.
  void flush();

 private:
  /// A group's latest access.
  struct Record {
    Pattern* pattern;  ///< Null if no lane was left to make it.
    uint64_t base;
    std::byte* data;
    enum Standing : uint8_t {
      kRepeat,     ///< Its pattern has counted it.
      kNews,       ///< It is the first of its kind, or has a pattern that is not kept.
      kScattered,  ///< It has no pattern but its `distances`, and its sites have their `validLanes_`.
    } standing;
    uint32_t stillWatching, watchingLater;  ///< What the listeners have said of its sites so far.
  };

  template <typename Index>
  static void access(jit::WarpState* state, uint32_t group, uint64_t origin, uint32_t bias, const void* indices,
                     std::byte* data);
  void repeat(const WarpPort& port, const GroupFacts& group, Pattern& pattern, uint64_t base, std::byte* data);
  template <typename Index>
  void accessUnpredicted(jit::WarpState& state, const LaneIndices<Index>& access, std::byte* data);
  void accessEachLane(jit::WarpState& state, const GroupFacts& group, Pattern& loose, std::byte* data);
  Surroundings surroundingsOf(const WarpPort& port, const ptx::Site& site, unsigned lane, DeviceAddress address) const;

  // access_announcements.cpp
  void announceSite(const WarpPort& port, const ptx::Site& site, Record& record);
  void announceRepeats(const Pattern& pattern) const;

  const ptx::KernelPlan& plan_;
  const WarpProgram& program_;
  const GroupFacts* groups_;
  PatternTable& table_;
  const Listeners& listeners_;
  SegmentLog& log_;
  std::vector<Record> records_;        ///< By group.
  std::vector<Pattern*> predictions_;  ///< By warp, and then by group.
  std::vector<LaneMask> validLanes_;   ///< By site.
};

}  // namespace warpscope
