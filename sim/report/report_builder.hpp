#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "sim/report/report.hpp"
#include "sim/report/suppression.hpp"
#include "sim/report/watch.hpp"

namespace warpscope {

/// Collects a run's launches and findings into a `Report`. Any thread may call it.
class ReportBuilder {
 public:
  ReportBuilder();
  ~ReportBuilder();

  void describeRun(std::string program, DeviceSummary device, AnalysisLevel analysis);

  /// The language of what is said about the run as a whole. It starts as CUDA.
  void setLanguage(KernelLanguage language);

  /// Applies to the findings added from now on.
  void suppress(Suppression suppression);

  /// Gives the text of a source that is not on disk. Other files are read when a launch or finding first names them.
  void addSource(const std::string& file, std::string_view text);

  /// Tells that the user cannot change this source.
  void addLibraryFile(const std::string& file);

  void addLaunch(const LaunchReport& launch);

  /// While this is on, the report takes findings as ever, but no launches, copies, spans or traces.
  void leaveOutWork(bool leavesOut);

  /// Repeats, which have the same kind and the same source lines, fold into one and add to its count.
  void addFinding(Finding finding);

  /// `observer` hears of each error that is no repeat, as a report that holds only it. It runs under the builder's
  /// lock.
  void onNewError(std::function<void(const Report&)> observer);

  /// Whether `addFinding` would leave this one out.
  bool isSuppressed(const Finding& finding);

  void addRangeWork(const RangeWork& work);

  void addCopy(CopyDirection direction, uint64_t bytes, double estimatedSeconds = 0);

  /// A launch's span stands for the launch that was added last.
  SpanId addSpan(TimelineSpan span, const std::string& stream);
  /// As `TimelineWait`.
  void addWait(SpanId earlier, SpanId later, bool isMissing);

  /// Gives the listing's index, which stays valid. One that is there already is not added again.
  size_t addListing(Listing listing);

  /// What the next launch of a listing's kernel has to beat.
  TraceHistory historyOf(size_t listing) const;
  void addTraces(size_t listing, LaunchTraces traces);

  /// Replaces those given before.
  void setWatches(std::vector<Watch> watches);

  /// The report so far.
  Report snapshot() const;

  /// The report on what has happened since the last call. Later snapshots leave out its findings, which are now the
  /// caller's to judge, but keep its launches and copies.
  Report take();

  /// Forgets the launches, copies and findings so far, and keeps the rest.
  void clear();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace warpscope
