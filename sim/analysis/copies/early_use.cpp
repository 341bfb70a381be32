#include "sim/analysis/copies/early_use.hpp"

#include "sim/analysis/wording.hpp"
#include "sim/exec/array_view.hpp"
#include "sim/ptx/copy_groups.hpp"

namespace warpscope::copies {
namespace {

using Cause = EarlyUse::Cause;

std::string fixFor(const EarlyUse& use) {
  const CopySide& copy = use.copy;
  if (copy.kind == CopyKind::BulkIn && !copy.writes())
    return "change the source only after a thread has waited at the copy's mbarrier, with a barrier in between";
  if (copy.kind == CopyKind::BulkIn) {
    return "wait at the copy's mbarrier before using what it brings. Flip the wait's parity with each phase, and give "
           "`expect_tx` the bytes of all copies in that phase";
  }
  if (copy.signalled.time != 0)
    return "wait at the mbarrier that stands for the copy, which is `consumer_wait()` in a pipeline";
  if (use.cause == Cause::WaitAfterBarrier)
    return "wait first, and then meet at the barrier: a thread waits only for the copies that it started itself";
  if (copy.kind == CopyKind::BulkOut && copy.writes()) {
    return "let the thread that starts the copy run `cp.async.bulk.commit_group` and then `cp.async.bulk.wait_group "
           "0`. "
           "With `.read`, that waits only until the source has been read";
  }
  if (copy.kind == CopyKind::BulkOut) {
    return "let the thread that starts the copy run `cp.async.bulk.commit_group` and then "
           "`cp.async.bulk.wait_group.read 0`, with a barrier after that if other threads refill the memory";
  }
  if (use.cause == Cause::NotCommitted) {
    return "commit the copy (`__pipeline_commit()`, `cp.async.commit_group`) and then wait for it: a wait for groups "
           "ignores copies that are in none";
  }
  if (use.lastWait == nullptr) {
    return "wait for the copy (`__pipeline_wait_prior(0)`, `cp.async.wait_group 0`), and do so before the barrier if "
           "other threads use it";
  }
  return "wait for this copy's group before the use, and before the barrier if other threads use it. A wait for N "
         "leaves the newest N groups pending, so a pipeline's last rounds must lower N or commit empty groups";
}

std::string labelOfWait(const EarlyUse& use) {
  if (use.copy.kind == CopyKind::BulkIn) return "the last wait, which is for another phase or another mbarrier";
  if (use.cause == Cause::WaitAfterBarrier) return "this wait has no barrier between it and the use";
  const int64_t spared = use.lastWait->operands.empty() ? 0 : use.lastWait->operands[0].value;
  if (spared == 0) return "the last wait";
  return spared == 1 ? "the last wait, which leaves the newest group pending"
                     : fmt::format("the last wait, which leaves the newest {} groups pending", spared);
}

}  // namespace

Finding describe(const Launch& launch, const EarlyUse& use) {
  const ptx::Site& site = use.access.site;
  const bool reads = site.role == ptx::Role::Load, isCopy = ptx::isPartOfCopy(*site.instruction);
  Finding finding = launch.findingAt(FindingKind::MissingWait, Severity::Error, *site.instruction,
                                     reads ? "read here" : "written here", use.access.warp.block.index, use.thread);
  const std::optional<ArrayView> array = findArray(launch, site, use.access.space, use.address);
  finding.message =
      fmt::format("{} is {}{} while an {} copy may still be {} it", array ? array->elementAt(use.address) : "memory",
                  reads ? "read" : "written", isCopy ? " by a copy" : "", isCopy ? "earlier" : "asynchronous",
                  use.copy.writes() ? "writing" : "reading");
  const std::string copier = use.copiersBlock == use.access.warp.block.index
                                 ? "thread " + positionText(launch.block, use.copy.thread)
                                 : threadText(launch, use.copiersBlock, use.copy.thread);
  launch.blame(finding, *use.copy.site->instruction, copier + " starts the copy here");
  if (use.lastWait != nullptr) finding.locations.push_back({launch.locationOf(*use.lastWait), labelOfWait(use)});
  finding.notes = {"warpscope makes each copy at once, so the result may be right here and wrong on a card"};
  if (isCopy) finding.notes.emplace_back("copies end in any order, even those of one thread");
  finding.fix = fixFor(use);
  return finding;
}

// An H100 let a block's own copies end in 20,000 blocks of 20,000, though the manual does not promise that.
Finding describeEarlyEnd(const Launch& launch, const CopySide& copy, uint64_t copiersBlock, uint64_t owner) {
  const bool isRemote = copiersBlock != owner;
  Finding finding = launch.findingAt(FindingKind::MissingWait, isRemote ? Severity::Error : Severity::Warning,
                                     *copy.site->instruction, "the copy starts here", copiersBlock, copy.thread);
  finding.message =
      fmt::format("block {} may end while a copy{} is still {} its shared memory", positionText(launch.grid, owner),
                  isRemote ? " of another block" : "", copy.writes() ? "writing" : "reading");
  finding.notes = {"a block's shared memory goes to the next block when it ends"};
  finding.fix = copy.kind == CopyKind::BulkOut
                    ? "run `cp.async.bulk.commit_group` and `cp.async.bulk.wait_group.read 0` before the thread ends"
                : copy.writes()
                    ? "wait at the copy's mbarrier before the block ends, or leave out a copy that nothing uses"
                    : "end the kernel with the cluster's `sync()`, after the receiver has waited at its mbarrier";
  return finding;
}

}  // namespace warpscope::copies
