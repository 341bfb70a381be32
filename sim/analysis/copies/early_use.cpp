#include "sim/analysis/copies/early_use.hpp"

#include "sim/analysis/wording.hpp"
#include "sim/exec/array_view.hpp"

namespace warpscope::copies {
namespace {

using Cause = EarlyUse::Cause;

std::string fixFor(const EarlyUse& use) {
  if (use.kind == CopyKind::BulkIn) return "wait at the copy's mbarrier before using what it brings";
  if (use.cause == Cause::WaitAfterBarrier)
    return "wait first, and then meet at the barrier: a thread waits only for the copies that it started itself";
  if (use.kind == CopyKind::BulkOut) {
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
  if (use.cause == Cause::WaitAfterBarrier) return "this wait has no barrier between it and the use";
  const int64_t spared = use.lastWait->operands.empty() ? 0 : use.lastWait->operands[0].value;
  if (spared == 0) return "the last wait";
  return spared == 1 ? "the last wait, which leaves the newest group pending"
                     : fmt::format("the last wait, which leaves the newest {} groups pending", spared);
}

}  // namespace

Finding describe(const Launch& launch, const EarlyUse& use) {
  const ptx::Site& site = use.access.site;
  const bool reads = site.role == ptx::Role::Load;
  Finding finding = launch.findingAt(FindingKind::MissingWait, Severity::Error, *site.instruction,
                                     reads ? "read here" : "written here", use.access.warp.block.index, use.thread);
  const std::optional<ArrayView> array = findArray(launch, site, ptx::Space::Shared, use.address);
  finding.message = fmt::format("{} is {} while an asynchronous copy may still be {} it",
                                array ? array->elementAt(use.address) : "shared memory", reads ? "read" : "written",
                                use.kind == CopyKind::BulkOut ? "reading" : "writing");
  launch.blame(finding, use.copy,
               fmt::format("thread {} starts the copy here", positionText(launch.block, use.copier)));
  if (use.lastWait != nullptr) finding.locations.push_back({launch.locationOf(*use.lastWait), labelOfWait(use)});
  finding.notes = {"warpscope makes each copy at once, so the result may be right here and wrong on a card"};
  finding.fix = fixFor(use);
  return finding;
}

}  // namespace warpscope::copies
