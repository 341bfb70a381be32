#pragma once

#include <utility>

#include "frontend/cuda/stand_ins/kernels/curand_lanes.h"

namespace warpscope::cuda::random {

/// Where a generator is in its numbers, and what its settings do to that. The rules are those that cuRAND 10.4 shows;
/// tests/clients/programs/random_scripts.txt has the evidence.
class Position {
 public:
  /// `wordsPerTurn` is 4 for Philox, and 1 for the others.
  Position(unsigned lanes, unsigned wordsPerTurn) : start_{.lanes = lanes, .wordsPerTurn = wordsPerTurn} {}

  unsigned lanes() const { return start_.lanes; }

  /// A new seed keeps the offset that the generator has reached. Only setOffset goes back to the beginning.
  void setSeed(uint64_t seed) { isStale_ |= std::exchange(start_.seed, seed) != seed; }
  void setOffset(uint64_t offset) { offset_ = offset, skipped_ = 0, isStale_ = true; }
  void setLanes(unsigned lanes, bool seedsEachLane) {
    start_.lanes = lanes;
    start_.seedsEachLane = seedsEachLane;
    isStale_ = true;
  }

  void restart() {
    ++start_.number;
    start_.turn = turn_ = offset_ / start_.wordsPerTurn;
    if (offset_ != 0) skipped_ = offset_ % start_.wordsPerTurn;
    isStale_ = false;
    isFirst_ = true;
  }

  /// Describes the next `count` numbers, and moves past them.
  curand_stand_in::Generation advance(curand_stand_in::Distribution distribution, uint64_t count, double mean,
                                      double stddev) {
    if (isStale_) restart();
    const bool splitsTurns = start_.wordsPerTurn > 1;
    const unsigned perTurn = splitsTurns ? start_.wordsPerTurn : comesInPairs(distribution) ? 2 : 1;
    const curand_stand_in::Generation request{
        start_, std::exchange(isFirst_, false), distribution, turn_, count, perTurn, skipped_, mean, stddev};
    const uint64_t turns = splitsTurns ? (skipped_ + count) / perTurn : request.turns();
    if (splitsTurns) skipped_ = (skipped_ + count) % perTurn;
    turn_ += turns;
    // cuRAND adds turns to an offset that it reads as numbers, so a restart makes Philox repeat some of its way.
    offset_ += turns;
    return request;
  }

 private:
  curand_stand_in::Start start_;
  uint64_t offset_ = 0, turn_ = 0;
  unsigned skipped_ = 0;
  bool isStale_ = true, isFirst_ = false;
};

}  // namespace warpscope::cuda::random
