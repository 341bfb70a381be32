// Finds data races, by the rule in access_check.hpp. Two shortcuts spare most accesses that rule, and give its
// findings: in shared memory a block may repeat what is known to be clean (clean_sequences.hpp), and in global memory
// no two threads may have touched the same byte so far (journal.hpp).

#include <deque>

#include "sim/analysis/analyses.hpp"
#include "sim/analysis/clean_sequences.hpp"
#include "sim/analysis/incomplete.hpp"
#include "sim/analysis/races/access_check.hpp"
#include "sim/analysis/races/journal.hpp"
#include "sim/analysis/races/surface_accesses.hpp"
#include "sim/base/text.hpp"
#include "sim/exec/eager_listener.hpp"
#include "sim/exec/tensors/engine_access.hpp"
#include "sim/ptx/barrier_flags.hpp"
#include "sim/ptx/engine_parts.hpp"

namespace warpscope::races {
namespace {

using ptx::Role;
using ptx::Space;

class RaceChecker final : public Listener, public Forecaster {
 public:
  RaceChecker(Common& common, Journal::Allowance& allowance, SurfaceAccesses& surfaces)
      : common_(common),
        surfaces_(surfaces),
        cleanPhases_(common.launch.plan, true, [this](const Access& access) { return visitShared(access); }),
        journal_(common.launch, common.watches, allowance) {
    if (!takesShortcuts()) closeJournal();
  }

  unsigned interests() const override { return kAccesses | kAccessesAtOnce | kSynchronization; }
  const RaceTally& findings() const { return findings_; }
  Journal& journal() { return journal_; }
  /// The highest that the clock of any block has come.
  Time latestTime() const { return latestTime_; }

  /// Checks the accesses that the journal has kept, and all later ones as they come.
  void closeJournal() {
    journal_.close([&](const Access& access, BlockOrder& order) { checkGlobal(common_, access, order, findings_); });
  }

  void blockStarted(BlockId id) override {
    if (id.slot >= blocks_.size()) blocks_.resize(id.slot + 1);
    Block& block = blocks_[id.slot];
    block.order.start(id.index, common_.launch.threadsPerBlock());
    block.shared.lines.resize((common_.launch.sharedBytes() + HistoryLine::kBytes - 1) / HistoryLine::kBytes);
    startPhase(block);
  }

  void blockFinished(BlockId id) override { latestTime_ = std::max(latestTime_, blocks_[id.slot].order.now()); }

  void barrierReleased(const BarrierRelease& release) override {
    Block& block = blocks_[release.block.slot];
    const bool fencesShared = release.arrivals.empty() || ptx::fences(*release.arrivals[0].instruction, Space::Shared);
    if (!release.wholeBlock || !fencesShared) cleanPhases_.leave(block.trail, release.block);
    block.order.passBarrier(release);
    if (fencesShared && block.order.lastBarrier() == block.order.now() && !isSharedInCluster_) startPhase(block);
  }

  void lanesMet(const WarpId& warp, LaneMask lanes, const ptx::Instruction& collective) override {
    if (collective.opcode != ptx::Opcode::WarpSync) return;
    Block& block = blocks_[warp.block.slot];
    cleanPhases_.leave(block.trail, warp.block);
    block.order.syncWarp(warp, lanes);
  }

  void fenced(const WarpId& warp, LaneMask lanes, const ptx::Instruction& fence) override {
    BlockOrder& order = blocks_[warp.block.slot].order;
    if (!fence.has("release")) order.acquireFence(warp, lanes, ptx::scopeOf(fence));
    if (!fence.has("acquire")) order.releaseFence(warp, lanes, ptx::scopeOf(fence));
  }

  // A cluster's barrier is a flag that each thread releases and then acquires.
  void arrivedInCluster(const WarpId& warp, LaneMask lanes, const ptx::Instruction& arrive, uint32_t round) override {
    BlockOrder& order = blocks_[warp.block.slot].order;
    if (!arrive.has("relaxed")) order.releaseFence(warp, lanes, ptx::Scope::Cluster);
    const Flag flag = flagOfCluster(warp.block, round);
    for (const unsigned lane : LanesOf(lanes)) order.writeFlag(warp.thread(lane), flag, common_.releases);
  }

