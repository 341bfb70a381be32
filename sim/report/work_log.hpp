#pragma once

#include <map>
#include <memory>
#include <set>
#include <vector>

#include "sim/report/launch_measures.hpp"
#include "sim/report/range_totals.hpp"
#include "sim/report/report.hpp"

namespace warpscope {

/// The launches and copies of a run, or of a stretch of one. Its memory stops growing at the report's limits.
class WorkLog {
 public:
  void addLaunch(const LaunchReport& launch, const IsExempt& isExempt);
  void addCopy(CopyDirection direction, uint64_t bytes, double estimatedSeconds);
  /// A launch's span stands for the launch that was added last.
  void addSpan(TimelineSpan span, const std::string& stream, SpanId id);
  void addWait(SpanId earlier, SpanId later, bool isMissing);
  void addRangeWork(const RangeWork& work) { ranges_.add(work); }
  void countSuppressed(uint64_t findings) { findingsSuppressed_ += findings; }

  uint64_t launchesOf(const KernelKey& kernel) const;
  void writeTo(Report& report) const;

 private:
  struct Kernel {
    KernelReport totals;
    /// A launch that is just like its kernel's last one, as in most loops, shares that one's memory.
    std::shared_ptr<const LaunchReport> lastLaunch;
    WorstLaunches worstOmitted;
    bool lastWasOmitted = false;
  };

  std::vector<Kernel> kernels_;
  std::map<KernelKey, size_t> kernelIndex_;
  std::vector<std::shared_ptr<const LaunchReport>> launches_;
  std::vector<TimelineSpan> timeline_;
  std::vector<SpanId> spanIds_;  ///< Of `timeline_`, and so in rising order.
  std::vector<TimelineStream> streams_;
  std::map<std::string, size_t> streamIndex_;
  std::set<TimelineWait> waits_, missingWaits_;
  Transfers transfers_;
  RangeTotals ranges_;
  uint64_t launchesOmitted_ = 0, timelineOmitted_ = 0, findingsSuppressed_ = 0;
};

}  // namespace warpscope
