// Finds accesses to shared memory that clash with a tensor copy or a `wgmma`, and missing proxy fences.
//
// Those work on whole chunks of 16 bytes, from their start until a wait. So each chunk remembers its last write and a
// few reads, and an operation remembers the moments at which it is known to be over. Two threads' accesses are left to
// the race check.

#include <algorithm>

#include "sim/analysis/analyses.hpp"
#include "sim/analysis/hint_follower.hpp"
#include "sim/analysis/per_thread.hpp"
#include "sim/analysis/tensors/groups.hpp"
#include "sim/analysis/tensors/tile_findings.hpp"
#include "sim/exec/tensors/engine_access.hpp"
#include "sim/ptx/engine_parts.hpp"
#include "sim/ptx/matrix_layout.hpp"
#include "sim/ptx/tensor_map.hpp"

namespace warpscope {
namespace tiles {
namespace {

using ptx::Opcode;

constexpr uint32_t kChunkBytes = ptx::TensorMap::kChunkBytes;

/// An access that a chunk remembers.
struct Touch {
  uint32_t site = ptx::kNone;
  uint32_t time = 0;  ///< The warp's, for a thread's access. For an engine's, its index among the operations.
  uint16_t warp = 0;  ///< In the cluster.
  uint8_t lane = 0;
  bool isEngines = false;
  uint32_t fences = 0;  ///< The proxy fences that a thread's warp had passed.

  bool operator==(const Touch&) const = default;
};

struct Chunk {
  Touch write;
  /// The latest of each warp since that write, as far as there is room. A read that is dropped can only hide a bug.
  std::array<Touch, 3> reads;
};

/// The moments after which an operation is over: the end of an mbarrier's phase, or the waits of a warpgroup's warps.
struct Ends {
  std::array<Stamp, ptx::WarpgroupProduct::kWarps> stamps;
  uint8_t count = 0;

  void add(Stamp stamp) { stamps[count++] = stamp; }
};

struct WarpTiles {
  Groups products;
  std::map<unsigned, Groups> stores;  ///< By lane.
  uint32_t fences = 0;
  uint32_t fencedUntil = 0;  ///< The fence of another warp has come after all that this one did up to then.
};

struct ClusterTiles {
  std::vector<std::vector<Chunk>> chunks;  ///< By rank.
  std::vector<uint64_t> blocks;
  std::vector<WarpTiles> warps;
  std::vector<Ends> operations;
};

bool concernsTiles(const ptx::Instruction& instruction) {
  return ptx::ordersEngine(instruction) || instruction.opcode == Opcode::CommitBulkCopies ||
         instruction.opcode == Opcode::WaitForBulkCopies;
}

class TileChecker final : public HintFollower, public TallyingCheck {
 public:
  explicit TileChecker(const Launch& launch) : HintFollower(launch, concernsTiles) {}

  void blockStarted(BlockId block) override {
    HintFollower::blockStarted(block);
    if (block.slot / ranks_ >= tiles_.size()) tiles_.resize(block.slot / ranks_ + 1);
    ClusterTiles& cluster = tilesOf(block);
    if (block.slot % ranks_ == 0) {
      cluster.chunks.resize(ranks_);
      cluster.blocks.resize(ranks_);
      cluster.warps.assign(size_t{ranks_} * warpsInBlock_, {});
      cluster.operations.clear();
    }
    cluster.blocks[block.slot % ranks_] = block.index;
    chunksOf(block).assign((launch_.sharedBytes() + kChunkBytes - 1) / kChunkBytes, {});
  }

  void blockFinished(BlockId block) override {
    catchUp();
    const ClusterTiles& cluster = tilesOf(block);
    const auto warps = std::span(cluster.warps).subspan(size_t{block.slot % ranks_} * warpsInBlock_, warpsInBlock_);
    const auto isBusy = [](const auto& ofLane) { return !ofLane.second.empty(); };
    if (std::ranges::none_of(warps, [&](const WarpTiles& warp) { return std::ranges::any_of(warp.stores, isBusy); }))
      return;
    for (const Chunk& chunk : chunksOf(block)) {
      for (const Touch& read : chunk.reads) {
        if (!read.isEngines || cluster.operations[read.time].count != 0 || actorOf(siteOf(read)) != Actor::Store)
          continue;
        return findings_.add({FindingKind::MissingWait, siteOf(read).instruction}, block.index, 1,
                             [&] { return describeUnfinishedStore(launch_, partyOf(cluster, read)); });
      }
    }
  }

