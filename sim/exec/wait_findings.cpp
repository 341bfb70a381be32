#include "sim/exec/wait_findings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "sim/base/text.hpp"
#include "sim/exec/worker.hpp"
#include "sim/ptx/mbarrier.hpp"

namespace warpscope {
namespace {

using Ending = ptx::Segment::Ending;

constexpr size_t kWarpsListed = 32;

std::string_view doingAt(const ptx::Segment& segment) {
  switch (segment.ending) {
    case Ending::Barrier:
      return isClusterBarrier(segment.last()) ? "waiting at the cluster's barrier" : "waiting at this barrier";
    case Ending::Collective: return "waiting here for the other lanes of the mask";
    case Ending::OrderedAccess: return ptx::waitsAtMbarrier(segment.last()) ? "waiting at an mbarrier" : "polling here";
    default: return segment.jumpsBack ? "in this loop" : "here";
  }
}

/// Those that poll or loop are the cause, and those at barriers only wait for them.
bool onlyWaitsForOthers(const WarpPosition& position) {
  return position.segment->ending == Ending::Barrier || position.segment->ending == Ending::Collective;
}

void addPositions(Finding& finding, const Launch& launch, const std::vector<WarpPosition>& positions) {
  std::vector<std::pair<const ptx::Segment*, uint64_t>> places;
  for (const WarpPosition& position : positions) {
    auto place = std::ranges::find(places, position.segment, &decltype(places)::value_type::first);
    if (place == places.end()) place = places.insert(place, {position.segment, 0});
    place->second += laneCount(position.lanes);

    if (finding.notes.size() == kWarpsListed) continue;
    finding.notes.push_back(launch.say("{{block}} {}, warp {}, {}: line {}", position.block, position.warp,
                                       laneList(position.lanes), launch.locationOf(position.segment->last()).line));
    if (position.stall) finding.notes.back() += ", at " + position.stall->lack;
  }
  if (positions.size() > kWarpsListed)
    finding.notes.push_back(fmt::format("and {} more", positions.size() - kWarpsListed));
  for (const auto& [segment, threads] : places) {
    finding.locations.push_back({launch.locationOf(segment->last()),
                                 fmt::format("{} {}", launch.say.count(threads, "{{thread}}"), doingAt(*segment))});
  }
  if (positions.empty()) return;
  const WarpPosition& first = positions.front();
  finding.block = launch.grid.positionOf(first.block);
  finding.thread = launch.block.positionOf(first.warp * kWarpSize + firstLane(first.lanes));
}

void describeDeadlock(Finding& finding, const GridRun& run, const std::vector<WarpPosition>& positions) {
  finding.kind = FindingKind::Deadlock;
  if (!positions.empty() && positions.front().stall) {
    const MbarrierStall& stall = *positions.front().stall;
    finding.message = "the kernel can never finish: threads wait at " + stall.lack;
    if (stall.related) finding.locations.push_back(*stall.related);
    finding.fix = stall.fix;
    return;
  }
  const bool polls = !positions.empty() && !onlyWaitsForOthers(positions.front());
  const bool blocksLeft =
      polls && !positions.front().blockIsDeadlocked && run.finishedBlocks + run.mostResident < run.launch.grid.count();
  const Terms say = run.launch.say;
  finding.message =
      polls ? say("the kernel can never finish: its {{threads}} wait for a value that no running {{thread}} will write")
            : say("the kernel can never finish: its {{threads}} wait at barriers that the others will not reach");
  if (blocksLeft) {
    finding.fix =
        say("The card holds {} of these {{blocks}} at once, and starts the rest only when some finish. If {{blocks}} "
            "wait for "
            "one another, launch no more than that, or end the kernel and launch another.",
            grouped(run.mostResident));
  } else {
    finding.fix =
        polls ? say("Check that some {{thread}} writes the awaited value, and that it gets there without waiting for "
                    "these {{threads}} first.")
              : say("Make every {{thread}} that a barrier counts on reach that same barrier.");
  }
}

/// On a card each side would wait for the other for ever.
void showWhereLanesWait(Finding& finding, Block& block, const WarpId& warp, LaneMask missing) {
  const Launch& launch = block.worker().launch();
  std::map<uint32_t, LaneMask> lanesAt;
  for (const Path& path : block.warps()[warp.index]->haltedPaths()) {
    if ((path.lanes & missing) != 0) lanesAt[path.segment] |= path.lanes & missing;
  }
  for (const auto& [stop, lanes] : lanesAt) {
    const ptx::Segment& segment = launch.plan.segments[stop];
    finding.locations.push_back(
        {launch.locationOf(segment.last()), fmt::format("{} {}", laneList(lanes), doingAt(segment))});
  }
  finding.notes.emplace_back("the lanes on each side wait for those on the other, so a card may hang here");
}

}  // namespace

void reportWrongMask(Block& block, const WarpId& warp, const ptx::Instruction& collective, LaneMask members,
                     LaneMask group, LaneMask missing) {
  Worker& worker = block.worker();
  const bool afterFault = worker.run().fault != LaunchFault::None;
  worker.findings.add({FindingKind::WarpMask, &collective, nullptr, afterFault}, warp.block.index, 1, [&] {
    const LaneMask outsiders = group & ~members;
    Finding finding = worker.launch().findingAt(FindingKind::WarpMask, Severity::Error, collective,
                                                fmt::format("reached by {}", laneList(group)), warp.block.index,
                                                warp.thread(firstLane(outsiders != 0 ? outsiders : group)));
    finding.message =
        outsiders != 0
            ? fmt::format("the mask {:#010x} leaves out {}, which executed this too", members, laneList(outsiders))
            : fmt::format("the mask {:#010x} names {}, which never executed this with the same mask", members,
                          laneList(missing));
    if (outsiders == 0) showWhereLanesWait(finding, block, warp, missing);
    finding.fix =
        "Give a mask of exactly the lanes that get here: compute it with `__ballot_sync` before the branch, or "
        "move the call out of the branch.";
    return finding;
  });
}

void notePositions(Block& block, std::vector<WarpPosition>& positions) {
  for (const std::unique_ptr<Warp>& warp : block.warps()) {
    std::map<uint32_t, LaneMask> lanesAt;
    for (const Path& path : warp->haltedPaths()) lanesAt[path.segment] |= path.lanes;
    for (const auto& [segment, lanes] : lanesAt) {
      const ptx::Segment& stop = block.worker().launch().plan.segments[segment];
      positions.push_back({block.id().index, warp->id().index, lanes, &stop, block.isDeadlocked,
                           explainStall(block, *warp, firstLane(lanes), stop)});
    }
  }
}

Finding describeCancellation(const GridRun& run, std::vector<WarpPosition> positions, double timeoutSeconds) {
  if (std::ranges::any_of(positions, &WarpPosition::blockIsDeadlocked)) {
    std::erase_if(positions, [](const WarpPosition& position) { return !position.blockIsDeadlocked; });
  }
  std::ranges::sort(positions, {}, [](const WarpPosition& position) {
    return std::tuple(onlyWaitsForOthers(position),
                      position.stall ? std::optional(position.stall->cause) : std::nullopt, position.block,
                      position.warp, firstLane(position.lanes));
  });

  Finding finding{.kernel = run.launch.kernelName};
  addPositions(finding, run.launch, positions);
  const std::string progress = fmt::format("{} of {} finished", grouped(run.finishedBlocks),
                                           run.launch.say.count(run.launch.grid.count(), "{{block}}"));
  if (run.cancellation == GridRun::Cancellation::Deadlock) {
    describeDeadlock(finding, run, positions);
    if (run.hooks.explainDeadlock) run.hooks.explainDeadlock(finding);
  } else if (run.cancellation == GridRun::Cancellation::Timeout) {
    finding.kind = FindingKind::Timeout;
    finding.message = fmt::format("the kernel was stopped by the timeout of {} s, with {}", timeoutSeconds, progress);
    finding.fix = "If the loop shown should have ended, check its condition. Otherwise raise `--timeout`.";
  } else {
    finding.kind = FindingKind::ProgramEnded;
    finding.severity = Severity::Note;
    finding.message = fmt::format("the kernel was interrupted with {}", progress);
  }
  return finding;
}

}  // namespace warpscope