  void waitedInCluster(const WarpId& warp, LaneMask lanes, const ptx::Instruction& /*wait*/, uint32_t round) override {
    const FlagRead read{flagOfCluster(warp.block, round), 0, ptx::Scope::Cluster};
    for (const unsigned lane : LanesOf(lanes))
      blocks_[warp.block.slot].order.readFlag(warp.thread(lane), read, common_.releases);
  }

  void accessedRemotely(const Access& access, BlockId owner) override {
    if (access.site.ordered && common_.traits.canRelease) synchronize(access, owner);
    if (common_.watches[access.site.index].inShared)
      checkShared(common_, access, blocks_[access.warp.block.slot].order, blocks_[owner.slot].shared, findings_);
  }

  void noted(const WarpId& warp, LaneMask lanes, const ptx::Instruction& call, jit::Operands& operands) override {
    surfaces_.check(warp, lanes, call, operands, blocks_[warp.block.slot].order, findings_);
  }

  bool expected(const Glimpse& access) override {
    return cleanPhases_.expected(blocks_[access.warp.block.slot].trail, access);
  }

  /// A tensor copy counts as an access of the thread that started it.
  void engineAccessed(const EngineAccess& copy) override {
    if (!common_.watches[copy.site.index].byEngine || copy.addresses.empty()) return;
    if (copy.site.role == Role::Load && !common_.written.mayInclude(common_.launch.memory.locate(copy.addresses[0])))
      return;
    closeJournal();
    const WarpId& warp = *copy.warps.front();
    static constexpr jit::Row<uint64_t> kBases{};
    jit::Row<> values{};
    Access access{warp, copy.site, Space::Global, laneBit(copy.lane), kBases.data()};
    access.values = copy.digests.empty() ? nullptr : values.data();
    access.wrote = copy.site.role == Role::Atomic ? access.lanes : 0;
    for (size_t i = 0; i < copy.addresses.size(); ++i) {
      access.origin = copy.addresses[i];
      if (!copy.digests.empty()) values[copy.lane] = copy.digests[i];
      checkGlobal(common_, access, blocks_[warp.block.slot].order, findings_);
    }
  }

  Attention accessed(const Access& access) override {
    if (access.space != Space::Global && access.space != Space::Shared) return Attention::Never;
    if (access.site.ordered && common_.traits.canRelease) synchronize(access, access.warp.block);
    const SiteWatch& watch = common_.watches[access.site.index];
    if (!(access.space == Space::Global ? watch.inGlobal : watch.inShared))
      return access.site.ordered ? Attention::Always : Attention::Never;

    Block& block = blocks_[access.warp.block.slot];
    if (!block.order.locks().empty()) noteHeldLocks(access, block.order.locks());
    if (access.site.operation == ptx::Site::Operation::Cas) return visitSwaps(access, block);
    if (access.space == Space::Shared) return cleanPhases_.visit(block.trail, access);
    if (access.site.role == Role::Load && !common_.written.mayInclude(access.shape.allocation))
      return Attention::Always;
    if (journal_.isOpen()) {
      if (journal_.add(access, block.order)) return Attention::Always;
      closeJournal();
    }
    checkGlobal(common_, access, block.order, findings_);
    return Attention::Always;
  }

 private:
  struct Block {
    BlockOrder order;
    SharedHistory shared;
    CleanSequences::Trail trail;
  };

  /// Through flags and the copies of a group, the order of two accesses depends on more than the shortcuts keep.
  bool takesShortcuts() const {
    return !common_.traits.canRelease && !common_.traits.hasGroupCopies && !isSharedInCluster_;
  }

  /// Two take turns, so that a thread which leaves one round late learns nothing of the next.
  Flag flagOfCluster(BlockId block, uint32_t round) const {
    constexpr Flag kOfClusters = Flag{1} << 62;
    return kOfClusters + 2 * common_.launch.clusterOf(block.index) + round % 2;
  }

  void startPhase(Block& block) const {
    ++block.shared.phase;
    if (takesShortcuts()) block.trail.restart();
  }

  CleanSequences::Verdict visitShared(const Access& access) {
    Block& block = blocks_[access.warp.block.slot];
    return {checkShared(common_, access, block.order, block.shared, findings_)};
  }

  /// Checks the compare-and-swaps that failed apart from those that wrote. The shortcuts keep no such difference.
  [[gnu::noinline]] Attention visitSwaps(const Access& access, Block& block) {
    access.space == Space::Shared ? cleanPhases_.leave(block.trail, access.warp.block) : closeJournal();
    for (const LaneMask lanes : {access.lanes & access.wrote, access.lanes & ~access.wrote}) {
      if (lanes == 0) continue;
      Access part = access;
      part.lanes = lanes;
      part.wrote &= lanes;
      part.shape = {};
      if (access.space == Space::Shared) {
        visitShared(part);
      } else {
        checkGlobal(common_, part, block.order, findings_);
      }
    }
    return Attention::Always;
  }

