#include "sim/analysis/initialization/value_follower.hpp"

#include <algorithm>

#include "sim/analysis/guarded_copy.hpp"
#include "sim/analysis/initialization/read_wording.hpp"
#include "sim/exec/lanes_where.hpp"
#include "sim/ptx/passes/mark_missing_values.hpp"
#include "sim/ptx/passes/passes.hpp"

namespace warpscope {
namespace {

/// Following is slow, and blocks mostly do the same. After this many of a warp's instructions, a host thread takes on
/// only the grid's first and last block, and a few for each read.
constexpr uint64_t kStepsToFollowAll = 1'000'000, kStepsOfAccess = 16;
constexpr unsigned kFewestBlocksOfSite = 2;

}  // namespace

void ValueFollower::startBlock(BlockId block) {
  if (follows(block)) {
    blocks_[block.slot] = {};
    setFollowing(--followedBlocks_ != 0);
  }
  if (isFirstOrLast(block) && ptx::marksMissingValue(launch_.plan.functions.front().body.front())) follow(block);
}

void ValueFollower::follow(BlockId block) {
  wantsToFollow_ = false;
  if (block.slot >= blocks_.size()) blocks_.resize(block.slot + 1);
  blocks_[block.slot] = {std::make_unique<BlockMarks>(launch_, table_),
                         std::vector<const ptx::Segment*>(launch_.warpsPerBlock())};
  ++followedBlocks_;
  setFollowing(true);
}

bool ValueFollower::askToFollow(const Access& access) {
  if (wantsToFollow_) return true;
  unsigned& blocks = blocksOf_[access.site.index];
  wantsToFollow_ = steps_ < kStepsToFollowAll || blocks < kFewestBlocksOfSite || isFirstOrLast(access.warp.block);
  blocks += wantsToFollow_ ? 1 : 0;
  return wantsToFollow_;
}

template <typename Describe>
const std::shared_ptr<UnwrittenRead>& ValueFollower::count(const ptx::Instruction& instruction, bool isPrivate,
                                                           BlockId block, Describe describe) {
  OwnRead& own = ownReads_[&instruction];
  if (own.read == nullptr) {
    const std::scoped_lock lock(shared_.mutex);
    own.read = shared_.reads.try_emplace(&instruction, std::make_shared<UnwrittenRead>(isPrivate)).first->second;
  }
  if (block.index < own.lowestBlock) own.read->describe(own.lowestBlock = block.index, describe());
  ++own.count;
  return own.read;
}

void ValueFollower::meetUnwritten(const Access& access, unsigned lane, unsigned elements) {
  const ptx::Instruction& instruction = *access.site.instruction;
  // A guarded copy has no result to follow, and is made only where the value is chosen.
  const bool arrivesAtOnce = access.site.role == ptx::Role::Atomic || isGuardedCopy(access.site);
  const auto known = ownReads_.find(&instruction);
  const bool isSettled = arrivesAtOnce || (known != ownReads_.end() && known->second.read->hasArrived());
  if (found_ == nullptr && !isSettled && askToFollow(access)) return;

  const bool isPrivate = access.space == ptx::Space::Local;
  const auto& read = count(instruction, isPrivate, access.warp.block, [&] {
    const DeviceAddress address = access.address(lane) + firstLane(elements) * instruction.type().bytes();
    return describeUnwrittenRead(launch_, access, lane, address);
  });
  if (read->hasArrived()) return;
  if (arrivesAtOnce) return read->arrive(std::nullopt);
  if (found_ == nullptr) return read->noteUnfollowed();
  const Mark mark = table_.markOf(read);
  for (const unsigned element : LanesOf(mark == 0 ? 0 : elements))
    (*found_)[element].add(lane, mark | (isPrivate ? kOnlyCopied : 0));
}

void ValueFollower::meetInherited(const Access& access, unsigned lane, unsigned element,
                                  const std::shared_ptr<UnwrittenRead>& read) {
  if (read->hasArrived()) return;
  metReads_.insert(read);
  if (found_ != nullptr) {
    (*found_)[element].add(lane, table_.markOf(read));
  } else if (access.site.role == ptx::Role::Atomic) {
    table_.arrive(*read, *access.site.instruction, "goes into an atomic operation here");
  } else {
    askToFollow(access);
  }
}

void ValueFollower::saw(const Access& access) {
  if (access.lanes == 0 || !follows(access.warp.block)) return;
  SeenAccess& seen = seen_.emplace_back(SeenAccess{&access.site, access.lanes, {}});
  for (const unsigned lane : LanesOf(access.lanes)) seen.bases[lane] = access.origin + access.bases[lane];
}

void ValueFollower::ended(const WarpId& warp, const ptx::Segment& segment, LaneMask lanes) {
  if (!follows(warp.block)) return;
  blocks_[warp.block.slot].lastSegments[warp.index] = &segment;
  RegisterMarks& registers = blocks_[warp.block.slot].marks->registersOf(warp);
  steps_ += segment.instructions.size();
  auto seen = seen_.begin();
  for (const ptx::Instruction& instruction : segment.instructions) {
    registers.enter(segment, lanes);
    if (seen != seen_.end() && seen->site->instruction == &instruction) {
      pass({warp, *seen->site, seen->site->space, seen->lanes, seen->bases.data()}, segment);
      ++seen;
    } else if (instruction.synthetic && ptx::marksMissingValue(instruction) && lanes != 0) {
      const Mark mark = table_.markOf(count(instruction, true, warp.block, [&] {
        return describeMissingValue(launch_, instruction, warp, firstLane(lanes));
      }));
      LaneMarks marks;
      for (const unsigned lane : LanesOf(mark == 0 ? 0 : lanes)) marks.add(lane, mark | kOnlyCopied);
      registers.write(instruction.operands[0], marks);
    } else if (!registers.empty() && !ptx::isSite(instruction)) {
      registers.execute(instruction);
    }
  }
  seen_.clear();
}

void ValueFollower::passIfOrdered(const Access& access) {
  if (!access.site.ordered) return;
  const auto endsWithIt = [&](const ptx::Segment& segment) { return &segment.last() == access.site.instruction; };
  const ptx::Segment*& last = blocks_[access.warp.block.slot].lastSegments[access.warp.index];
  if (last == nullptr || !endsWithIt(*last)) last = &*std::ranges::find_if(launch_.plan.segments, endsWithIt);
  pass(access, *last);
}

void ValueFollower::pass(const Access& access, const ptx::Segment& segment) {
  const auto spaceAt = [&](unsigned lane) {
    return access.space == ptx::Space::Generic ? spaceOf(access.address(lane)) : access.space;
  };
  for (LaneMask rest = access.lanes; rest != 0;) {
    Access part = access;
    part.space = spaceAt(firstLane(rest));
    part.lanes = lanesWhere(rest, [&](unsigned lane) { return spaceAt(lane) == part.space; });
    ElementMarks found;
    found_ = &found;
    checkFollowed(part);
    found_ = nullptr;
    blocks_[access.warp.block.slot].marks->pass(part, segment, found);
    steps_ += kStepsOfAccess;
    rest &= ~part.lanes;
  }
}

void ValueFollower::absorb(ValueFollower& other) {
  for (const auto& [instruction, theirs] : other.ownReads_) {
    OwnRead& own = ownReads_[instruction];
    own.read = theirs.read;
    own.count += theirs.count;
  }
  metReads_.merge(other.metReads_);
}

void ValueFollower::report(LaunchResults& results) {
  for (const auto& [instruction, own] : ownReads_) {
    std::optional<Finding> finding = own.read->conclude(own.count);
    if (!finding) continue;
    results.findings.push_back(std::move(*finding));
    metReads_.insert(own.read);
  }
}

}  // namespace warpscope
