#pragma once

#include "sim/report/occupancy.hpp"
#include "sim/timing/instruction_cost.hpp"

namespace warpscope::timing {

/// What a launch moves at each level of memory, over all its blocks.
struct Traffic {
  double l1Wavefronts = 0;
  double l2LoadSectors = 0, l2LoadLines = 0, l2StoreSectors = 0;
  double partialStoreLines = 0;      ///< Those of the stores that fill only a part of their sectors.
  double crowdedStoreSectors = 0;    ///< As many again as it costs that stores go to few slices of L2.
  double l1Sectors = 0, l1Hits = 0;  ///< A store hits if its sector is there already.
  double dramBytes = 0, coldDramBytes = 0, coldDramReadBytes = 0;
  double scatteredDramBytes = 0;  ///< The part of `dramBytes` that is used in no order.
  double hostBytes = 0;           ///< In mapped host memory, over PCIe.

  double loadsFromL2 = 0, loadsFromDram = 0;  ///< Requests that wait at least that long.
  double farL2Share = 0;                      ///< Of the hits in L2, those in the half that is further from the SM.

  double atomicTurns = 0;  ///< In global memory. One turn updates each word of a sector at most once.
  double hottestSliceTurns = 0, hottestFloatSectorTurns = 0;
  double sharedAtomicTurns = 0, sharedAtomicRetries = 0;
};

/// All that the model needs to know about one launch.
struct Workload {
  Occupancy occupancy;
  Mix mix;
  Traffic traffic;
  double loadRounds = 0;          ///< How often any warp waited for a batch of loads.
  Delay allBlocks, slowestBlock;  ///< A block is as slow as its slowest warp between each two barriers.
  double blockVariation = 0;      ///< The standard deviation of the blocks' chains, over their mean.
  double latestClockReading = 0;  ///< A launch lasts at least as long as its own threads have seen it last.
};

}  // namespace warpscope::timing
