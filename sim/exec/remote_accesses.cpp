#include "sim/exec/remote_accesses.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/exec/access_faults.hpp"
#include "sim/exec/worker.hpp"
#include "sim/ptx/mbarrier.hpp"

namespace warpscope {
namespace {

bool isMappedAddress(const ptx::Site& site, DeviceAddress address) {
  const bool isShared = site.space == ptx::Space::Shared ||
                        (site.space == ptx::Space::Generic && address - baseOf(Window::Shared) <= UINT32_MAX);
  return isShared && remoteRankOf(address) <= kLargestCluster;
}

/// A wait is only for a block's own mbarriers, and `.shared` alone means a block's own memory.
bool reachesOtherBlocks(const ptx::Site& site) {
  const ptx::Instruction& instruction = *site.instruction;
  return !ptx::waitsAtMbarrier(instruction) &&
         (site.space == ptx::Space::Generic || instruction.has("shared::cluster"));
}

bool mapsAddresses(const ptx::KernelPlan& plan) {
  return std::ranges::any_of(plan.functions, [](const ptx::FunctionPlan& function) {
    return std::ranges::count(function.body, ptx::Opcode::Mapa, &ptx::Instruction::opcode) != 0;
  });
}

void describeAbsentRank(Finding& finding, const Launch& launch, uint32_t rank) {
  finding.message = fmt::format("access to the shared memory of a block with {}, in a cluster of {}",
                                rank < kLargestCluster ? fmt::format("rank {}", rank) : "a negative or very large rank",
                                launch.say.count(launch.blocksPerCluster(), "block"));
  finding.fix =
      launch.isExplicitCluster
          ? "Keep the rank below `num_blocks()`. It counts within the cluster, whereas `blockIdx` counts in the grid."
          : "Give the cluster's size, with `__cluster_dims__` or `cudaLaunchAttributeClusterDimension`. "
            "Without either, each block is a cluster of its own.";
}

void describeLocalInstruction(Finding& finding, const ptx::Instruction& instruction, uint32_t rank) {
  finding.message = fmt::format("`{}` is given an address in the block of rank {}, but reaches only its own block",
                                instruction.spelling, rank);
  finding.fix = ptx::waitsAtMbarrier(instruction)
                    ? "Wait at an mbarrier of the thread's own block, and let the other block arrive there."
                    : "Use the instruction's `.shared::cluster` form, or a generic address.";
}

}  // namespace

std::byte* resolveRemoteAccess(const jit::Thread& thread, const ptx::Site& site, DeviceAddress address) {
  Block& block = Block::of(thread);
  if (!block.worker().launch().sharesMemoryInClusters() || !isMappedAddress(site, address)) return nullptr;
  const Block* const owner = block.peer(remoteRankOf(address));
  if (owner == nullptr || !reachesOtherBlocks(site)) return nullptr;
  const DeviceAddress own = block.ownSharedAddress(address);
  return owner->regionAt(thread, site.space, own).bytesAt(own, site.bytes);
}

std::optional<bool> reportInvalidRemoteAccess(const jit::Thread& thread, const ptx::Site& site, DeviceAddress address) {
  Block& block = Block::of(thread);
  Worker& worker = block.worker();
  const Launch& launch = worker.launch();
  if (!isMappedAddress(site, address) || !mapsAddresses(launch.plan)) return std::nullopt;
  const uint32_t rank = remoteRankOf(address);
  const bool isAbsent = block.peer(rank) == nullptr;
  // All blocks have the same arrays, so an overrun is described as one of the thread's own.
  if (!isAbsent && reachesOtherBlocks(site)) return reportInvalidAccess(thread, site, address - distanceToRank(rank));

  worker.findings.add({FindingKind::InvalidAddress, site.instruction}, block.rankOf(thread), 1, [&] {
    Finding finding = launch.findingAt(FindingKind::InvalidAddress, Severity::Error, *site.instruction, "",
                                       block.id().index, thread.index);
    isAbsent ? describeAbsentRank(finding, launch, rank) : describeLocalInstruction(finding, *site.instruction, rank);
    return finding;
  });
  // An H100 gives cudaErrorLaunchFailure for the first, and cudaErrorIllegalInstruction for the others.
  worker.run().noteFault(isAbsent && rank < kLargestCluster ? LaunchFault::Trap : LaunchFault::Unsupported);
  return true;
}

}  // namespace warpscope
