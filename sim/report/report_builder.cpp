#include "sim/report/report_builder.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "sim/base/error.hpp"
#include "sim/base/text_file.hpp"
#include "sim/report/finding_key.hpp"
#include "sim/report/work_log.hpp"

namespace warpscope {
namespace {

constexpr size_t kMaxSourceBytes = size_t{4} << 20;

/// No lines if the file is gone, huge, or something like a pipe that reading would disturb.
std::vector<std::string> readSource(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  try {
    return splitLines(readText(path, kMaxSourceBytes));
  } catch (const InputError&) {
    return {};
  }
}

/// A read of unwritten memory is a warning until its value arrives somewhere, and then the error stands for both.
void dropOvertakenWarnings(std::vector<Finding>& findings) {
  const auto isRead = [](const Finding& finding, Severity severity) {
    return finding.kind == FindingKind::UninitializedRead && finding.severity == severity && !finding.locations.empty();
  };
  std::set<std::pair<std::string, SourceLocation>> errors;
  for (const Finding& finding : findings) {
    if (isRead(finding, Severity::Error)) errors.emplace(finding.kernel, finding.locations.front().where);
  }
  std::erase_if(findings, [&](const Finding& finding) {
    return isRead(finding, Severity::Warning) && errors.contains({finding.kernel, finding.locations.front().where});
  });
}

}  // namespace

struct ReportBuilder::State {
  /// Recursive, so that a crash handler can take a snapshot on a thread that was adding to the report.
  std::recursive_mutex mutex;
  Report report;  ///< All but what the logs hold.
  std::vector<Suppression> suppressions;
  std::map<FindingKey, size_t> findingIndex;
  std::function<void(const Report&)> onNewError;
  SpanId spans = 0;
  WorkLog wholeRun;
  std::optional<WorkLog> sinceTaken;  ///< Until the first `take`, that is the whole run.

  bool leavesOutWork = false;

  void inEachLog(const auto& add) {
    if (leavesOutWork) return;
    add(wholeRun);
    if (sinceTaken) add(*sinceTaken);
  }

  Report reportOn(const WorkLog& log) const {
    Report result = report;
    dropOvertakenWarnings(result.findings);
    log.writeTo(result);
    std::erase_if(result.sources, [](const auto& source) { return source.second.empty(); });
    std::erase_if(result.listings, [&](const Listing& listing) { return log.launchesOf(kernelKeyOf(listing)) == 0; });
    return result;
  }

  Report reportOfOnly(const Finding& finding) const {
    Report only{.program = report.program,
                .device = report.device,
                .analysis = report.analysis,
                .findings = {finding},
                .language = report.language};
    for (const FindingLocation& at : finding.locations) {
      if (const auto source = report.sources.find(at.where.file); source != report.sources.end())
        only.sources.insert(*source);
    }
    return only;
  }

