#include "sim/exec/whole_warps.hpp"

#include <fmt/core.h>

#include "sim/exec/worker.hpp"

namespace warpscope {

void checkWholeWarp(Block& block, const WarpId& warp, const ptx::Instruction& collective, LaneMask lanes) {
  // The first collective of a composite instruction speaks for it. That of `movmatrix` is not its first part.
  if ((collective.synthetic && collective.partOf != ptx::Opcode::Movmatrix) || !needsWholeWarp(collective)) return;
  Worker& worker = block.worker();
  const bool afterFault = worker.run().fault != LaunchFault::None;
  worker.findings.add({FindingKind::WarpMask, &collective, nullptr, afterFault}, warp.block.index, 1, [&] {
    Finding finding = worker.launch().findingAt(FindingKind::WarpMask, Severity::Error, collective,
                                                fmt::format("reached by {} of {} lanes", laneCount(lanes), kWarpSize),
                                                warp.block.index, warp.thread(firstLane(lanes)));
    finding.message = fmt::format("`{}` needs all lanes of a warp, and only some execute it",
                                  collective.spelling.substr(0, collective.spelling.find(".sync")));
    finding.notes = {"each lane holds a part of the matrix, so a card gives an undefined result, or hangs"};
    finding.fix = warp.lanes != kAllLanes
                      ? "Launch blocks whose size is a multiple of 32."
                      : "Make the conditions around it, and any `return` before it, the same for the whole warp.";
    return finding;
  });
}

}  // namespace warpscope
