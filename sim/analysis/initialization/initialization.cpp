// Finds reads of memory that nothing wrote. `ValueFollower` sees what becomes of their values.

#include <algorithm>
#include <list>
#include <utility>

#include "sim/analysis/analyses.hpp"
#include "sim/analysis/clean_sequences.hpp"
#include "sim/analysis/guarded_copy.hpp"
#include "sim/analysis/initialization/local_bytes.hpp"
#include "sim/analysis/initialization/padding.hpp"
#include "sim/analysis/initialization/shared_bytes.hpp"
#include "sim/analysis/initialization/value_follower.hpp"
#include "sim/analysis/shadow_cursor.hpp"
#include "sim/exec/eager_listener.hpp"
#include "sim/exec/lanes_where.hpp"
#include "sim/ptx/plan_facts.hpp"

namespace warpscope {
namespace {

using ptx::Role;
using ptx::Space;

constexpr size_t kChunkBytes = Shadow::kChunkBytes;

/// An atomic depends on the old value even if its result is unused, unless it merely replaces that value.
unsigned elementsRead(const ptx::Site& site) {
  if (site.role == Role::Store) return 0;
  if (isGuardedCopy(site)) return 1;
  return site.role == Role::Load || site.instruction->has("exch") ? site.usedElements : 1;
}

/// Calls `visit(chunk, bits)` for each chunk's part of the bytes that a run of lanes accesses.
template <typename Visit>
void forEachChunkOfRun(const Access& access, const ShadowCursor& cursor, unsigned lane, unsigned count, Visit visit) {
  size_t offset = cursor.offsetOf(access.address(lane));
  for (const size_t end = offset + size_t{count} * access.site.bytes; offset < end;
       offset = (offset | (kChunkBytes - 1)) + 1) {
    visit(offset / kChunkBytes, Shadow::lowBits(end - offset) << offset % kChunkBytes);
  }
}

class InitializationChecker final : public ValueFollower, public Forecaster {
 public:
  InitializationChecker(const Launch& launch, LaunchReads& reads)
      : ValueFollower(launch, reads),
        localFacts_(ptx::factsOf<LocalFacts>(launch.plan)),
        sites_(launch.plan.sites.size()),
        cleanBlocks_(launch.plan, false, [this](const Access& access) { return visitShared(access); }) {}

  unsigned interests() const override {
    const bool keepsBlocks = !launch_.plan.sharedArrays.empty() || localFacts_.knownBytes != 0;
    return kAccesses | kAccessesAtOnce | kFollowing | (keepsBlocks ? kSynchronization : 0U);
  }

  void blockStarted(BlockId block) override {
    if (block.slot >= blocks_.size()) blocks_.resize(block.slot + 1);
    blocks_[block.slot].isReset = blocks_[block.slot].hasResetLocal = false;
    blocks_[block.slot].trail.restart();
  }

  void called(const WarpId& warp, LaneMask lanes, uint32_t function) override {
    if (localFacts_.hasCalledFrames) localBytesOf(warp).enter(launch_.plan, launch_.plan.functions[function], lanes);
  }
  void returned(const WarpId& warp, LaneMask lanes, uint32_t function) override {
    if (localFacts_.hasCalledFrames) localBytesOf(warp).leave(launch_.plan.functions[function], lanes);
  }

  bool watchesAccessesOf(BlockId block) override {
    startBlock(block);
    return true;
  }

  bool expected(const Glimpse& access) override {
    return cleanBlocks_.expected(blocks_[access.warp.block.slot].trail, access);
  }

  Attention accessed(const Access& access) override {
    if (!follows(access.warp.block)) [[likely]] {
      const Attention attention = visit(access);
      if (!wantsToFollow()) return attention;
      follow(access.warp.block);
    }
    passIfOrdered(access);
    return Attention::Always;
  }

 private:
  struct SiteState {
    const Shadow* settled = nullptr;
    std::optional<uint8_t> mayBePadding;
  };