  void embed(const std::string& file) {
    if (!file.empty() && !report.sources.contains(file)) report.sources.emplace(file, readSource(file));
  }
  void embed(const std::vector<SourceLocation>& places) {
    for (const SourceLocation& place : places) embed(place.file);
  }
};

ReportBuilder::ReportBuilder() : state_(std::make_unique<State>()) {}
ReportBuilder::~ReportBuilder() = default;

void ReportBuilder::describeRun(std::string program, DeviceSummary device, AnalysisLevel analysis) {
  const std::scoped_lock lock(state_->mutex);
  state_->report.program = std::move(program);
  state_->report.device = std::move(device);
  state_->report.analysis = analysis;
}

void ReportBuilder::setLanguage(KernelLanguage language) {
  const std::scoped_lock lock(state_->mutex);
  state_->report.language = language;
}

void ReportBuilder::suppress(Suppression suppression) {
  const std::scoped_lock lock(state_->mutex);
  state_->suppressions.push_back(std::move(suppression));
}

void ReportBuilder::addSource(const std::string& file, std::string_view text) {
  const std::scoped_lock lock(state_->mutex);
  state_->report.sources[file] = splitLines(text);
}

void ReportBuilder::addLibraryFile(const std::string& file) {
  const std::scoped_lock lock(state_->mutex);
  state_->report.addLibraryFile(file);
}

void ReportBuilder::addLaunch(const LaunchReport& launch) {
  const std::scoped_lock lock(state_->mutex);
  for (const LineReport& line : launch.lines) {
    state_->embed(line.file);
    for (const AccessSample& sample : line.accesses) state_->embed(sample.callers);
    if (line.branch) state_->embed(line.branch->callers);
    state_->embed(line.callers);
  }
  const IsExempt isExempt = [&](const LineReport& line) {
    return isExemptFromBudgets(line, state_->report, state_->suppressions);
  };
  state_->inEachLog([&](WorkLog& log) { log.addLaunch(launch, isExempt); });
}

void ReportBuilder::leaveOutWork(bool leavesOut) {
  const std::scoped_lock lock(state_->mutex);
  state_->leavesOutWork = leavesOut;
}

bool ReportBuilder::isSuppressed(const Finding& finding) {
  const std::scoped_lock lock(state_->mutex);
  for (const FindingLocation& at : finding.locations) state_->embed(at.where.file);
  return warpscope::isSuppressed(finding, state_->report, state_->suppressions);
}

void ReportBuilder::addFinding(Finding finding) {
  const std::scoped_lock lock(state_->mutex);
  Report& report = state_->report;
  if (isSuppressed(finding)) {
    state_->inEachLog([&](WorkLog& log) { log.countSuppressed(finding.count); });
    return;
  }
  const auto [entry, isNew] = state_->findingIndex.try_emplace(keyOf(finding), report.findings.size());
  if (isNew) {
    if (finding.severity == Severity::Error && state_->onNewError) state_->onNewError(state_->reportOfOnly(finding));
    report.findings.push_back(std::move(finding));
  } else {
    report.findings[entry->second].addRepeat(std::move(finding));
  }
}

void ReportBuilder::onNewError(std::function<void(const Report&)> observer) {
  const std::scoped_lock lock(state_->mutex);
  state_->onNewError = std::move(observer);
}

void ReportBuilder::addRangeWork(const RangeWork& work) {
  const std::scoped_lock lock(state_->mutex);
  state_->inEachLog([&](WorkLog& log) { log.addRangeWork(work); });
}

void ReportBuilder::addCopy(CopyDirection direction, uint64_t bytes, double estimatedSeconds) {
  const std::scoped_lock lock(state_->mutex);
  state_->inEachLog([&](WorkLog& log) { log.addCopy(direction, bytes, estimatedSeconds); });
}

SpanId ReportBuilder::addSpan(TimelineSpan span, const std::string& stream) {
  const std::scoped_lock lock(state_->mutex);
  state_->inEachLog([&](WorkLog& log) { log.addSpan(span, stream, state_->spans); });
  return state_->spans++;
}

void ReportBuilder::addWait(SpanId earlier, SpanId later, bool isMissing) {
  const std::scoped_lock lock(state_->mutex);
  state_->inEachLog([&](WorkLog& log) { log.addWait(earlier, later, isMissing); });
}

size_t ReportBuilder::addListing(Listing listing) {
  const std::scoped_lock lock(state_->mutex);
  std::vector<Listing>& listings = state_->report.listings;
  const auto code = [](const Listing& l) { return std::tie(l.kernel, l.kernelFile, l.files, l.instructions); };
  const size_t index = std::ranges::find(listings, code(listing), code) - listings.begin();
  if (index < listings.size()) return index;
  for (const std::string& file : listing.files) state_->embed(file);
  listings.push_back(std::move(listing));
  return index;
}

TraceHistory ReportBuilder::historyOf(size_t listing) const {
  const std::scoped_lock lock(state_->mutex);
  const Listing& kept = state_->report.listings.at(listing);
  TraceHistory history{.launches = state_->wholeRun.launchesOf(kernelKeyOf(kept))};
  for (const WarpTrace& trace : kept.traces) {
    history.reasons.insert(history.reasons.end(), trace.reasons.begin(), trace.reasons.end());
  }
  return history;
}

void ReportBuilder::addTraces(size_t listing, LaunchTraces traces) {
  const std::scoped_lock lock(state_->mutex);
  if (!state_->leavesOutWork) state_->report.listings.at(listing).add(std::move(traces));
}

void ReportBuilder::setWatches(std::vector<Watch> watches) {
  const std::scoped_lock lock(state_->mutex);
  for (const Watch& watch : watches) {
    for (const WatchedWrite& write : watch.writes) state_->embed(write.where.file);
    if (!watch.nan) continue;
    state_->embed(watch.nan->by.where.file);
    state_->embed(watch.nan->callers);
  }
  state_->report.watches = std::move(watches);
}

Report ReportBuilder::snapshot() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->reportOn(state_->wholeRun);
}

Report ReportBuilder::take() {
  const std::scoped_lock lock(state_->mutex);
  Report taken = state_->reportOn(state_->sinceTaken ? *state_->sinceTaken : state_->wholeRun);
  state_->sinceTaken.emplace();
  state_->report.findings.clear();
  state_->findingIndex.clear();
  return taken;
}

void ReportBuilder::clear() {
  const std::scoped_lock lock(state_->mutex);
  for (Listing& listing : state_->report.listings) {
    listing.accesses.clear();
    listing.traces.clear();
  }
  state_->wholeRun = {};
  state_->sinceTaken.reset();
  state_->report.findings.clear();
  state_->findingIndex.clear();
}

}  // namespace warpscope
