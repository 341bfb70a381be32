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

/// Follows unwritten values through a block, from the first read of one to the block's end. The block's code runs as
/// ever, and this goes over each segment again with marks in place of values. A subclass finds the reads.
class ValueFollower : public Follower {
 public:
  ValueFollower(const Launch& launch, LaunchReads& shared) : launch_(launch), shared_(shared), table_(launch) {}

  void saw(const Access& access) final;
  void ended(const WarpId& warp, const ptx::Segment& segment, LaneMask lanes) final;

  void absorb(ValueFollower& other);
  void report(LaunchResults& results);
  /// As `UnwrittenReadSource`, after `report`.
  const std::set<std::shared_ptr<UnwrittenRead>>& unwrittenReads() const { return metReads_; }

 protected:
  /// Checks an access of a followed block, in one space.
  virtual void checkFollowed(const Access& access) = 0;

  bool follows(BlockId block) const { return block.slot < blocks_.size() && blocks_[block.slot].marks != nullptr; }
  bool isFirstOrLast(BlockId block) const { return block.index == 0 || block.index + 1 == launch_.grid.count(); }
  void startBlock(BlockId block);
  /// Whether the access that was just checked is the first of its block to follow. Then `follow` must be called.
  bool wantsToFollow() const { return wantsToFollow_; }
  void follow(BlockId block);
  /// For each access of a followed block that `accessed` hears of.
  void passIfOrdered(const Access& access);

  /// Nothing has written these elements of a lane's access.
  void meetUnwritten(const Access& access, unsigned lane, unsigned elements);
  /// An element holds what an earlier read has led to.
  void meetInherited(const Access& access, unsigned lane, unsigned element, const std::shared_ptr<UnwrittenRead>& read);

  const Launch& launch_;

 private:
  struct OwnRead {
    std::shared_ptr<UnwrittenRead> read;
    uint64_t count = 0, lowestBlock = UINT64_MAX;
  };
  struct FollowedBlock {
    std::unique_ptr<BlockMarks> marks;
    std::vector<const ptx::Segment*> lastSegments;  ///< By warp.
  };
  struct SeenAccess {
    const ptx::Site* site;
    LaneMask lanes;
    std::array<uint64_t, kWarpSize> bases;
  };

  template <typename Describe>
  const std::shared_ptr<UnwrittenRead>& count(const ptx::Instruction& instruction, bool isPrivate, BlockId block,
                                              Describe describe);
  /// Asks to follow the block from this access on, if there is time for that.
  bool askToFollow(const Access& access);
  void pass(const Access& access, const ptx::Segment& segment);

  LaunchReads& shared_;
  MarkTable table_;
  std::map<const ptx::Instruction*, OwnRead> ownReads_;
  std::set<std::shared_ptr<UnwrittenRead>> metReads_;
  std::vector<FollowedBlock> blocks_;  ///< By slot.
  size_t followedBlocks_ = 0;
  std::vector<SeenAccess> seen_;           ///< In the current segment.
  ElementMarks* found_ = nullptr;          ///< During `checkFollowed`.
  std::map<uint32_t, unsigned> blocksOf_;  ///< How many were followed for each site.
  uint64_t steps_ = 0;
  bool wantsToFollow_ = false;
};

}  // namespace warpscope
