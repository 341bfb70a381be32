#pragma once

#include <map>
#include <set>

#include "sim/analysis/analysis.hpp"
#include "sim/analysis/initialization/block_marks.hpp"
#include "sim/exec/follower.hpp"

namespace warpscope {

/// The reads of one launch, by instruction, which its host threads share.
struct LaunchReads {
  std::mutex mutex;
  std::map<const ptx::Instruction*, std::shared_ptr<UnwrittenRead>> reads;
};

/// Follows unwritten values through a block, from the read of one until the block holds none any more. The block's code
/// runs as ever, and this goes over each segment again with marks in place of values. A subclass finds the reads.
class ValueFollower : public Follower {
 public:
  ValueFollower(const Launch& launch, LaunchReads& shared);

  void accessedRemotely(const Access& access, BlockId owner) override;
  void saw(const Access& access) final;
  void ended(const WarpId& warp, const ptx::Segment& segment, LaneMask lanes) final;

  void absorb(ValueFollower& other);
  void report(LaunchResults& results);
  /// As `UnwrittenReadSource`, after `report`.
  const std::set<std::shared_ptr<UnwrittenRead>>& unwrittenReads() const { return metReads_; }

 protected:
  /// For each element of an access, the lanes in which nothing has written it.
  using UnwrittenLanes = std::array<LaneMask, std::tuple_size_v<ElementMarks>>;

  /// Checks an access of a followed block, in one space.
  virtual void checkFollowed(const Access& access) = 0;

  bool follows(BlockId block) const { return block.slot < blocks_.size() && blocks_[block.slot].isFollowed; }
  void startBlock(BlockId block);
  /// Whether the access that was just checked is the first of its block to follow. Then `follow` must be called.
  bool wantsToFollow() const { return wantsToFollow_; }
  void follow(BlockId block);
  /// For each access of a followed block that `accessed` hears of.
  void passIfOrdered(const Access& access);

  void meetUnwritten(const Access& access, const UnwrittenLanes& lanes);
  /// An element holds what an earlier read has led to.
  void meetInherited(const Access& access, unsigned lane, unsigned element, const std::shared_ptr<UnwrittenRead>& read);

  const Launch& launch_;

 private:
  struct OwnRead {
    std::shared_ptr<UnwrittenRead> read;
    uint64_t count = 0, lowestBlock = UINT64_MAX;
    Mark mark = 0;
  };
  struct FollowedBlock {
    bool isFollowed = false;
    std::unique_ptr<BlockMarks> marks;
    /// By warp: the lanes that may yet come to an unset variable or a texel, which no access would announce.
    std::vector<LaneMask> beforeUnset;
    uint32_t warpsBeforeUnset = 0;
  };
  struct SeenAccess {
    const ptx::Site* site;
    LaneMask lanes;
    uint64_t origin;
    std::array<uint64_t, kWarpSize> bases;
  };

  OwnRead& readAt(const ptx::Instruction& instruction, bool isPrivate);
  LaneMarks meetUnset(const ptx::Instruction& instruction, const WarpId& warp, LaneMask lanes);
  void meetTexels(const ptx::Instruction& instruction, const WarpId& warp, const ptx::Segment& segment, LaneMask lanes);
  void pass(const Access& access);
  /// Has the access checked against the shared memory of the block that its lanes all point into.
  void checkInOwner(const Access& access);
  void leave(const WarpId& warp, const ptx::Segment& segment, LaneMask lanes);
  void stopFollowing(FollowedBlock& block);

  LaunchReads& shared_;
  MarkTable table_;
  const bool hasUnset_;
  const Flows* flows_ = nullptr;  ///< Once a block is followed.
  uint32_t firstProbeWord_ = 0;
  std::map<const ptx::Instruction*, OwnRead> ownReads_;
  std::set<std::shared_ptr<UnwrittenRead>> metReads_;
  std::vector<FollowedBlock> blocks_;  ///< By slot.
  size_t followedBlocks_ = 0;
  std::vector<SeenAccess> seen_;   ///< In the current segment.
  ElementMarks* found_ = nullptr;  ///< During `checkFollowed`.
  bool wantsToFollow_ = false;
};

}  // namespace warpscope
