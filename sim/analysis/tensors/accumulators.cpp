// Finds uses of registers that a `wgmma` may still be working on. A warp's lanes execute it together, so the order of
// the warp's segments tells all.
//
// The registers of PTX are only names for values, and a compiler copies them freely, as at the foot of a loop. So a
// copy is no use: it hands the pending result on.

#include <algorithm>

#include "sim/analysis/analyses.hpp"
#include "sim/analysis/per_thread.hpp"
#include "sim/analysis/tensors/groups.hpp"
#include "sim/ptx/engine_parts.hpp"

namespace warpscope {
namespace tiles {
namespace {

using ptx::Instruction;
using ptx::Opcode;

/// The last product that involved a register.
struct Claim {
  const Instruction* product = nullptr;
  uint32_t number = 0;  ///< A warp counts its products from 1.
  bool isFactor = false;
};

struct WarpProducts {
  Groups groups;
  uint32_t started = 0, awaited = 0;
  bool hasFenced = false;
  const Instruction* lastWait = nullptr;
  std::map<uint32_t, std::vector<Claim>> claims;  ///< By function and register.
};

/// An array of accumulators in local memory, or an argument, may be all in registers once ptxas is done.
bool onlyCopies(const Instruction& instruction) {
  const bool isPrivate = instruction.space == ptx::Space::Local || instruction.space == ptx::Space::Parameter;
  return instruction.opcode == ptx::Opcode::Mov || instruction.opcode == ptx::Opcode::Prmt ||
         instruction.opcode == ptx::Opcode::Selp || (instruction.opcode == ptx::Opcode::St && isPrivate);
}

class AccumulatorChecker final : public Listener, public TallyingCheck {
 public:
  explicit AccumulatorChecker(const Launch& launch) : launch_(launch), hasProducts_(launch.plan.segments.size()) {
    for (const ptx::Segment& segment : launch.plan.segments) {
      hasProducts_[segment.index] = std::ranges::any_of(segment.instructions, [](const Instruction& instruction) {
        return instruction.opcode == Opcode::WarpgroupMma || ptx::ordersEngine(instruction);
      });
    }
  }

  unsigned interests() const override { return kControlFlowTotals | kSynchronization; }

  void blockStarted(BlockId block) override {
    if (block.slot >= blocks_.size()) blocks_.resize(block.slot + 1);
    blocks_[block.slot].assign(launch_.warpsPerBlock(), {});
  }

  void ran(BlockId block, std::span<const SegmentRun> runs) override {
    for (const SegmentRun& run : runs) {
      WarpProducts& warp = blocks_[block.slot][run.warp];
      if (warp.groups.empty() && !hasProducts_[run.segment]) continue;
      const ptx::Segment& segment = launch_.plan.segments[run.segment];
      std::vector<Claim>& claims = warp.claims[segment.function];
      claims.resize(launch_.plan.functions[segment.function].source->registers.size());
      block_ = block.index;
      thread_ = run.warp * kWarpSize + firstLane(run.lanes);
      for (const Instruction& instruction : segment.instructions) take(instruction, warp, claims);
    }
  }

 private:
  void take(const Instruction& instruction, WarpProducts& warp, std::span<Claim> claims) {
    switch (instruction.opcode) {
      case Opcode::WgmmaFence: warp.hasFenced = true; return;
      case Opcode::WgmmaCommit: return warp.groups.commit();
      case Opcode::WgmmaWait:
        warp.lastWait = &instruction;
        return warp.groups.wait(instruction.operands[0].value, [&](uint32_t number) { warp.awaited = number; });
      case Opcode::WarpgroupMma: return start(instruction, warp, claims);
      default:
        if (!warp.groups.empty()) follow(instruction, warp, claims);
    }
  }

  void start(const Instruction& product, WarpProducts& warp, std::span<Claim> claims) {
    if (!warp.hasFenced) reportMissingFence(product);
    warp.groups.add(++warp.started);
    for (const ptx::Operand& factor : product.operands[1].parts) {
      if (!factor.is(ptx::Operand::Register)) continue;
      Claim& claim = claims[factor.index];
      if (claim.number > warp.awaited && !claim.isFactor) reportEarlyUse(product, claim, warp);
      claim = {&product, warp.started, true};
    }
    for (const ptx::Operand& sum : product.operands[0].parts) {
      if (sum.is(ptx::Operand::Register)) claims[sum.index] = {&product, warp.started, false};
    }
  }

  void follow(const Instruction& instruction, const WarpProducts& warp, std::span<Claim> claims) {
    Claim read;
    instruction.forEachRead([&](uint32_t index) {
      if (claims[index].number > std::max(warp.awaited, read.number) && !claims[index].isFactor) read = claims[index];
    });
    const bool copies = onlyCopies(instruction);
    if (read.product != nullptr && !copies) reportEarlyUse(instruction, std::exchange(read, {}), warp);
    instruction.forEachWritten([&](uint32_t index) {
      if (claims[index].number > warp.awaited && claims[index].isFactor && !copies)
        reportEarlyUse(instruction, claims[index], warp);
      claims[index] = read;
    });
  }

  void reportEarlyUse(const Instruction& use, const Claim& claim, const WarpProducts& warp) {
    findings_.add({FindingKind::MissingWait, &use}, block_, 1, [&] {
      Finding finding =
          launch_.findingAt(FindingKind::MissingWait, claim.isFactor ? Severity::Warning : Severity::Error, use,
                            claim.isFactor ? "written here" : "read here", block_, thread_);
      finding.message = claim.isFactor ? "a register is written while `wgmma` may still be reading its factor A from it"
                                       : "an accumulator is read while `wgmma` may still be writing it";
      launch_.blame(finding, *claim.product, "the product starts here");
      if (warp.lastWait != nullptr) finding.locations.push_back({launch_.locationOf(*warp.lastWait), "the last wait"});
      finding.notes = {
          "PTX leaves the result undefined. Where ptxas sees the use, it makes each product wait instead, which is "
          "slow"};
      finding.fix = warp.groups.isCommitted(claim.number)
                        ? "Run `wgmma.wait_group` before this. A wait for N leaves the newest N groups pending."
                        : "Run `wgmma.commit_group` and then `wgmma.wait_group` before this: a wait ignores products "
                          "that are in no group.";
      return finding;
    });
  }

  void reportMissingFence(const Instruction& product) {
    findings_.add({FindingKind::MissingFence, &product}, block_, 1, [&] {
      Finding finding = launch_.findingAt(FindingKind::MissingFence, Severity::Warning, product, "", block_, thread_);
      finding.message = "`wgmma` starts with no `wgmma.fence` before it";
      finding.fix =
          "Run `wgmma.fence` before the first product, and again whenever other instructions have written its "
          "registers.";
      return finding;
    });
  }

  const Launch& launch_;
  std::vector<bool> hasProducts_;                  ///< By segment.
  std::vector<std::vector<WarpProducts>> blocks_;  ///< By slot and warp.
  uint64_t block_ = 0;
  uint32_t thread_ = 0;
};

}  // namespace
}  // namespace tiles

std::unique_ptr<Analysis> checkAccumulators(const Launch& launch) {
  const auto isProducts = [](const ptx::Site& site) { return site.instruction->partOf == ptx::Opcode::Wgmma; };
  if (std::ranges::none_of(launch.plan.sites, isProducts)) return nullptr;
  return std::make_unique<PerThread<tiles::AccumulatorChecker>>(launch);
}

}  // namespace warpscope
