#pragma once

#include <vector>

#include "sim/exec/events.hpp"
#include "sim/exec/grid_run.hpp"
#include "sim/exec/mbarrier_findings.hpp"

// The findings about threads that wait for the wrong thing, or for ever.

namespace warpscope {

class Block;

/// `group` executes a collective with the mask `members`, whose `missing` lanes never come.
void reportWrongMask(Block& block, const WarpId& warp, const ptx::Instruction& collective, LaneMask members,
                     LaneMask group, LaneMask missing);

/// Lanes of a warp, and where they were when their launch was cancelled.
struct WarpPosition {
  uint64_t block;
  uint32_t warp;
  LaneMask lanes;
  const ptx::Segment* segment;
  bool blockIsDeadlocked;
  std::optional<MbarrierStall> stall;
};

void notePositions(Block& block, std::vector<WarpPosition>& positions);

/// The finding for a launch that ended in a deadlock or a timeout, or was interrupted.
Finding describeCancellation(const GridRun& run, std::vector<WarpPosition> positions, double timeoutSeconds);

}  // namespace warpscope
