#pragma once

#include <unordered_map>

#include "sim/exec/atomics.hpp"

namespace warpscope {

class Block;

/// A barrier in shared memory. A phase ends when it has had its arrivals, and copies have brought its bytes.
struct Mbarrier {
  uint32_t expected = 0, pending = 0;  ///< Arrivals: of each phase, and still to come in this one.
  int64_t announced = 0, brought = 0;  ///< Bytes of this phase.
  uint32_t phase = 0, firstPhase = 0;  ///< Phases count on when it is initialised again.
  LaneMask informedWarps = 0;          ///< Those that have waited for the last phase.
  uint32_t failedWaits = 0;            ///< Since it last changed.
  /// It was misused, which has been reported. It now lets every thread through, so that the launch ends.
  bool isBroken = false;
  const ptx::Instruction *lastArrival = nullptr, *lastAnnouncement = nullptr, *lastCopy = nullptr;
  const ptx::Instruction* earlyArrival = nullptr;  ///< It came before any thread had waited for the phase before.

  uint32_t endedPhases() const { return phase - firstPhase; }
  int64_t missingBytes() const { return announced - brought; }
};

/// A block's mbarriers, by their offset in its shared memory.
using Mbarriers = std::unordered_map<uint32_t, Mbarrier>;

/// Executes an instruction on mbarriers for `lanes` of `warp`. Their operands are a count of
/// arrivals or a parity, and a count of bytes.
AccessEffect useMbarriers(Block& block, const WarpId& warp, const OrderedAccess& access, LaneMask lanes);

}  // namespace warpscope