  Attention accessed(const Access& access) override {
    if (ptx::isEngineAccess(*access.site.instruction)) return Attention::Never;
    catchUp(access.site.instruction);
    const Attention ofOrder = HintFollower::accessed(access);
    if (access.space != ptx::Space::Shared) return ofOrder;
    visit(access, access.warp.block);
    return Attention::Always;
  }

  void accessedRemotely(const Access& access, BlockId owner) override {
    if (ptx::isEngineAccess(*access.site.instruction)) return;
    catchUp(access.site.instruction);
    HintFollower::accessedRemotely(access, owner);
    visit(access, owner);
  }

  void engineAccessed(const EngineAccess& access) override {
    if (access.site.space != ptx::Space::Shared) return;
    catchUp();
    const WarpId& warp = *access.warps.front();
    ClusterTiles& cluster = tilesOf(warp.block);
    const auto operation = static_cast<uint32_t>(cluster.operations.size());
    cluster.operations.emplace_back();
    switch (actorOf(access.site)) {
      case Actor::Load: unsignalled_.push_back({&warp, access.lane, access.owner.slot, operation}); break;
      case Actor::Store: stateOf(warp).stores[access.lane].add(operation); break;
      default:
        for (const WarpId* member : access.warps) stateOf(*member).products.add(operation);
    }
    const Touch touch{access.site.index, operation, numberOf(warp), static_cast<uint8_t>(access.lane), true};
    lastJudged_ = {};
    for (const DeviceAddress address : access.addresses) visitChunk(access.warps, access.owner, address, touch);
  }

  void usedMbarrier(const MbarrierUse& use) override {
    HintFollower::usedMbarrier(use);
    if (use.site.instruction->partOf != Opcode::TensorCopy) return;
    std::erase_if(unsignalled_, [&](const Unsignalled& load) {
      const bool isTold = load.warp == &use.warp && hasLane(use.lanes, load.lane) && load.ownerSlot == use.owner.slot;
      if (isTold) tilesOf(use.owner).operations[load.operation].add(endOfPhase(use));
      return isTold;
    });
  }

 private:
  using Warps = std::span<const WarpId* const>;

  ClusterTiles& tilesOf(BlockId block) { return tiles_[block.slot / ranks_]; }
  std::vector<Chunk>& chunksOf(BlockId block) { return tilesOf(block).chunks[block.slot % ranks_]; }
  uint16_t numberOf(const WarpId& warp) const { return now(warp).party; }
  WarpTiles& stateOf(const WarpId& warp) { return tilesOf(warp.block).warps[numberOf(warp)]; }
  const ptx::Site& siteOf(const Touch& touch) const { return launch_.plan.sites[touch.site]; }
  Party partyOf(const ClusterTiles& cluster, const Touch& touch) const {
    return {siteOf(touch), cluster.blocks[touch.warp / warpsInBlock_],
            touch.warp % warpsInBlock_ * kWarpSize + touch.lane};
  }

  void hinted(const WarpId& warp, LaneMask lanes, const ptx::Instruction& step) override {
    WarpTiles& state = stateOf(warp);
    const auto end = [&](uint32_t operation) { tilesOf(warp.block).operations[operation].add(now(warp)); };
    if (step.opcode == Opcode::WgmmaCommit) state.products.commit();
    if (step.opcode == Opcode::WgmmaWait) state.products.wait(step.operands[0].value, end);
    if (step.opcode == Opcode::ProxyFence && step.has("async") && !step.has("global")) fence(warp);
    for (auto& [lane, groups] : state.stores) {
      if (hasLane(lanes, lane) && step.opcode == Opcode::CommitBulkCopies) groups.commit();
      if (hasLane(lanes, lane) && step.opcode == Opcode::WaitForBulkCopies) groups.wait(step.operands[0].value, end);
    }
  }

  /// A fence serves for the warp's own writes, and for all that it is ordered after.
  void fence(const WarpId& warp) {
    std::vector<WarpTiles>& warps = tilesOf(warp.block).warps;
    ++stateOf(warp).fences;
    for (uint32_t other = 0; other < warps.size(); ++other) {
      while (other != numberOf(warp) && knows(warp, {other, warps[other].fencedUntil + 1})) ++warps[other].fencedUntil;
    }
  }

  void visit(const Access& access, BlockId owner) {
    if (access.site.instruction->hoisted) return;
    const WarpId* const warp = &access.warp;
    Touch touch{access.site.index, now(*warp).time, numberOf(*warp), 0, false, stateOf(*warp).fences};
    lastJudged_ = {};
    for (const unsigned lane : LanesOf(access.lanes)) {
      touch.lane = lane;
      visitChunk({&warp, 1}, owner, access.address(lane), touch);
    }
  }

