// `setmaxnreg.inc` waits until other warps of the block have given back enough registers. It changes nothing here, so
// this finds the blocks in which it would wait for ever.

#include <algorithm>
#include <numeric>

#include "sim/analysis/analyses.hpp"
#include "sim/analysis/per_thread.hpp"
#include "sim/analysis/wording.hpp"
#include "sim/ptx/plan_facts.hpp"

namespace warpscope {
namespace {

const ptx::Instruction* lastResizeIn(const ptx::Segment& segment) {
  const auto last =
      std::find_if(segment.instructions.rbegin(), segment.instructions.rend(),
                   [](const ptx::Instruction& instruction) { return instruction.opcode == ptx::Opcode::Setmaxnreg; });
  return last == segment.instructions.rend() ? nullptr : &*last;
}

struct RegisterResizes {
  explicit RegisterResizes(const ptx::KernelPlan& plan) : bySegment(plan.segments.size()) {
    std::ranges::transform(plan.segments, bySegment.begin(), lastResizeIn);
    hasAny = std::ranges::any_of(bySegment, [](const ptx::Instruction* resize) { return resize != nullptr; });
  }

  std::vector<const ptx::Instruction*> bySegment;
  bool hasAny = false;
};

/// What ptxas gives each thread of such a kernel: all that its bounds allow. Without bounds it ignores `setmaxnreg`.
std::optional<uint32_t> registersAtLaunch(const ptx::Function& kernel) {
  constexpr uint32_t kRegistersOfHopperSm = 65536, kMostPerThread = 256, kUnit = 8;
  if (kernel.maxRegisters) return (*kernel.maxRegisters + kUnit - 1) / kUnit * kUnit;
  const uint64_t threads = kernel.requiredBlock ? kernel.requiredBlock->count() : kernel.maxThreads.value_or(0);
  if (threads == 0) return std::nullopt;
  const uint64_t share = kRegistersOfHopperSm / threads / std::max(kernel.minBlocksPerSm.value_or(1), 1U);
  return std::min<uint32_t>(share / kUnit * kUnit, kMostPerThread);
}

class RegisterPoolChecker final : public Listener, public TallyingCheck {
 public:
  explicit RegisterPoolChecker(const Launch& launch)
      : launch_(launch), resizes_(ptx::factsOf<RegisterResizes>(launch.plan).bySegment) {}

  unsigned interests() const override { return kControlFlowTotals | kSynchronization; }

  void blockStarted(BlockId id) override {
    lastOfWarp_.resize(std::max<size_t>(lastOfWarp_.size(), id.slot + 1));
    lastOfWarp_[id.slot].assign(launch_.warpsPerBlock(), nullptr);
  }

  void ran(BlockId block, std::span<const SegmentRun> runs) override {
    for (const SegmentRun& run : runs) {
      if (resizes_[run.segment] != nullptr) lastOfWarp_[block.slot][run.warp] = resizes_[run.segment];
    }
  }

  /// A warp that never resized may have exited, and so is taken to hold none.
  void blockFinished(BlockId id) override {
    const std::vector<const ptx::Instruction*>& last = lastOfWarp_[id.slot];
    const auto countOf = [](const ptx::Instruction* resize) {
      return resize != nullptr ? resize->operands[0].value : 0;
    };
    const int64_t wanted =
        kWarpSize * std::transform_reduce(last.begin(), last.end(), int64_t{0}, std::plus(), countOf);
    const uint32_t each = registersAtLaunch(*launch_.plan.functions.front().source).value_or(0);
    const int64_t pool = int64_t{each} * kWarpSize * launch_.warpsPerBlock();
    if (wanted <= pool) return;
    const auto largest = std::ranges::max_element(last, {}, countOf);
    findings_.add({FindingKind::Deadlock, *largest}, id.index, 1, [&] {
      Finding finding = launch_.findingAt(FindingKind::Deadlock, Severity::Error, **largest,
                                          "a card waits here for ever", id.index, (largest - last.begin()) * kWarpSize);
      finding.message = fmt::format("`setmaxnreg` asks for {} registers in all, and the block has {}", wanted, pool);
      finding.fix = fmt::format(
          "Keep the average of the warpgroups' counts at or below the {} that each thread starts with.", each);
      return finding;
    });
  }

 private:
  const Launch& launch_;
  const std::vector<const ptx::Instruction*>& resizes_;           ///< By segment.
  std::vector<std::vector<const ptx::Instruction*>> lastOfWarp_;  ///< By slot.
};

}  // namespace

std::unique_ptr<Analysis> checkRegisterPool(const Launch& launch) {
  constexpr uint32_t kThreadsOfTwoWarpgroups = 256;
  if (launch.threadsPerBlock() < kThreadsOfTwoWarpgroups || !registersAtLaunch(*launch.plan.functions.front().source) ||
      !ptx::factsOf<RegisterResizes>(launch.plan).hasAny)
    return nullptr;
  return std::make_unique<PerThread<RegisterPoolChecker>>(launch);
}

}  // namespace warpscope
