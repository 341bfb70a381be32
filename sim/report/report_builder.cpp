#include "sim/report/report_builder.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <mutex>
#include <unordered_map>

#include "sim/base/error.hpp"
#include "sim/base/text_file.hpp"
#include "sim/report/finding_key.hpp"
#include "sim/report/opencl_terms.hpp"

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

}  // namespace

struct ReportBuilder::State {
  /// Recursive, so that a crash handler can take a snapshot on a thread that was adding to the report.
  std::recursive_mutex mutex;
  Report report;  ///< All but its launches.
  std::vector<Suppression> suppressions;
  std::map<FindingKey, size_t> findingIndex;
  std::function<void(const Report&)> onNewError;

  /// A launch that is just like its kernel's last one, as in most loops, shares that one's memory.
  std::vector<std::shared_ptr<const LaunchReport>> launches;
  struct Kernel {
    size_t index = 0;
    std::shared_ptr<const LaunchReport> lastLaunch;
  };
  std::unordered_map<std::string, Kernel> kernels;

  Report reportOfOnly(const Finding& finding) const {
    Report only{.program = report.program, .device = report.device, .analysis = report.analysis, .findings = {finding}};
    for (const FindingLocation& at : finding.locations) {
      if (const auto source = report.sources.find(at.where.file); source != report.sources.end())
        only.sources.insert(*source);
    }
    return only;
  }

  void embed(const std::string& file) {
    if (!file.empty() && !report.sources.contains(file)) report.sources.emplace(file, readSource(file));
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

void ReportBuilder::suppress(Suppression suppression) {
  const std::scoped_lock lock(state_->mutex);
  state_->suppressions.push_back(std::move(suppression));
}

void ReportBuilder::addSource(const std::string& file, std::string_view text) {
  const std::scoped_lock lock(state_->mutex);
  state_->report.sources[file] = splitLines(text);
}

void ReportBuilder::addLaunch(LaunchReport launch) {
  const std::scoped_lock lock(state_->mutex);
  Report& report = state_->report;
  const auto [entry, isNew] = state_->kernels.try_emplace(launch.kernel, State::Kernel{report.kernels.size()});
  State::Kernel& kernel = entry->second;
  if (isNew) report.kernels.emplace_back();
  report.kernels[kernel.index].add(launch);
  for (LineReport& line : launch.lines) {
    state_->embed(line.file);
    line.accesses = std::vector<AccessSample>();
    line.branch.reset();
  }
  if (state_->launches.size() == Report::kMaxLaunches) {
    ++report.launchesOmitted;
    return;
  }
  if (isNew || *kernel.lastLaunch != launch) kernel.lastLaunch = std::make_shared<LaunchReport>(std::move(launch));
  state_->launches.push_back(kernel.lastLaunch);
}

bool ReportBuilder::isSuppressed(const Finding& finding) {
  const std::scoped_lock lock(state_->mutex);
  for (const FindingLocation& at : finding.locations) state_->embed(at.where.file);
  if (commentIgnores(state_->report, finding)) return true;
  return std::ranges::any_of(state_->suppressions, [&](const Suppression& rule) { return rule.matches(finding); });
}

void ReportBuilder::addFinding(Finding finding) {
  const std::scoped_lock lock(state_->mutex);
  Report& report = state_->report;
  putInTermsOf(report, finding);
  if (isSuppressed(finding)) {
    report.findingsSuppressed += finding.count;
    return;
  }
  const auto [entry, isNew] = state_->findingIndex.try_emplace(keyOf(finding), report.findings.size());
  if (isNew) {
    if (finding.severity == Severity::Error && state_->onNewError) state_->onNewError(state_->reportOfOnly(finding));
    report.findings.push_back(std::move(finding));
  } else {
    report.findings[entry->second].count += finding.count;
  }
}

void ReportBuilder::onNewError(std::function<void(const Report&)> observer) {
  const std::scoped_lock lock(state_->mutex);
  state_->onNewError = std::move(observer);
}

void ReportBuilder::addCopy(CopyDirection direction, uint64_t bytes, double estimatedSeconds) {
  const std::scoped_lock lock(state_->mutex);
  Transfers& transfers = state_->report.transfers;
  Transfers::Total& total = direction == CopyDirection::HostToDevice   ? transfers.hostToDevice
                            : direction == CopyDirection::DeviceToHost ? transfers.deviceToHost
                                                                       : transfers.deviceToDevice;
  ++total.copies;
  total.bytes += bytes;
  total.estimatedSeconds += estimatedSeconds;
}

void ReportBuilder::addSpan(TimelineSpan span) {
  const std::scoped_lock lock(state_->mutex);
  Report& report = state_->report;
  if (report.launchesOmitted > 0 || report.timeline.size() == Report::kMaxTimelineSpans) {
    ++report.timelineOmitted;
    return;
  }
  if (span.kind == TimelineSpan::Kind::Launch) {
    if (state_->launches.empty()) return;
    span.subject = state_->launches.size() - 1;
  }
  report.timeline.push_back(span);
}

size_t ReportBuilder::addListing(Listing listing) {
  const std::scoped_lock lock(state_->mutex);
  std::vector<Listing>& listings = state_->report.listings;
  const auto code = [](const Listing& l) { return std::tie(l.kernel, l.files, l.instructions); };
  const size_t index = std::ranges::find(listings, code(listing), code) - listings.begin();
  if (index < listings.size()) return index;
  for (const std::string& file : listing.files) state_->embed(file);
  listings.push_back(std::move(listing));
  return index;
}

TraceHistory ReportBuilder::historyOf(size_t listing) const {
  const std::scoped_lock lock(state_->mutex);
  const Listing& kept = state_->report.listings.at(listing);
  const auto kernel = state_->kernels.find(kept.kernel);
  TraceHistory history;
  if (kernel != state_->kernels.end()) history.launches = state_->report.kernels[kernel->second.index].launches;
  for (const WarpTrace& trace : kept.traces) {
    history.reasons.insert(history.reasons.end(), trace.reasons.begin(), trace.reasons.end());
  }
  return history;
}

void ReportBuilder::addTraces(size_t listing, LaunchTraces traces) {
  const std::scoped_lock lock(state_->mutex);
  state_->report.listings.at(listing).add(std::move(traces));
}

Report ReportBuilder::snapshot() const {
  const std::scoped_lock lock(state_->mutex);
  Report report = state_->report;
  std::erase_if(report.sources, [](const auto& source) { return source.second.empty(); });
  std::erase_if(report.listings, [&](const Listing& listing) { return !state_->kernels.contains(listing.kernel); });
  report.launches.reserve(state_->launches.size());
  for (const auto& launch : state_->launches) report.launches.push_back(*launch);
  return report;
}

void ReportBuilder::clear() {
  const std::scoped_lock lock(state_->mutex);
  Report& report = state_->report;
  report = {.program = report.program,
            .device = report.device,
            .analysis = report.analysis,
            .sources = report.sources,
            .listings = std::move(report.listings)};
  for (Listing& listing : report.listings) {
    listing.accesses.clear();
    listing.traces.clear();
  }
  state_->launches.clear();
  state_->kernels.clear();
  state_->findingIndex.clear();
}

}  // namespace warpscope
