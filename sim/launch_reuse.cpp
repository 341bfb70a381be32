#include "sim/launch_reuse.hpp"

#include <algorithm>
#include <tuple>

namespace warpscope {
namespace {

bool areSame(const timing::L2Contents& a, const timing::L2Contents& b) {
  const auto fields = [](const timing::CachedArray& array) {
    return std::tie(array.base, array.first, array.last, array.bytes);
  };
  return std::ranges::equal(a, b, {}, fields, fields);
}

uint64_t instructionsOf(const LaunchResults& results) {
  uint64_t sum = 0;
  for (const auto& [where, line] : results.lines) sum += line.counters.warpInstructions;
  return sum;
}

}  // namespace

LaunchReuse::LaunchReuse(LaunchHistory* history, Circumstances circumstances)
    : history_(history), now_(std::move(circumstances)), observer_(dynamic_cast<RepeatableAnalysis*>(now_.observer)) {
  if (history_ != nullptr && observer_ == now_.observer && now_.kernel.isCandidate(now_.launch))
    series_ = &history_->seriesOf(now_.kernel, now_.launch, now_.level);
}

bool LaunchReuse::wouldAddTraces(const RecordedLaunch& earlier) const {
  const std::optional<TraceHistory> traces = now_.tracesSoFar();
  if (!traces || !now_.picks) return false;
  const auto wantsIt = [&](const TracePick& pick) {
    return pick.coversLaunch(now_.launch.kernelName, traces->launches + 1);
  };
  return traces->reasons != earlier.tracesAfter || std::ranges::any_of(*now_.picks, wantsIt);
}

std::optional<LaunchYield> LaunchReuse::repeatEarlier() {
  if (series_ == nullptr || !series_->recorded) return std::nullopt;
  const RecordedLaunch& earlier = *series_->recorded;
  const bool isTimed = now_.level != AnalysisLevel::Off;
  if ((isTimed && !areSame(now_.l2, earlier.l2Before)) || wouldAddTraces(earlier) ||
      !earlier.effect.wouldRepeat(now_.launch.memory) || (observer_ != nullptr && !observer_->repeat(earlier.observed)))
    return std::nullopt;

  earlier.effect.repeat();
  if (isTimed) now_.l2 = earlier.l2After;
  series_->noteReuse();
  return earlier.yield;
}

Analysis* LaunchReuse::startRecording() {
  if (series_ == nullptr || !series_->deservesRecording(now_.kernel.sampleInputs(now_.launch))) return nullptr;
  l2Before_ = now_.l2;
  return &recorder_.emplace(now_.launch, now_.level != AnalysisLevel::Off, series_->updatedRanges);
}

void LaunchReuse::finishRecording(const LaunchYield& yield, bool calledSystem) {
  if (series_ == nullptr || !recorder_ || calledSystem || !areRepeatable(yield.findings)) return;
  const uint64_t instructions =
      now_.level == AnalysisLevel::Off ? now_.kernel.guessInstructions(now_.launch) : instructionsOf(yield.results);
  std::optional<MemoryEffect> effect = history_->admit(*series_, *recorder_, instructions);
  if (!effect) return;
  series_->recorded = std::make_unique<RecordedLaunch>(RecordedLaunch{
      std::move(*effect), yield, std::move(l2Before_), now_.l2, now_.tracesSoFar().value_or(TraceHistory()).reasons,
      observer_ != nullptr ? observer_->memento() : std::any()});
  series_->recorded->yield.results.traces.traces.clear();
}

}  // namespace warpscope
