#include "sim/exec/tensors/engine_access.hpp"

#include "sim/exec/worker.hpp"

namespace warpscope {

void announceWhole(Block& block, const EngineAccess& access) {
  if (access.addresses.empty()) return;
  for (Listener* listener : block.worker().listeners().synchronization) listener->engineAccessed(access);
}

void announcePart(Block& block, const WarpId& warp, const ptx::Site& site, std::span<const DeviceAddress> addresses,
                  uint64_t shift, const uint32_t* values) {
  Worker& worker = block.worker();
  const Listeners& listeners = worker.listeners();
  if (listeners.accesses.empty() && listeners.accessTotals.empty()) return;

  jit::Row<uint64_t> bases{};
  std::ranges::copy(addresses, bases.begin());
  AccessShape shape;
  for (unsigned lane = 1; lane < kWarpSize; ++lane)
    shape.continuing |= bases[lane] == bases[lane - 1] + site.bytes ? kLaneBits[lane] : 0;
  if (site.space == ptx::Space::Shared) {
    shape.inOneArray = shift == 0;
  } else {
    const auto [lowest, highest] = std::ranges::minmax(addresses);
    const Region region = worker.launch().memory.regionAt(lowest);
    if (region.bytesAt(highest, site.bytes) != nullptr) shape = {true, region.allocation, shape.continuing};
  }
  const LaneMask lanes = firstLanes(addresses.size());
  const LaneMask wrote = site.role == ptx::Role::Atomic ? lanes : 0;
  listeners.announce({warp, site, site.space, lanes, bases.data(), shift, values, wrote, shape});
  worker.segmentLog().attended(warp.block);  // A `Follower` may have begun.
}

void reportEngineFault(const jit::Thread& thread, const ptx::Instruction& instruction, const EngineFault& fault) {
  const Block& block = Block::of(thread);
  Worker& worker = block.worker();
  const bool afterFault = fault.onCard == LaunchFault::None && worker.run().fault != LaunchFault::None;
  if (fault.onCard != LaunchFault::None) worker.run().noteFault(fault.onCard);
  worker.findings.add({fault.kind, &instruction, nullptr, afterFault}, block.rankOf(thread), 1, [&] {
    Finding finding =
        worker.launch().findingAt(fault.kind, Severity::Error, instruction, "", block.id().index, thread.index);
    finding.message = fault.message;
    finding.fix = fault.fix;
    return finding;
  });
}

}  // namespace warpscope
