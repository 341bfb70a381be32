#pragma once

#include <functional>

#include "sim/analysis/repeatable.hpp"
#include "sim/launch_history.hpp"
#include "sim/report/trace_pick.hpp"

namespace warpscope {

/// One launch's dealings with the earlier ones like it: it repeats one, is recorded for later ones, or neither.
///
/// A kernel's run is a function of its code, shape and arguments, and of the bytes that it reads. If all of those are
/// as they were, it would read and write the same again, including whatever it reaches through pointers in memory.
class LaunchReuse {
 public:
  struct Circumstances {
    const Launch& launch;
    const ReuseFacts& kernel;
    AnalysisLevel level;
    timing::L2Contents& l2;
    Analysis* observer;  ///< The caller's, or null.
    const std::optional<std::vector<TracePick>>& picks;
    std::function<std::optional<TraceHistory>()> tracesSoFar;  ///< Empty if the launch is not traced.
  };

  /// With a null `history` it does nothing.
  LaunchReuse(LaunchHistory* history, Circumstances circumstances);

  /// If the launch provably repeats a recorded one, does to memory, L2 and the observer what that one did.
  std::optional<LaunchYield> repeatEarlier();

  /// Otherwise the launch runs, with this analysis unless it is null.
  Analysis* startRecording();
  /// For when the launch's traces are in the report.
  void finishRecording(const LaunchYield& yield, bool calledSystem);

 private:
  bool wouldAddTraces(const RecordedLaunch& earlier) const;

  LaunchHistory* history_;
  Circumstances now_;
  RepeatableAnalysis* observer_;
  LaunchSeries* series_ = nullptr;
  std::optional<EffectRecorder> recorder_;
  timing::L2Contents l2Before_;
};

}  // namespace warpscope
