#pragma once

#include <string>

#include "sim/exec/events.hpp"
#include "sim/exec/launch_fault.hpp"
#include "sim/report/finding.hpp"

// What the engines (sim/ptx/engine_parts.hpp) tell the listeners.

namespace warpscope {

class Block;

/// All that one operation of an engine accesses at one site.
///
/// The listeners to accesses hear of the same bytes as well, dealt out over the lanes of the first warp. Those lanes
/// take no part in it, so a check that asks which thread made an access must use this event instead.
struct EngineAccess {
  std::span<const WarpId* const> warps;  ///< That started it: one, or those of a warpgroup.
  unsigned lane;                         ///< That started a copy.
  const ptx::Site& site;
  BlockId owner;                             ///< Of the shared memory.
  std::span<const DeviceAddress> addresses;  ///< In shared memory they are the owner's own.
  std::span<const uint32_t> digests;         ///< Of what a store puts at each, as in `Access::values`. It may be empty.
};

/// The `index`th of the sites that follow the instruction at which `segment` stops.
inline const ptx::Site& engineSiteOf(const ptx::KernelPlan& plan, const ptx::Segment& segment, unsigned index) {
  return plan.sites[segment.firstSite + segment.siteCount + index];
}

/// Gives the event to the listeners that follow synchronisation.
void announceWhole(Block& block, const EngineAccess& access);

/// Gives the listeners to accesses one that stands for up to a warp's worth of valid `addresses`, each plus `shift`.
void announcePart(Block& block, const WarpId& warp, const ptx::Site& site, std::span<const DeviceAddress> addresses,
                  uint64_t shift = 0, const uint32_t* values = nullptr);

/// Calls `visit(first, count)` for each part of `total` addresses that one `announcePart` takes.
template <typename Visit>
void forEachPart(const WarpId& warp, size_t total, Visit visit) {
  const size_t most = laneCount(warp.lanes);
  for (size_t first = 0; first < total; first += most) visit(first, std::min(most, total - first));
}

/// Why an engine cannot do what it is asked.
struct EngineFault {
  FindingKind kind;
  LaunchFault onCard;
  std::string message, fix;
};

void reportEngineFault(const jit::Thread& thread, const ptx::Instruction& instruction, const EngineFault& fault);

}  // namespace warpscope
