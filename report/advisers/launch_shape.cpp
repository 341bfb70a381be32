#include <algorithm>
#include <cmath>

#include "report/advisers/advisers.hpp"
#include "sim/base/text.hpp"

namespace warpscope::advisers {
namespace {

/// The least share of a kernel's time that a higher occupancy must save.
constexpr double kLeastOccupancyTime = 0.05;

/// The same threads, in blocks of `threads` of which an SM holds `warpsPerSm` warps.
WhatIf inBlocksOf(uint32_t threads, uint32_t warpsPerSm, const KernelReport& kernel) {
  const Occupancy& now = kernel.occupancy;
  const double blocks = static_cast<double>(now.resources.threads) / threads;
  const double blocksPerWave = static_cast<double>(warpsPerSm) * kWarpSize / threads * now.smCount;
  const double waves = std::ceil(now.gridBlocks * blocks / std::max(1.0, blocksPerWave));
  return WhatIf(kernel).scale(TimeLimit::BlockStarts, blocks).scaleWaves(waves / std::max(1.0, std::ceil(now.waves())));
}

}  // namespace

std::optional<Advice> onOccupancy(const Subject& subject) {
  const KernelReport& kernel = subject.kernel;
  const Occupancy& occupancy = kernel.occupancy;
  // The limit holds nothing back while the whole grid fits on the card.
  if (occupancy.blocksPerSm == 0 || occupancy.waves() <= 1 || occupancy.fraction() > 0.5) return std::nullopt;
  // Half is plenty for a kernel that buys something with its registers or shared memory.
  if (occupancy.limiter != OccupancyLimiter::Blocks && occupancy.fraction() >= 0.5) return std::nullopt;
  if (occupancy.limiter == OccupancyLimiter::Registers && occupancy.fraction() > 1.0 / 3) return std::nullopt;

  // Only the way that saves more is offered, so that the saving is that of the fix.
  const BlockResources& block = occupancy.resources;
  const double byBlockSize =
      occupancy.betterBlockSize == 0
          ? -1
          : inBlocksOf(occupancy.betterBlockSize, occupancy.betterWarpsPerSm, kernel).secondsSaved();
  const double byOneMore =
      occupancy.limitForOneMoreBlock == 0
          ? -1
          : inBlocksOf(block.warps() * kWarpSize, occupancy.warpsPerSm() + block.warps(), kernel).secondsSaved();
  Occupancy offered = occupancy;
  (byBlockSize >= byOneMore ? offered.limitForOneMoreBlock : offered.betterBlockSize) = 0;
  const double saved = std::max(byBlockSize, byOneMore);
  if (saved < 0 || (kernel.time && subject.shareOfTime(saved) < kLeastOccupancyTime)) return std::nullopt;

  const Terms say = subject.say;
  return Advice{.kind = advice_kinds::kLowOccupancy,
                .message = fmt::format("occupancy is only {}", percent(occupancy.fraction())),
                .cost = fmt::format("{} of {} warps per SM", occupancy.warpsPerSm(), occupancy.maxWarpsPerSm),
                .cause = fmt::format("an SM holds {}, limited by {}, so it has few warps to run while others wait",
                                     say.count(occupancy.blocksPerSm, "{{block}}"), limiterText(occupancy, say)),
                .fix = howToRaise(offered, say),
                .share = (1 - occupancy.fraction()) / 2,
                .secondsSaved = saved};
}

std::optional<Advice> onGridSize(const Subject& subject) {
  // Small trial runs are the rule on a simulator. Only threads with a long way to go have work to share out.
  constexpr uint64_t kLongWarpInstructions = 5000;
  constexpr double kLongLaunchSeconds = 50e-6;
  const KernelReport& kernel = subject.kernel;
  const Occupancy& occupancy = kernel.occupancy;
  const uint64_t blocks = kernel.grid.count(), warps = blocks * occupancy.resources.warps();
  if (warps == 0 || blocks > occupancy.smCount / 8) return std::nullopt;
  if (kernel.largestLaunchInstructions / warps < kLongWarpInstructions &&
      kernel.estimatedSeconds < kLongLaunchSeconds * kernel.checkedLaunches())
    return std::nullopt;

  const double used = static_cast<double>(blocks) / occupancy.smCount;
  WhatIf spread(kernel);
  spread.scaleComputing(used)
      .scale(TimeLimit::SharedAndL1, used)
      .scale(TimeLimit::L2, std::min(1.0, 2 * used))
      .scaleWaves(used);
  const Terms say = subject.say;
  return Advice{.kind = advice_kinds::kSmallGrid,
                .message = say("the {{grid}} is too small for the card"),
                .cost = fmt::format("{} of {} SMs have work", blocks, occupancy.smCount),
                .cause = say("a {{block}} runs on one SM, and the {{grid}} has {} whose warps run {} instructions each",
                             say.count(blocks, "{{block}}"), grouped(kernel.largestLaunchInstructions / warps)),
                .fix = say("share the work among more {{threads}}: launch at least {} {{blocks}}", occupancy.smCount),
                .share = (1 - used) / 2,
                .secondsSaved = spread.secondsSaved()};
}

std::optional<Advice> onBlockSize(const Subject& subject) {
  constexpr uint64_t kManyBlocks = 16;
  constexpr uint32_t kUsualBlock = 128;
  const KernelReport& kernel = subject.kernel;
  const BlockResources& block = kernel.occupancy.resources;
  const uint64_t slots = uint64_t{block.warps()} * kWarpSize, empty = slots - block.threads;
  if (kernel.grid.count() < kManyBlocks || 3 * empty <= slots) return std::nullopt;

  // Full warps save an SM nothing if the larger blocks leave other SMs without work.
  const double sms = std::max(1U, kernel.occupancy.smCount), blocks = kernel.grid.count();
  const double warpsLeft =
      std::ceil(blocks * block.threads / kUsualBlock / sms) * kUsualBlock / (std::ceil(blocks / sms) * slots);
  WhatIf full =
      inBlocksOf(kUsualBlock, std::max(kernel.occupancy.warpsPerSm(), kernel.occupancy.betterWarpsPerSm), kernel);
  full.scaleComputing(warpsLeft).scale(TimeLimit::SharedAndL1, warpsLeft);
  const Terms say = subject.say;
  return Advice{
      .kind = advice_kinds::kPartialWarps,
      .message = say("{{blocks}} of {} leave lanes empty", say.count(block.threads, "{{thread}}")),
      .cost = say("{} of {} lanes have a {{thread}}", block.threads, slots),
      .cause = say("a {{block}} takes whole warps of 32 lanes, however few {{threads}} it has"),
      .fix = say("launch fewer, larger {{blocks}} whose size is a multiple of 32, such as 128 or 256 {{threads}}"),
      .share = static_cast<double>(empty) / slots,
      .secondsSaved = full.secondsSaved()};
}

}  // namespace warpscope::advisers