  /// The lanes of an atomic go in any order, so each may see what all of them release.
  [[gnu::noinline]] void synchronize(const Access& access, BlockId owner) {
    const ptx::Site& site = access.site;
    if (ptx::isEngineAccess(*site.instruction)) return;  // A tensor reduction is no flag.
    const SiteWatch& watch = common_.watches[site.index];
    BlockOrder& order = blocks_[access.warp.block.slot].order;
    const LaneMask writers = site.role == Role::Atomic ? access.wrote : site.role == Role::Store ? access.lanes : 0;
    if (site.releases) order.releaseFence(access.warp, writers, watch.scope);
    for (const unsigned lane : LanesOf(writers)) {
      const uint32_t thread = access.warp.thread(lane);
      const Flag flag = flagOf(access.space, owner, access.address(lane));
      order.writeFlag(thread, flag, common_.releases);
      watch.lockProtocol ? order.locks().take(thread, flag, site.index) : order.locks().giveUp(thread, flag);
    }
    if (site.usedElements == 0 && !site.acquires) return;
    if (site.acquires) order.locks().fence(access.warp, access.lanes, watch.scope);
    const std::optional<ptx::Scope> acquires = site.acquires ? std::optional(watch.scope) : std::nullopt;
    for (const unsigned lane : LanesOf(access.lanes)) {
      order.readFlag(access.warp.thread(lane),
                     {flagOf(access.space, owner, access.address(lane)), site.index, acquires}, common_.releases);
    }
  }

  [[gnu::noinline]] void noteHeldLocks(const Access& access, const HeldLocks& locks) {
    if (access.site.role == Role::Atomic) return;
    for (const unsigned lane : LanesOf(access.lanes)) {
      if (const HeldLocks::Lock* lock = locks.of(access.warp.thread(lane)))
        common_.unfenced[access.site.index].note(*lock);
    }
  }

  Common& common_;
  const bool isSharedInCluster_ = common_.launch.sharesMemoryInClusters();
  SurfaceAccesses& surfaces_;
  std::vector<Block> blocks_;  ///< By slot.
  CleanSequences cleanPhases_;
  Journal journal_;
  RaceTally findings_;
  Time latestTime_ = 0;
};

class RaceAnalysis final : public Analysis {
 public:
  explicit RaceAnalysis(const Launch& launch) : common_{launch} {}

  Listener& addListener() override { return checkers_.emplace_back(common_, allowance_, surfaces_); }

  void finish(LaunchResults& results) override {
    std::vector<Journal*> journals(checkers_.size());
    std::ranges::transform(checkers_, journals.begin(), [](RaceChecker& checker) { return &checker.journal(); });
    const bool mayHaveMet = !Journal::areApart(journals);
    RaceTally all;
    for (RaceChecker& checker : checkers_) {
      if (mayHaveMet) checker.closeJournal();
      all.merge(checker.findings());
    }
    for (Finding& finding : all.findings(common_.launch)) results.findings.push_back(std::move(finding));
    reportLimits(results);
  }

 private:
  void reportLimits(LaunchResults& results) const {
    const Launch& launch = common_.launch;
    if (common_.store.hasForgotten()) {
      results.findings.push_back(incompleteCheck(
          launch, "races", launch.say("several {{threads}} used more memory than its history has room for")));
    }
    const Cell latest = common_.globalLayout.latestTime();
    if (std::ranges::any_of(checkers_, [&](const RaceChecker& checker) { return checker.latestTime() > latest; })) {
      results.findings.push_back(
          incompleteCheck(launch, "races",
                          launch.say("in a launch of this size it follows a {{block}} through {} barriers and fences",
                                     grouped(latest))));
    }
  }

  Common common_;
  Journal::Allowance allowance_;
  SurfaceAccesses surfaces_{common_};
  std::deque<RaceChecker> checkers_;
};

}  // namespace
}  // namespace warpscope::races

std::unique_ptr<warpscope::Analysis> warpscope::checkRaces(const Launch& launch) {
  return std::make_unique<races::RaceAnalysis>(launch);
}
