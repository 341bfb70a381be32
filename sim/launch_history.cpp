#include "sim/launch_history.hpp"

#include <algorithm>
#include <utility>

namespace warpscope {
namespace {

/// The host compares or copies about this many bytes in the time that it takes to simulate a warp's instruction.
constexpr uint64_t kBytesPerInstruction = 12;
/// A first recording may only find what the launch updates, or have met a cold L2.
constexpr unsigned kPromptRecordings = 2;

}  // namespace

bool LaunchSeries::deservesRecording(uint64_t sampleNow) {
  recorded.reset();
  const bool looksTheSame = std::exchange(sample, sampleNow) == sampleNow;
  if (pause != 0) {
    --pause;
    return false;
  }
  if (!looksTheSame) return false;
  if (++unusedRecordings >= kPromptRecordings) pause = uint64_t{1} << std::min(2 * (unusedRecordings - 1), 62U);
  return true;
}

LaunchSeries& LaunchHistory::seriesOf(const ReuseFacts& kernel, const Launch& launch, AnalysisLevel level) {
  if (series_.size() >= kMostSeries)
    std::erase_if(series_, [&](const auto& entry) { return entry.second.lastUse + kMostSeries / 2 < uses_; });
  const Dim3 &grid = launch.grid, &block = launch.block, &cluster = launch.cluster;
  LaunchSeries& series =
      series_[{kernel.serial(),
               level,
               {grid.x, grid.y, grid.z, block.x, block.y, block.z, launch.dynamicSharedBytes, cluster.x, cluster.y,
                cluster.z, launch.isExplicitCluster, static_cast<uint32_t>(launch.memoryRules)},
               {reinterpret_cast<const char*>(launch.parameters.data()), launch.parameters.size()}}];
  series.lastUse = ++uses_;
  return series;
}

std::optional<MemoryEffect> LaunchHistory::admit(LaunchSeries& series, EffectRecorder& recorder,
                                                 uint64_t instructions) {
  const size_t bytes = recorder.bytes();
  if (!recorder.isRecordable() || instructions < ReuseFacts::kFewestInstructions || bytes > kMostRecordedBytes ||
      bytes / kBytesPerInstruction > instructions) {
    series.giveUp();
    return std::nullopt;
  }
  series.updatedRanges = recorder.updatedRanges();
  makeRoomFor(bytes);
  return recorder.takeEffect();
}

void LaunchHistory::makeRoomFor(size_t bytes) {
  std::vector<LaunchSeries*> holders;
  for (auto& [key, series] : series_) {
    if (series.recorded) holders.push_back(&series);
  }
  std::ranges::sort(holders, std::greater(), &LaunchSeries::lastUse);
  for (LaunchSeries* series : holders) {
    bytes += series->recorded->effect.bytes;
    if (bytes > kMostRecordedBytes) series->recorded.reset();
  }
}

bool areRepeatable(const LaunchFindings& findings) {
  // The executor's findings depend on what is allocated, and a read of unwritten memory on what has been written.
  return !findings.cutShort && findings.ofExecutor.empty() && findings.afterFault.empty() &&
         findings.unwrittenReads.empty();
}

}  // namespace warpscope
