// Finds data races, by the rule in access_check.hpp. Two shortcuts spare most accesses that rule, and give its
// findings: in shared memory a block may repeat what is known to be clean (clean_sequences.hpp), and in global memory
// no two threads may have touched the same byte so far (journal.hpp).

#include <deque>

#include "sim/analysis/analyses.hpp"
#include "sim/analysis/clean_sequences.hpp"
#include "sim/analysis/races/access_check.hpp"
#include "sim/analysis/races/journal.hpp"

namespace warpscope::races {
namespace {

using ptx::Role;
using ptx::Space;

class RaceChecker final : public Listener {
 public:
  RaceChecker(Common& common, Journal::Allowance& allowance)
      : common_(common),
        cleanPhases_(common.launch.plan, [this](const Access& access) { return visitShared(access); }),
        journal_(common.launch, common.watches, allowance) {
    // Through flags, the order of two accesses depends on more than the shortcuts keep.
    if (common.canRelease) closeJournal();
  }

  unsigned interests() const override { return kAccesses | kSynchronization; }
  const RaceTally& findings() const { return findings_; }
  Journal& journal() { return journal_; }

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

  void barrierReleased(const BarrierRelease& release) override {
    Block& block = blocks_[release.block.slot];
    if (!release.wholeBlock) cleanPhases_.leave(block.trail, release.block);
    block.order.passBarrier(release);
    if (block.order.lastBarrier() == block.order.now()) startPhase(block);
  }

  void lanesMet(const WarpId& warp, LaneMask lanes, const ptx::Instruction& collective) override {
    if (collective.opcode != ptx::Opcode::WarpSync) return;
    Block& block = blocks_[warp.block.slot];
    cleanPhases_.leave(block.trail, warp.block);
    block.order.syncWarp(warp, lanes);
  }

  void fenced(const WarpId& warp, LaneMask lanes, const ptx::Instruction& fence) override {
    if (!fence.has("acquire")) blocks_[warp.block.slot].order.fence(warp, lanes, !fence.has("cta"));
  }

  Attention accessed(const Access& access) override {
    if (access.space != Space::Global && access.space != Space::Shared) return Attention::Never;
    if (access.site.ordered && common_.canRelease) synchronize(access);
    const SiteWatch& watch = common_.watches[access.site.index];
    if (!(access.space == Space::Global ? watch.inGlobal : watch.inShared))
      return access.site.ordered ? Attention::Always : Attention::Never;

    Block& block = blocks_[access.warp.block.slot];
    if (access.space == Space::Shared) return cleanPhases_.visit(block.trail, access);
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

  void startPhase(Block& block) const {
    ++block.shared.phase;
    if (!common_.canRelease) block.trail.restart();
  }

  CleanSequences::Verdict visitShared(const Access& access) {
    Block& block = blocks_[access.warp.block.slot];
    return {checkShared(common_, access, block.order, block.shared, findings_)};
  }

  /// The lanes of an atomic go in any order, so each may acquire what all of them release.
  [[gnu::noinline]] void synchronize(const Access& access) {
    const ptx::Site& site = access.site;
    BlockOrder& order = blocks_[access.warp.block.slot].order;
    const LaneMask writers = site.role == Role::Atomic ? access.wrote : site.role == Role::Store ? access.lanes : 0;
    if (site.releases) order.fence(access.warp, writers, !site.instruction->has("cta"));
    for (const unsigned lane : LanesOf(writers)) {
      order.release(access.warp.thread(lane), flagOf(access, access.address(lane)), common_.releases);
    }
    if (site.usedElements == 0 && !site.acquires) return;
    for (const unsigned lane : LanesOf(access.lanes)) {
      order.acquire(access.warp.thread(lane), flagOf(access, access.address(lane)), common_.releases);
    }
  }

  Common& common_;
  std::vector<Block> blocks_;  ///< By slot.
  CleanSequences cleanPhases_;
  Journal journal_;
  RaceTally findings_;
};

class RaceAnalysis final : public Analysis {
 public:
  explicit RaceAnalysis(const Launch& launch) : common_{launch} {}

  Listener& addListener() override { return checkers_.emplace_back(common_, allowance_); }

  void finish(LaunchResults& results) override {
    const bool mayHaveMet = !allJournalsAreApart();
    RaceTally all;
    for (RaceChecker& checker : checkers_) {
      if (mayHaveMet) checker.closeJournal();
      all.merge(checker.findings());
    }
    for (Finding& finding : all.findings(common_.launch)) results.findings.push_back(std::move(finding));
  }

 private:
  /// Whether the journals have all of the launch's accesses, and no two of them have touched the same byte.
  bool allJournalsAreApart() {
    for (RaceChecker& checker : checkers_) {
      Journal &first = checkers_.front().journal(), &journal = checker.journal();
      if (!journal.isOpen() || (&journal != &first && !first.touched().addIfApart(journal.touched()))) return false;
    }
    return true;
  }

  Common common_;
  Journal::Allowance allowance_;
  std::deque<RaceChecker> checkers_;
};

}  // namespace
}  // namespace warpscope::races

std::unique_ptr<warpscope::Analysis> warpscope::checkRaces(const Launch& launch) {
  return std::make_unique<races::RaceAnalysis>(launch);
}
