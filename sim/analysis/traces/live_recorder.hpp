#pragma once

#include <list>

#include "sim/analysis/analysis.hpp"
#include "sim/analysis/traces/recording.hpp"

namespace warpscope {

/// Records some warps while their launch runs, for a kernel that cannot run again. Such traces have no values.
class LiveRecorder final : public Analysis {
 public:
  using Wanted = std::function<bool(uint64_t block, uint32_t warp)>;

  LiveRecorder(const CodeMap& map, MemoryRules rules, Wanted isWanted);
  ~LiveRecorder() override;

  Listener& addListener() override;
  void finish(LaunchResults& /*results*/) override {}

  /// Null unless that warp was wanted, and ran.
  const WarpRecording* find(uint64_t block, uint32_t warp) const;

 private:
  class Recorder;

  const CodeMap& map_;
  MemoryRules rules_;
  Wanted isWanted_;
  std::list<Recorder> recorders_;
};

}  // namespace warpscope
