#include "sim/analysis/tensors/tile_findings.hpp"

#include "sim/analysis/wording.hpp"
#include "sim/exec/array_view.hpp"
#include "sim/ptx/engine_parts.hpp"

namespace warpscope::tiles {
namespace {

bool writes(const Party& party) { return party.site.role != ptx::Role::Load; }

std::string_view nameOf(Actor actor) {
  return actor == Actor::Thread ? "a thread" : actor == Actor::Product ? "`wgmma`" : "a tensor copy";
}

std::string waitFor(Actor actor, Hazard hazard) {
  if (actor == Actor::Load)
    return "Let every warp that uses the tile wait at the copy's mbarrier first, for the phase in which the copy ends. "
           "The bytes that the phase expects must be those of all its copies' whole boxes.";
  const bool isStore = actor == Actor::Store;
  if (hazard == Hazard::AwaitedByOthers) {
    return fmt::format(
        "Signal that the tile is free, at an mbarrier or a barrier, only after `{}`, and wait for that "
        "signal before it is written again.",
        isStore ? "cp.async.bulk.wait_group.read" : "wgmma.wait_group");
  }
  const std::string_view family = isStore ? "cp.async.bulk" : "wgmma";
  if (hazard == Hazard::NotCommitted)
    return fmt::format(
        "Run `{0}.commit_group` and then `{0}.wait_group` before the tile is written again: a wait "
        "ignores what is in no group.",
        family);
  return fmt::format(
      "Run `{}.wait_group` before the tile is written again, or is signalled as free. A wait for N leaves "
      "the newest N groups pending.",
      family);
}

}  // namespace

Actor actorOf(const ptx::Site& site) {
  if (!ptx::isEngineAccess(*site.instruction)) return Actor::Thread;
  if (site.instruction->partOf == ptx::Opcode::Wgmma) return Actor::Product;
  return site.role == ptx::Role::Store ? Actor::Load : Actor::Store;
}

Finding describe(const Launch& launch, Hazard hazard, const Party& earlier, const Party& later, DeviceAddress address) {
  const Actor first = actorOf(earlier.site), second = actorOf(later.site);
  const FindingKind kind = hazard == Hazard::NotFenced    ? FindingKind::MissingFence
                           : hazard == Hazard::NotOrdered ? FindingKind::DataRace
                                                          : FindingKind::MissingWait;
  const auto label = [&](const Party& party) {
    return fmt::format("{} here, by {}thread {}{}", writes(party) ? "written" : "read",
                       actorOf(party.site) == Actor::Thread ? "" : fmt::format("{} of ", nameOf(actorOf(party.site))),
                       positionText(launch.block, party.thread),
                       party.block == later.block ? "" : " of block " + positionText(launch.grid, party.block));
  };
  Finding finding = launch.findingAt(kind, hazard == Hazard::NotFenced ? Severity::Warning : Severity::Error,
                                     *later.site.instruction, label(later), later.block, later.thread);
  launch.blame(finding, *earlier.site.instruction, label(earlier));

  const std::optional<ArrayView> array = findArray(launch, later.site, ptx::Space::Shared, address);
  const std::string access = fmt::format("{} {} {}", nameOf(second), writes(later) ? "writes" : "reads",
                                         array ? array->elementAt(address) : "shared memory");
  if (hazard == Hazard::NotFenced) {
    finding.message = fmt::format("{}, which a thread wrote with no proxy fence since", access);
    finding.notes = {"it reaches shared memory by another way than threads do, and a barrier does not order the two"};
    finding.fix = "Run `fence.proxy.async` in the threads that write, after their stores and before the barrier.";
  } else if (hazard == Hazard::NotOrdered) {
    finding.message = fmt::format("{}, and nothing orders that after a thread's {} of it", access,
                                  writes(earlier) ? "write" : "read");
    finding.fix =
        "Put a barrier between the two, or let the threads arrive at an mbarrier that is awaited before this.";
  } else {
    finding.message =
        fmt::format("{} while {} may still be {} it", access, first == second ? "an earlier one" : nameOf(first),
                    writes(earlier) ? "writing" : "reading");
    finding.notes = {"warpscope does that work at once, so the result may be right here and wrong on a card"};
    finding.fix = waitFor(first, hazard);
  }
  return finding;
}

Finding describeUnfinishedStore(const Launch& launch, const Party& store) {
  Finding finding = launch.findingAt(FindingKind::MissingWait, Severity::Warning, *store.site.instruction,
                                     "never awaited", store.block, store.thread);
  finding.message = "the block ends while a tensor copy may still be reading its shared memory";
  finding.fix = "Run `cp.async.bulk.commit_group` and `cp.async.bulk.wait_group.read 0` before the thread ends.";
  return finding;
}

}  // namespace warpscope::tiles
