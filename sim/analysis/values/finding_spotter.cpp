#include "sim/analysis/values/finding_spotter.hpp"

#include <algorithm>

#include "sim/analysis/guarded_copy.hpp"

namespace warpscope {
namespace {

constexpr size_t kShownBeforeRace = 3, kShownAfterRace = 3;

}  // namespace

uint64_t indexIn(Dim3 extent, Dim3 position) {
  return position.x + uint64_t{extent.x} * (position.y + uint64_t{extent.y} * position.z);
}

void nameWitnesses(Finding& finding, const Launch& launch, uint64_t launchNumber) {
  if (finding.witnesses.empty() && finding.block && finding.thread && !finding.locations.empty()) {
    finding.witnesses.push_back({.blockIndex = indexIn(launch.grid, *finding.block),
                                 .threadIndex = static_cast<uint32_t>(indexIn(launch.block, *finding.thread)),
                                 .where = finding.locations.front().where});
  }
  std::erase_if(finding.witnesses, [&](const Witness& witness) {
    return witness.blockIndex >= launch.grid.count() || witness.threadIndex >= launch.threadsPerBlock();
  });
  for (Witness& witness : finding.witnesses) {
    witness.launch = launchNumber;
    witness.block = launch.grid.positionOf(witness.blockIndex);
    witness.thread = launch.block.positionOf(witness.threadIndex);
  }
}

FindingSpotter::FindingSpotter(Finding& finding, Replay& replay)
    : isInvalidAccess_(finding.kind == FindingKind::OutOfBounds || finding.kind == FindingKind::UseAfterFree ||
                       finding.kind == FindingKind::InvalidAddress || finding.kind == FindingKind::Misaligned) {
  std::map<FollowedWarp*, LaneMask> lanes;
  for (Witness& witness : finding.witnesses) {
    FollowedWarp& warp = replay.follow(witness.blockIndex, witness.threadIndex / kWarpSize);
    warp.keepFor({TraceReason::Kind::Finding});
    lanes[&warp] |= laneBit(witness.threadIndex % kWarpSize);
    suspects_.push_back({&witness, &warp});
  }
  for (const auto& [warp, observed] : lanes) warp->addObserver(*this, observed);
}

void FindingSpotter::mark(Suspect& suspect, FollowedWarp& warp) {
  const Witness moment = warp.mark(suspect.witness->threadIndex % kWarpSize);
  suspect.witness->step = moment.step;
  suspect.witness->instruction = moment.instruction;
}

bool FindingSpotter::ordersRace(const ptx::Instruction& instruction) const {
  const bool shareWarp = suspects_.front().warp == suspects_.back().warp;
  return (instruction.role() == ptx::Role::Barrier && !instruction.has("arrive")) ||
         (shareWarp && instruction.opcode == ptx::Opcode::WarpSync);
}

/// In a loop both threads make their accesses again and again, but those of one block race only between the same
/// barriers.
bool FindingSpotter::hasFoundRace() const {
  const Suspect &first = suspects_.front(), &second = suspects_.back();
  return first.isFound && second.isFound && first.barriersAtRace == second.barriersAtRace;
}

void FindingSpotter::reached(FollowedWarp& warp, const ptx::Instruction& instruction, LaneMask lanes) {
  const SourceLocation& where = warp.names.launch.locationOf(instruction);
  for (Suspect& suspect : suspects_) {
    if (suspect.warp != &warp || !hasLane(lanes, suspect.witness->threadIndex % kWarpSize)) continue;
    if (!suspect.isFound && !suspect.witness->step && where.line == suspect.witness->where.line &&
        where == suspect.witness->where) {
      mark(suspect, warp);
      suspect.isFound = !isInvalidAccess_ && suspect.witness->address == 0;
    }
    const bool exits =
        instruction.opcode == ptx::Opcode::Exit || (instruction.opcode == ptx::Opcode::Ret && warp.function() == 0);
    if (suspects_.size() != 2 || (!exits && !ordersRace(instruction))) continue;
    if (std::exchange(suspect.isAfterRace, false)) {
      suspect.witness->stretch->closing = exits ? SourceLocation() : where;
      suspect.witness->stretch->isOpenEnded = false;
    }
    ++suspect.barriers;
    suspect.lastBarrier = where;
    suspect.recent.clear();
    suspect.accessCount = 0;
  }
}

void FindingSpotter::accessed(FollowedWarp& warp, unsigned lane, const LaneAccess& access) {
  for (Suspect& suspect : suspects_) {
    const Witness& witness = *suspect.witness;
    if (suspect.warp != &warp || witness.threadIndex % kWarpSize != lane) continue;
    if (suspects_.size() == 2) {
      followRacer(suspect, warp, access);
    } else if (!suspect.isFound && !access.site->instruction->hoisted &&
               (isInvalidAccess_ ? !access.isValid : witness.address - access.address < access.site->bytes) &&
               warp.names.launch.locationOf(*access.site->instruction) == witness.where) {
      mark(suspect, warp);
      suspect.isFound = true;
    }
  }
}

void FindingSpotter::followRacer(Suspect& suspect, FollowedWarp& warp, const LaneAccess& access) {
  if (isGuardedCopy(*access.site) || windowOf(access.address) == Window::Local) return;
  Witness& witness = *suspect.witness;
  const bool shareBlock = suspects_.front().warp->block == suspects_.back().warp->block;
  const bool isCandidate =
      !suspect.isFound || (shareBlock && suspect.barriersAtRace != suspect.barriers && !hasFoundRace());
  if (isCandidate && witness.address - access.address < access.site->bytes &&
      warp.names.launch.locationOf(*access.site->instruction) == witness.where) {
    mark(suspect, warp);
    suspect.isFound = suspect.isAfterRace = true;
    suspect.barriersAtRace = shareBlock ? suspect.barriers : 0;
    Stretch& stretch = witness.stretch.emplace(Stretch{.opening = suspect.lastBarrier,
                                                       .racing = static_cast<uint32_t>(suspect.recent.size()),
                                                       .omittedBefore = suspect.accessCount - suspect.recent.size(),
                                                       .isOpenEnded = true});
    for (const LaneAccess& earlier : suspect.recent) stretch.accesses.push_back(warp.names.describe(earlier));
  }
  if (suspect.isAfterRace) {
    Stretch& stretch = *witness.stretch;
    if (stretch.accesses.size() <= stretch.racing + kShownAfterRace) {
      stretch.accesses.push_back(warp.names.describe(access));
    } else {
      ++stretch.omittedAfter;
    }
  }
  ++suspect.accessCount;
  suspect.recent.push_back(access);
  if (suspect.recent.size() > kShownBeforeRace) suspect.recent.pop_front();
}

bool FindingSpotter::isWaitingFor(const FollowedWarp& warp) const {
  // A racer is followed to its next barrier only while that is near.
  constexpr uint64_t kLongestStretch = 4096;
  return std::ranges::any_of(suspects_, [&](const Suspect& suspect) {
    const bool lacksEnd = suspect.isAfterRace && suspect.witness->stretch->omittedAfter < kLongestStretch;
    return suspect.warp == &warp && (suspects_.size() == 2 ? !hasFoundRace() || lacksEnd : !suspect.isFound);
  });
}

void FindingSpotter::conclude() {
  if (suspects_.size() != 2 || hasFoundRace()) return;
  for (const Suspect& suspect : suspects_) suspect.witness->stretch.reset();
}

}  // namespace warpscope
