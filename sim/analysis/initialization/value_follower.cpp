#include "sim/analysis/initialization/value_follower.hpp"

#include <algorithm>

#include "sim/analysis/guarded_copy.hpp"
#include "sim/analysis/initialization/padding.hpp"
#include "sim/analysis/initialization/read_wording.hpp"
#include "sim/exec/lanes_where.hpp"
#include "sim/jit/probes.hpp"
#include "sim/memory/shadow.hpp"
#include "sim/ptx/engine_parts.hpp"
#include "sim/ptx/passes/list_probes.hpp"
#include "sim/ptx/passes/mark_missing_values.hpp"
#include "sim/texture/texture.hpp"

namespace warpscope {
namespace {

struct UnsetVariables {
  explicit UnsetVariables(const ptx::KernelPlan& plan)
      : exist(std::ranges::any_of(plan.functions, [](const ptx::FunctionPlan& function) {
          return std::ranges::any_of(function.body, ptx::marksMissingValue);
        })) {}

  bool exist;
};

bool mayMeetUnannounced(const ptx::KernelPlan& plan) {
  return ptx::factsOf<UnsetVariables>(plan).exist ||
         (std::ranges::count(plan.probes, ptx::kProbeOfTexels, &ptx::Probe::operand) != 0 && hasUnwrittenTexels());
}

/// A hoisted load and its guarded copy are one read: the first has the value, and the second the lanes that want it.
const ptx::Instruction& loadBehind(const ptx::Site& site) {
  const ptx::Instruction* load = site.instruction;
  while (isGuardedCopy(site) && !(load->hoisted && load->spelling.data() == site.instruction->spelling.data())) --load;
  return *load;
}

}  // namespace

ValueFollower::ValueFollower(const Launch& launch, LaunchReads& shared)
    : launch_(launch), shared_(shared), table_(launch), hasUnset_(mayMeetUnannounced(launch.plan)) {}

void ValueFollower::startBlock(BlockId block) {
  if (follows(block)) stopFollowing(blocks_[block.slot]);
  if (!hasUnset_) return;
  follow(block);
  FollowedBlock& own = blocks_[block.slot];
  own.warpsBeforeUnset = launch_.warpsPerBlock();
  own.beforeUnset.assign(own.warpsBeforeUnset, kAllLanes);
}

void ValueFollower::follow(BlockId block) {
  wantsToFollow_ = false;
  if (flows_ == nullptr) {
    flows_ = &ptx::factsOf<Flows>(launch_.plan);
    firstProbeWord_ = jit::firstProbeWordOf(launch_.plan);
  }
  if (block.slot >= blocks_.size()) blocks_.resize(block.slot + 1);
  FollowedBlock& own = blocks_[block.slot];
  if (own.marks == nullptr) own.marks = std::make_unique<BlockMarks>(launch_, *flows_, table_);
  own.isFollowed = true;
  ++followedBlocks_;
  setFollowing(true);
}

void ValueFollower::stopFollowing(FollowedBlock& block) {
  block.isFollowed = false;
  block.marks->clear();
  setFollowing(--followedBlocks_ != 0);
}

ValueFollower::OwnRead& ValueFollower::readAt(const ptx::Instruction& instruction, bool isPrivate) {
  OwnRead& own = ownReads_[&instruction];
  if (own.read != nullptr) return own;
  const std::scoped_lock lock(shared_.mutex);
  own.read = shared_.reads.try_emplace(&instruction, std::make_shared<UnwrittenRead>(isPrivate)).first->second;
  own.mark = table_.markOf(own.read);
  return own;
}

void ValueFollower::meetUnwritten(const Access& access, const UnwrittenLanes& lanes) {
  const ptx::Instruction& instruction = loadBehind(access.site);
  const bool arrivesAtOnce = access.site.role == ptx::Role::Atomic, isWanted = !access.site.instruction->hoisted;
  const bool isPrivate = access.space == ptx::Space::Local;
  OwnRead& own = readAt(instruction, isPrivate);
  // The access comes here again once its block is followed.
  wantsToFollow_ |= found_ == nullptr && !arrivesAtOnce && !own.read->hasArrived();
  if (wantsToFollow_) return;

  const LaneMask all = lanes[0] | lanes[1] | lanes[2] | lanes[3];
  own.count += isWanted ? laneCount(all) : 0;
  if (isWanted && access.warp.block.index < own.lowestBlock) {
    const unsigned lane = firstLane(all);
    const size_t element =
        std::ranges::find_if(lanes, [&](LaneMask some) { return hasLane(some, lane); }) - lanes.begin();
    own.lowestBlock = access.warp.block.index;
    own.read->describe(
        own.lowestBlock,
        describeUnwrittenRead(launch_, access, lane, access.address(lane) + element * instruction.type().bytes()));
  }
  if (arrivesAtOnce) return own.read->arrive(std::nullopt);
  if (found_ == nullptr || own.read->hasArrived()) return;
  const Mark flag = isPrivate && own.mark != 0 && mayHavePadding(launch_.plan, access.site) ? kOnlyCopied : 0;
  const LaneMarks marks = LaneMarks::of(own.mark | flag, all);
  for (size_t element = 0; element < lanes.size(); ++element)
    (*found_)[element].add(marks, lanes[element], Shadow::lowBits(instruction.type().bits()));
}

void ValueFollower::meetInherited(const Access& access, unsigned lane, unsigned element,
                                  const std::shared_ptr<UnwrittenRead>& read) {
  if (read->hasArrived()) return;
  metReads_.insert(read);
  if (found_ != nullptr) {
    (*found_)[element].add(lane, table_.markOf(read), Shadow::lowBits(access.site.instruction->type().bits()));
  } else if (access.site.role == ptx::Role::Atomic) {
    table_.arrive(*read, *access.site.instruction, "goes into an atomic operation here");
  } else {
    wantsToFollow_ = true;
  }
}

LaneMarks ValueFollower::meetUnset(const ptx::Instruction& instruction, const WarpId& warp, LaneMask lanes) {
  OwnRead& own = readAt(instruction, true);
  if (std::exchange(own.lowestBlock, 0) != 0)
    own.read->describe(warp.block.index, describeMissingValue(launch_, instruction));
  if (own.mark == 0 || own.read->hasArrived()) return {};
  return LaneMarks::of(own.mark | (ptx::missingValueOf(instruction).mayBePadding ? kOnlyCopied : 0), lanes);
}

void ValueFollower::meetTexels(const ptx::Instruction& instruction, const WarpId& warp, const ptx::Segment& segment,
                               LaneMask lanes) {
  if (lanes == 0) return;
  OwnRead& own = readAt(instruction, false);
  own.count += laneCount(lanes);
  if (warp.block.index < own.lowestBlock) {
    own.lowestBlock = warp.block.index;
    own.read->describe(own.lowestBlock, describeUnwrittenTexel(launch_, instruction, warp, firstLane(lanes)));
  }
  RegisterMarks& registers = blocks_[warp.block.slot].marks->registersOf(warp);
  registers.enter(segment, lanes);
  const LaneMarks marks = LaneMarks::of(own.read->hasArrived() ? 0 : own.mark, lanes);
  instruction.forEachWritten([&](uint32_t index) { registers.write(flows_->slotOf(segment.function, index), marks); });
}

// `saw` gets the addresses that the kernel has, so this goes back to those too.
void ValueFollower::accessedRemotely(const Access& access, BlockId owner) {
  Access mapped = access;
  mapped.origin += distanceToRank(owner.slot % launch_.blocksPerCluster());
  if (!follows(access.warp.block)) {
    checkInOwner(mapped);
    if (!wantsToFollow()) return;
    follow(access.warp.block);
  }
  passIfOrdered(mapped);
}

void ValueFollower::checkInOwner(const Access& access) {
  const uint32_t blocks = launch_.blocksPerCluster(), rank = remoteRankOf(access.address(firstLane(access.lanes)));
  if (rank >= blocks) return checkFollowed(access);
  // The slot says whose memory it is, and the rest whose access.
  WarpId visitor = access.warp;
  visitor.block.slot += rank - visitor.block.slot % blocks;
  checkFollowed({visitor, access.site, access.space, access.lanes, access.bases, access.origin - distanceToRank(rank),
                 access.values, access.wrote, access.shape});
}

void ValueFollower::saw(const Access& access) {
  if (access.lanes == 0 || !follows(access.warp.block)) return;
  SeenAccess& seen = seen_.emplace_back(SeenAccess{&access.site, access.lanes, access.origin, {}});
  std::copy_n(access.bases, kWarpSize, seen.bases.begin());
}

void ValueFollower::ended(const WarpId& warp, const ptx::Segment& segment, LaneMask lanes) {
  if (!follows(warp.block)) return;
  RegisterMarks& registers = blocks_[warp.block.slot].marks->registersOf(warp);
  const Flows::OfSegment& code = flows_->segments[segment.index];
  const jit::Row<>* const probes = &warp.operands->word(firstProbeWord_);
  auto seen = seen_.begin();
  registers.enter(segment, lanes);
  for (const Flow& flow : code.flows) {
    if (flow.kind == Flow::Kind::Access) {
      if (seen == seen_.end() || seen->site->instruction != flow.instruction) continue;
      pass({warp, *seen->site, seen->site->space, seen->lanes, seen->bases.data(), seen->origin});
      registers.enter(segment, lanes);
      ++seen;
    } else if (flow.kind == Flow::Kind::Unset) {
      registers.write(flow.destination, meetUnset(*flow.instruction, warp, lanes));
    } else if (flow.kind == Flow::Kind::Texels) {
      const jit::Row<>& probe = probes[code.sourcesOf(flow).front().probe];
      meetTexels(*flow.instruction, warp, segment, lanesWhere(lanes, [&](unsigned lane) { return probe[lane] != 0; }));
      registers.enter(segment, lanes);
    } else if (!registers.empty()) {
      registers.execute(flow, code.sourcesOf(flow), probes);
    }
  }
  seen_.clear();
  if (segment.ending != ptx::Segment::Ending::OrderedAccess) leave(warp, segment, lanes);
}

void ValueFollower::passIfOrdered(const Access& access) {
  // An engine, too, accesses memory after its segment has ended.
  if (access.site.ordered || ptx::isEngineAccess(*access.site.instruction)) pass(access);
}

void ValueFollower::leave(const WarpId& warp, const ptx::Segment& segment, LaneMask lanes) {
  FollowedBlock& block = blocks_[warp.block.slot];
  RegisterMarks& registers = block.marks->registersOf(warp);
  registers.leave();
  if (block.warpsBeforeUnset != 0 && !flows_->segments[segment.index].leadsToUnset) {
    LaneMask& before = block.beforeUnset[warp.index];
    const LaneMask left = before & warp.lanes & ~lanes;
    if (std::exchange(before, left) != 0 && left == 0) --block.warpsBeforeUnset;
  }
  if (block.warpsBeforeUnset == 0 && registers.empty() && block.marks->empty()) stopFollowing(block);
}

void ValueFollower::pass(const Access& access) {
  const auto spaceAt = [&](unsigned lane) { return spaceOf(access.address(lane)); };
  const auto followsOn = [&](unsigned lane) {
    return lane != 0 && access.bases[lane] - access.bases[lane - 1] == access.site.bytes;
  };
  for (LaneMask rest = access.lanes; rest != 0;) {
    Access part = access;
    if (access.space == ptx::Space::Generic) {
      part.space = spaceAt(firstLane(rest));
      part.lanes = lanesWhere(rest, [&](unsigned lane) { return spaceAt(lane) == part.space; });
    }
    const bool mayBeRemote = part.space == ptx::Space::Shared && launch_.sharesMemoryInClusters();
    if (mayBeRemote) {
      const uint32_t rank = remoteRankOf(access.address(firstLane(rest)));
      part.lanes =
          lanesWhere(part.lanes & rest, [&](unsigned lane) { return remoteRankOf(access.address(lane)) == rank; });
    }
    if (part.space != ptx::Space::Local) part.shape.continuing = lanesWhere(part.lanes, followsOn) & part.lanes << 1;
    ElementMarks found;
    found_ = &found;
    mayBeRemote ? checkInOwner(part) : checkFollowed(part);
    found_ = nullptr;
    blocks_[access.warp.block.slot].marks->pass(part, found);
    rest &= ~part.lanes;
  }
}

void ValueFollower::absorb(ValueFollower& other) {
  for (const auto& [instruction, theirs] : other.ownReads_) {
    OwnRead& own = ownReads_[instruction];
    own.read = theirs.read;
    own.count += theirs.count;
    own.lowestBlock = std::min(own.lowestBlock, theirs.lowestBlock);
  }
  metReads_.merge(other.metReads_);
}

void ValueFollower::report(LaunchResults& results) {
  for (const auto& [instruction, own] : ownReads_) {
    if (own.lowestBlock == UINT64_MAX) continue;
    std::optional<Finding> finding = own.read->conclude(std::max<uint64_t>(own.count, 1));
    if (!finding) continue;
    results.findings.push_back(std::move(*finding));
    metReads_.insert(own.read);
  }
}

}  // namespace warpscope