  void visitChunk(Warps warps, BlockId owner, DeviceAddress address, const Touch& touch) {
    Chunk& chunk = chunksOf(owner)[sharedOffsetOf(address) / kChunkBytes];
    const auto compare = [&](const Touch& past, size_t place) {
      if (past.site == ptx::kNone || !(past.isEngines || touch.isEngines)) return;
      // Neighbouring chunks mostly have the same past.
      if (std::exchange(lastJudged_[place], past) != past) judge(warps, past, touch, address);
    };
    compare(chunk.write, chunk.reads.size());
    if (siteOf(touch).role != ptx::Role::Load) {
      for (size_t i = 0; i < chunk.reads.size(); ++i) compare(chunk.reads[i], i);
      // A thread may have written only a part of the chunk, and an engine's read of the rest may still matter to
      // others.
      if (touch.isEngines) chunk.reads = {};
      chunk.write = touch;
      return;
    }
    const auto isSpare = [&](const Touch& read) {
      return read.site == ptx::kNone || (read.warp == touch.warp && read.isEngines == touch.isEngines);
    };
    const auto place = std::ranges::find_if(chunk.reads, isSpare);
    (place != chunk.reads.end() ? *place : chunk.reads[touch.warp % chunk.reads.size()]) = touch;
  }

  void judge(Warps warps, const Touch& past, const Touch& touch, DeviceAddress address) {
    ClusterTiles& cluster = tilesOf(warps.front()->block);
    const std::optional<Hazard> hazard =
        past.isEngines ? hazardOfEngine(cluster, warps, past) : hazardOfThread(cluster, warps, past, touch);
    if (!hazard) return;
    const FindingKind kind = hazard == Hazard::NotFenced ? FindingKind::MissingFence : FindingKind::MissingWait;
    findings_.add({kind, siteOf(touch).instruction, siteOf(past).instruction}, warps.front()->block.index, 1,
                  [&] { return describe(launch_, *hazard, partyOf(cluster, past), partyOf(cluster, touch), address); });
  }

  std::optional<Hazard> hazardOfEngine(ClusterTiles& cluster, Warps warps, const Touch& past) const {
    const Ends& ends = cluster.operations[past.time];
    const auto knowsOfEnd = [&](const WarpId* warp) {
      return std::ranges::any_of(std::span(ends.stamps).first(ends.count),
                                 [&](Stamp end) { return knows(*warp, end); });
    };
    if (std::ranges::all_of(warps, knowsOfEnd)) return std::nullopt;
    if (ends.count != 0) return Hazard::AwaitedByOthers;
    WarpTiles& starter = cluster.warps[past.warp];
    const Groups& groups = actorOf(siteOf(past)) == Actor::Store ? starter.stores[past.lane] : starter.products;
    return groups.isCommitted(past.time) ? Hazard::NotAwaited : Hazard::NotCommitted;
  }

  std::optional<Hazard> hazardOfThread(const ClusterTiles& cluster, Warps warps, const Touch& past,
                                       const Touch& touch) const {
    if (!std::ranges::all_of(warps, [&](const WarpId* warp) { return knows(*warp, {past.warp, past.time}); }))
      return Hazard::NotOrdered;
    // Asynchronous copies need no fence: NVIDIA's own libraries give `wgmma` what `cp.async` brought without one.
    const std::optional<Opcode> whole = siteOf(past).instruction->partOf;
    const bool needsFence =
        siteOf(touch).role == ptx::Role::Load && whole != Opcode::AsyncCopy && whole != Opcode::BulkCopy;
    const WarpTiles& writer = cluster.warps[past.warp];
    if (needsFence && writer.fences == past.fences && writer.fencedUntil < past.time) return Hazard::NotFenced;
    return std::nullopt;
  }

  /// A load that has yet to tell its mbarrier.
  struct Unsignalled {
    const WarpId* warp;
    unsigned lane;
    uint32_t ownerSlot, operation;
  };

  const uint32_t ranks_ = launch_.blocksPerCluster(), warpsInBlock_ = launch_.warpsPerBlock();
  std::vector<ClusterTiles> tiles_;
  std::vector<Unsignalled> unsignalled_;
  std::array<Touch, std::tuple_size_v<decltype(Chunk::reads)> + 1> lastJudged_;
};

}  // namespace
}  // namespace tiles

std::unique_ptr<Analysis> checkTiles(const Launch& launch) {
  const auto isEngines = [](const ptx::Site& site) { return ptx::isEngineAccess(*site.instruction); };
  if (std::ranges::none_of(launch.plan.sites, isEngines)) return nullptr;
  return std::make_unique<PerThread<tiles::TileChecker>>(launch);
}

}  // namespace warpscope
