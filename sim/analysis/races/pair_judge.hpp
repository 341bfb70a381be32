#pragma once

#include "sim/analysis/races/access_check.hpp"

namespace warpscope::races {

/// One lane's part of an access, on one word or byte.
struct LaneAccess {
  Cell cell;
  unsigned lane, at;     ///< `at` counts bytes into the lane's access.
  bool storesSameValue;  ///< For a plain store: as the latest one before it.
};

/// Judges the lanes of an access against the earlier accesses that they meet.
class PairJudge {
 public:
  PairJudge(Common& common, const Access& access, const CellLayout& layout, BlockOrder& order, RaceTally& findings,
            const Texture* surface)
      : common_(common), access_(access), layout_(layout), order_(order), findings_(findings), surface_(surface) {}

  /// Reports what is wrong with the pair. True if `now` stands in for `past` from here on.
  bool judge(Cell past, const LaneAccess& now);

  bool hasReported() const { return lastReport_.first != kWarpSize; }

 private:
  const SiteWatch& watchOf(Cell cell) const { return common_.watches[layout_.siteOf(cell)]; }
  bool isOfThisBlock(Cell past, Cell now) const { return layout_.blockOf(past) == layout_.blockOf(now); }
  uint64_t blockOf(Cell past, Cell now) const;
  ptx::Scope scopeBetween(Cell past, Cell now) const;

  /// What the pair would be if nothing ordered it.
  std::optional<Cause> conflictBetween(Cell past, const LaneAccess& now);
  bool followsWithinBlock(Cell past, const LaneAccess& now) const;
  PastAccess describePast(Cell past, const LaneAccess& now, std::optional<Cause> conflict) const;
  void judgeBarriers(Cell past, const LaneAccess& now);
  /// True if flags order the pair.
  bool judgeFlags(Cell past, const LaneAccess& now, std::optional<Cause> conflict);
  void judgeEarlierHolder(Cell past, const LaneAccess& now, const PastAccess& access);

  Race raceOf(Cause cause, Cell past, const LaneAccess& now) const;
  void report(Race race, const LaneAccess& now);

  Common& common_;
  const Access& access_;
  const CellLayout& layout_;
  BlockOrder& order_;
  RaceTally& findings_;
  const Texture* surface_;
  std::pair<unsigned, Race::Key> lastReport_{kWarpSize, {}};
};

}  // namespace warpscope::races