  struct Block {
    CleanSequences::Trail trail;
    SharedBytes bytes;
    bool isReset = false;           ///< A block that repeats a clean one never needs its `bytes`.
    std::vector<LocalBytes> local;  ///< By warp.
    bool hasResetLocal = false;
  };

  void checkFollowed(const Access& access) override { visit(access); }

  Attention visit(const Access& access) {
    if (access.space == Space::Global) return visitGlobal(access);
    if (access.space == Space::Shared) return cleanBlocks_.visit(blocks_[access.warp.block.slot].trail, access);
    return access.space == Space::Local ? visitLocal(access) : Attention::Never;
  }

  CleanSequences::Verdict visitShared(const Access& access) {
    Block& block = blocks_[access.warp.block.slot];
    SharedBytes& bytes = block.bytes;
    if (!std::exchange(block.isReset, true)) bytes.reset(launch_);
    if (access.shape.inOneArray && bytes.isComplete(sharedArrayOf(access.address(firstLane(access.lanes))))) {
      return {true, Attention::InNextBlock};
    }
    bool isClean = true;
    if (access.site.role != Role::Store && !bytes.areWritten(access)) {
      for (const unsigned lane : LanesOf(access.lanes)) {
        const size_t offset = sharedOffsetOf(access.address(lane));
        isClean &= examine(access, lane, bytes.writtenIn(offset / kChunkBytes), offset % kChunkBytes);
      }
      reportUnwritten(access);
    }
    if (access.site.role != Role::Load) bytes.markWritten(access);
    return {isClean, Attention::Always};
  }

  Attention visitGlobal(const Access& access) {
    ShadowCursor cursor(launch_.memory);
    for (LaneMask rest = access.lanes; rest != 0;) {
      const bool hasShadow = cursor.moveTo(access.address(firstLane(rest)));
      if (access.shape.inOneArray && (!hasShadow || cursor.shadow().isComplete())) return Attention::Never;
      Access part = access;
      if (!access.shape.inOneArray) {
        part.lanes = laneBit(firstLane(rest)) |
                     lanesWhere(rest, [&](unsigned lane) { return hasShadow && cursor.holds(access.address(lane)); });
      }
      if (hasShadow && !cursor.shadow().isComplete()) visitAllocation(part, cursor);
      rest &= ~part.lanes;
    }
    return Attention::Always;
  }

  void visitAllocation(const Access& access, const ShadowCursor& cursor) {
    Shadow& shadow = cursor.shadow();
    if (std::exchange(sites_[access.site.index].settled, &shadow) != &shadow) {
      shadow.settle();
      if (access.site.role != Role::Load && shadow.role() == Shadow::Role::Unknown)
        shadow.setRole(Shadow::Role::Result);
    }
    if (access.site.role != Role::Store) {
      access.forEachRun([&](unsigned first, unsigned count) {
        uint64_t unwritten = 0;
        forEachChunkOfRun(access, cursor, first, count,
                          [&](size_t chunk, uint64_t bits) { unwritten |= bits & ~shadow.writtenIn(chunk); });
        for (unsigned lane = first; unwritten != 0 && lane < first + count; ++lane) {
          const size_t offset = cursor.offsetOf(access.address(lane));
          examine(access, lane, shadow.writtenIn(offset / kChunkBytes), offset % kChunkBytes, &cursor);
        }
      });
      reportUnwritten(access);
    }
    if (access.site.role == Role::Load) return;
    access.forEachRun([&](unsigned first, unsigned count) {
      forEachChunkOfRun(access, cursor, first, count,
                        [&](size_t chunk, uint64_t bits) { shadow.markWrittenIn(chunk, bits); });
    });
  }

  LocalBytes& localBytesOf(const WarpId& warp) {
    Block& block = blocks_[warp.block.slot];
    if (!std::exchange(block.hasResetLocal, true)) {
      block.local.resize(launch_.warpsPerBlock());
      for (LocalBytes& bytes : block.local) bytes.reset(launch_.plan, localFacts_);
    }
    return block.local[warp.index];
  }

