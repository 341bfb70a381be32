#pragma once

#include <any>
#include <map>

#include "sim/analysis/effects/effect_recorder.hpp"
#include "sim/launch_yield.hpp"
#include "sim/reuse_facts.hpp"
#include "sim/timing/caches.hpp"

namespace warpscope {

/// A launch, with all that a repeat of it has to find the same and all that it has to leave behind.
struct RecordedLaunch {
  MemoryEffect effect;
  LaunchYield yield;
  timing::L2Contents l2Before, l2After;
  std::vector<TraceReason> tracesAfter;  ///< With these in the report, a repeat would add no trace.
  std::any observed;                     ///< `RepeatableAnalysis::memento`.
};

/// The launches so far of one kernel with one shape and one set of arguments.
///
/// Recording a launch costs a copy of its data, so it is tried only when samples of the inputs are as they were at the
/// last launch, and ever more rarely if recordings are not reused. No choice depends on the time or the host's threads.
struct LaunchSeries {
  /// Forgets any recording, since the launch at hand runs. Tells whether to record that one.
  bool deservesRecording(uint64_t sampleNow);
  void noteReuse() { pause = unusedRecordings = 0; }
  void giveUp() { pause = UINT64_MAX; }

  std::unique_ptr<RecordedLaunch> recorded;
  std::vector<MemoryRange> updatedRanges;  ///< For the next `EffectRecorder`.
  std::optional<uint64_t> sample;
  unsigned unusedRecordings = 0;
  uint64_t pause = 0;  ///< So many launches are not recorded.
  uint64_t lastUse = 0;
};

/// A GPU's recent series of launches, in bounded memory.
class LaunchHistory {
 public:
  static constexpr size_t kMostSeries = 1024, kMostRecordedBytes = size_t{512} << 20;

  /// It stays valid until the next call.
  LaunchSeries& seriesOf(const ReuseFacts& kernel, const Launch& launch, AnalysisLevel level);

  /// What `recorder` saw of a launch of the series that took `instructions`, if it can be repeated and that pays.
  /// Older recordings make room for it.
  std::optional<MemoryEffect> admit(LaunchSeries& series, EffectRecorder& recorder, uint64_t instructions);

 private:
  struct Key {
    uint64_t kernel;
    AnalysisLevel level;
    std::array<uint32_t, 12> shape;
    std::string arguments;

    auto operator<=>(const Key&) const = default;
  };

  void makeRoomFor(size_t bytes);

  std::map<Key, LaunchSeries> series_;
  uint64_t uses_ = 0;
};

/// Whether a repeat of the launch would have just these findings again, whatever happened to memory in between.
bool areRepeatable(const LaunchFindings& findings);

}  // namespace warpscope
