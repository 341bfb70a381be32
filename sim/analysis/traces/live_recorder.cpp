#include "sim/analysis/traces/live_recorder.hpp"

#include <map>

#include "sim/analysis/traces/pricing.hpp"

namespace warpscope {

class LiveRecorder::Recorder final : public Listener {
 public:
  explicit Recorder(const LiveRecorder& owner) : owner_(owner) {}

  std::map<std::pair<uint64_t, uint32_t>, WarpRecording> recordings;

  unsigned interests() const override { return kControlFlow | kAccesses; }

  void executed(const Execution& execution) override {
    if (WarpRecording* recording = recordingOf(execution.warp)) recording->executed(execution);
  }

  void diverged(const Execution& execution, LaneMask taken) override {
    if (WarpRecording* recording = recordingOf(execution.warp)) recording->diverged(execution, taken);
  }

  Attention accessed(const Access& access) override {
    WarpRecording* recording = recordingOf(access.warp);
    if (const std::optional<Price> price = recording != nullptr ? priceOf(access, owner_.rules_) : std::nullopt)
      recording->accessed(access, price->request, price->cost);
    return Attention::Always;
  }

 private:
  WarpRecording* recordingOf(const WarpId& warp) {
    if (!owner_.isWanted_(warp.block.index, warp.index)) return nullptr;
    return &recordings.try_emplace({warp.block.index, warp.index}, warp, owner_.map_).first->second;
  }

  const LiveRecorder& owner_;
};

LiveRecorder::LiveRecorder(const CodeMap& map, MemoryRules rules, Wanted isWanted)
    : map_(map), rules_(rules), isWanted_(std::move(isWanted)) {}

LiveRecorder::~LiveRecorder() = default;

Listener& LiveRecorder::addListener() { return recorders_.emplace_back(*this); }

const WarpRecording* LiveRecorder::find(uint64_t block, uint32_t warp) const {
  for (const Recorder& recorder : recorders_) {
    if (const auto found = recorder.recordings.find({block, warp}); found != recorder.recordings.end())
      return &found->second;
  }
  return nullptr;
}

}  // namespace warpscope