  Attention visitLocal(const Access& access) {
    if (localFacts_.knownBytes == 0) return Attention::Never;
    LocalBytes& bytes = localBytesOf(access.warp);
    if (bytes.isSettled(access)) return Attention::Always;
    if (access.site.role != Role::Store) {
      for (const unsigned lane : LanesOf(bytes.suspectLanesOf(access)))
        examine(access, lane, bytes.writtenAt(access, lane), 0);
      reportUnwritten(access);
    }
    if (access.site.role != Role::Load) bytes.markWritten(access);
    return Attention::Always;
  }

  void reportUnwritten(const Access& access) {
    if (unwritten_ != UnwrittenLanes{}) meetUnwritten(access, std::exchange(unwritten_, {}));
  }

  /// Judges a lane that reads from byte `first` of a chunk on, and gives false if it has noted an unwritten value.
  /// An aligned access lies within one chunk.
  [[gnu::noinline]] bool examine(const Access& access, unsigned lane, uint64_t written, unsigned first,
                                 const ShadowCursor* cursor = nullptr) {
    const ptx::Site& site = access.site;
    if ((~written >> first & Shadow::lowBits(site.bytes)) == 0) return true;
    const unsigned elementBytes = site.instruction->type().bytes();
    unsigned elements = elementsRead(site);
    for (const unsigned element : LanesOf(cursor != nullptr && cursor->shadow().hasOrigins() ? elements : 0)) {
      const size_t offset = cursor->offsetOf(access.address(lane)) + element * elementBytes;
      for (const Origins::Origin& origin : cursor->shadow().originsIn(offset, elementBytes)) {
        meetInherited(access, lane, element, origin);
        elements &= ~(1U << element);
      }
    }
    if (access.space != Space::Local &&
        (written >> (first - first % kPaddingReach) & Shadow::lowBits(kPaddingReach)) != 0) {
      std::optional<uint8_t>& mayBePadding = sites_[site.index].mayBePadding;
      if (!mayBePadding) mayBePadding = elementsThatMayBePadding(launch_.plan, site);
      elements &= ~*mayBePadding;
    }
    for (const unsigned element : LanesOf(elements)) {
      // A compiler reads a small member together with the padding after it.
      if ((written >> (first + element * elementBytes) & Shadow::lowBits(elementBytes)) != 0)
        elements &= ~(1U << element);
    }
    if (elements != 0 && cursor != nullptr && mayComeFromHost(access.address(lane))) return true;
    for (const unsigned element : LanesOf(elements)) unwritten_.at(element) |= laneBit(lane);
    return elements == 0;
  }

  /// A kernel that polls may be waiting for the host to write.
  bool mayComeFromHost(DeviceAddress address) const {
    const Allocation* const allocation = launch_.plan.mayWait ? launch_.memory.locate(address) : nullptr;
    return allocation != nullptr && isHostVisible(*allocation);
  }

  const LocalFacts& localFacts_;
  std::vector<SiteState> sites_;
  std::vector<Block> blocks_;  ///< By slot.
  CleanSequences cleanBlocks_;
  UnwrittenLanes unwritten_{};  ///< Of the access that is being examined.
};

class InitializationAnalysis final : public Analysis, public UnwrittenReadSource {
 public:
  explicit InitializationAnalysis(const Launch& launch) : launch_(launch) {}

  Listener& addListener() override { return checkers_.emplace_back(launch_, reads_); }

  void finish(LaunchResults& results) override {
    for (; checkers_.size() > 1; checkers_.pop_back()) checkers_.front().absorb(checkers_.back());
    if (!checkers_.empty()) checkers_.front().report(results);
  }

  std::vector<std::shared_ptr<UnwrittenRead>> unwrittenReads() const override {
    if (checkers_.empty()) return {};
    return {checkers_.front().unwrittenReads().begin(), checkers_.front().unwrittenReads().end()};
  }

 private:
  const Launch& launch_;
  LaunchReads reads_;
  std::list<InitializationChecker> checkers_;
};

}  // namespace

std::unique_ptr<Analysis> checkInitialization(const Launch& launch) {
  return std::make_unique<InitializationAnalysis>(launch);
}

}  // namespace warpscope
