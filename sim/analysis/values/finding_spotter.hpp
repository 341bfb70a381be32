#pragma once

#include <deque>

#include "sim/analysis/values/replay.hpp"
#include "sim/report/finding.hpp"

namespace warpscope {

/// Finds the moment of a finding in a replay, and for a race what each thread did between the barriers around it.
class FindingSpotter final : private WarpObserver {
 public:
  /// Completes the finding's witnesses while the replay runs.
  FindingSpotter(Finding& finding, Replay& replay);

  /// For after the replay.
  void conclude();

 private:
  struct Suspect {
    Witness* witness;
    const FollowedWarp* warp;
    bool isFound = false;
    // For a race.
    uint64_t barriers = 0, barriersAtRace = 0;  ///< That it has passed.
    SourceLocation lastBarrier;
    std::deque<LaneAccess> recent;  ///< Since that barrier.
    uint64_t accessCount = 0;
    bool isAfterRace = false;  ///< And before the next barrier.
  };

  void reached(FollowedWarp& warp, const ptx::Instruction& instruction, LaneMask lanes) override;
  void accessed(FollowedWarp& warp, unsigned lane, const LaneAccess& access) override;
  bool isWaitingFor(const FollowedWarp& warp) const override;

  static void mark(Suspect& suspect, FollowedWarp& warp);
  bool ordersRace(const ptx::Instruction& instruction) const;
  bool hasFoundRace() const;
  void followRacer(Suspect& suspect, FollowedWarp& warp, const LaneAccess& access);

  bool isInvalidAccess_;
  std::vector<Suspect> suspects_;
};

/// The opposite of `Dim3::positionOf`.
uint64_t indexIn(Dim3 extent, Dim3 position);

/// Gives a finding of one thread that thread as its witness, and those of a race their positions.
void nameWitnesses(Finding& finding, const Launch& launch, uint64_t launchNumber);

}  // namespace warpscope
