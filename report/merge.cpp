#include "report/merge.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/base/error.hpp"
#include "sim/report/finding_key.hpp"
#include "sim/report/launch_measures.hpp"
#include "sim/report/range_totals.hpp"
#include "sim/report/suppression.hpp"

namespace warpscope {
namespace {

void requireOneRun(const std::vector<Report>& reports) {
  const Report& first = reports.front();
  for (const Report& report : reports) {
    if (report.ranks.size() != 1) {
      throw InputError(fmt::format(
          "only reports of single MPI ranks can be merged, and that of '{}' is {}", report.program,
          report.ranks.empty() ? "not from an MPI run; `warpscope diff` compares two runs" : "merged already"));
    }
  }
  for (const Report& report : reports) {
    const auto refuse = [&](const char* what, const auto& mine, const auto& firsts) {
      if (mine == firsts) return;
      throw InputError(fmt::format("the reports are of different runs: the {} is {} for rank {}, and {} for rank {}",
                                   what, firsts, first.ranks[0].rank, mine, report.ranks[0].rank));
    };
    refuse("number of ranks", report.ranks[0].worldSize, first.ranks[0].worldSize);
    refuse("device", report.device.name, first.device.name);
    refuse("analysis", nameOf(report.analysis), nameOf(first.analysis));
  }
}

void addKernel(std::vector<KernelReport>& kernels, const KernelReport& added) {
  const auto sum = std::ranges::find(kernels, kernelKeyOf(added), kernelKeyOf<KernelReport>);
  if (sum == kernels.end()) return kernels.push_back(added);
  KernelReport merged = added.largestLaunchInstructions > sum->largestLaunchInstructions ? added : *sum;
  const KernelReport& smaller = added.largestLaunchInstructions > sum->largestLaunchInstructions ? *sum : added;
  merged.shapesVary |= smaller.shapesVary || smaller.grid != merged.grid || smaller.block != merged.block;
  merged.cutShort |= smaller.cutShort;
  merged.worstOmitted.insert(merged.worstOmitted.end(), smaller.worstOmitted.begin(), smaller.worstOmitted.end());
  merged.launches += smaller.launches;
  merged.uncheckedLaunches += smaller.uncheckedLaunches;
  merged.reusedLaunches += smaller.reusedLaunches;
  merged.addWork(smaller.counters, smaller.lines, smaller.estimatedSeconds, smaller.time);
  *sum = std::move(merged);
}

void addTransfers(Transfers& sum, const Transfers& added) {
  for (const auto way : {&Transfers::hostToDevice, &Transfers::deviceToHost, &Transfers::deviceToDevice}) {
    (sum.*way).copies += (added.*way).copies;
    (sum.*way).bytes += (added.*way).bytes;
    (sum.*way).estimatedSeconds += (added.*way).estimatedSeconds;
  }
}

/// Each rank's devices get numbers of their own. This must come before `addLaunches`.
/// `places` has the index in `sum` of each of the added report's spans that was kept.
void addStreamsAndWaits(Report& sum, const Report& added, const std::map<uint32_t, uint32_t>& places) {
  for (const TimelineStream& stream : added.streams) {
    TimelineStream& moved = sum.streams.emplace_back(TimelineStream{stream.name});
    for (const uint32_t span : stream.spans) {
      if (places.contains(span)) moved.spans.push_back(places.at(span));
    }
  }
  for (const auto list : {&Report::waits, &Report::missingWaits}) {
    for (const auto [earlier, later] : added.*list) {
      if (places.contains(earlier) && places.contains(later) && (sum.*list).size() < Report::kMaxTimelineSpans)
        (sum.*list).push_back({places.at(earlier), places.at(later)});
    }
  }
}

void addTimeline(Report& sum, const Report& added) {
  uint32_t firstDevice = 0;
  for (const TimelineSpan& span : sum.timeline) firstDevice = std::max(firstDevice, span.device + 1);
  sum.timelineOmitted += added.timelineOmitted;
  std::map<uint32_t, uint32_t> places;
  for (uint32_t index = 0; index < added.timeline.size(); ++index) {
    TimelineSpan span = added.timeline[index];
    const bool isLaunch = span.kind == TimelineSpan::Kind::Launch;
    span.device += firstDevice;
    if (isLaunch) span.subject += sum.launches.size();
    if (sum.timeline.size() == Report::kMaxTimelineSpans || (isLaunch && span.subject >= Report::kMaxLaunches)) {
      ++sum.timelineOmitted;
    } else {
      places[index] = static_cast<uint32_t>(sum.timeline.size());
      sum.timeline.push_back(span);
    }
  }
  addStreamsAndWaits(sum, added, places);
}

/// A kernel's PTX and traces are those of the lowest rank that ran it. This must come before `addKernel`.
void addListings(Report& sum, Report& added) {
  for (Listing& listing : added.listings) {
    if (std::ranges::count(sum.kernels, kernelKeyOf(listing), kernelKeyOf<KernelReport>) == 0)
      sum.listings.push_back(std::move(listing));
  }
}

/// Budgets must still see the launches that the sum has no room for.
void keepWorst(std::span<const LaunchReport> omitted, Report& sum) {
  const IsExempt isExempt = [&](const LineReport& line) { return isExemptFromBudgets(line, sum); };
  std::map<KernelKey, WorstLaunches> worst;
  for (const LaunchReport& launch : omitted) worst[kernelKeyOf(launch)].offer(launch, isExempt);
  for (KernelReport& kernel : sum.kernels)
    std::ranges::move(worst[kernelKeyOf(kernel)].launches(), std::back_inserter(kernel.worstOmitted));
}

/// This must come after `addKernel`.
void addLaunches(Report& sum, Report& added) {
  // Once some are left out, so are all later ones, and the ranks' counts still tell whose each launch is.
  const size_t room = sum.launchesOmitted == 0 ? Report::kMaxLaunches - sum.launches.size() : 0;
  const size_t taken = std::min(room, added.launches.size());
  std::move(added.launches.begin(), added.launches.begin() + taken, std::back_inserter(sum.launches));
  keepWorst(std::span(added.launches).subspan(taken), sum);
  sum.launchesOmitted += added.launchesOmitted + added.launches.size() - taken;
}

std::vector<Finding> mergeFindings(const std::vector<Report>& reports, bool namesRanks) {
  std::vector<Finding> findings;
  std::vector<std::vector<uint32_t>> ranks;
  std::map<FindingKey, size_t> indices;
  for (const Report& report : reports) {
    for (const Finding& finding : report.findings) {
      const auto [entry, isNew] = indices.try_emplace(keyOf(finding), findings.size());
      if (isNew) {
        findings.push_back(finding);
        ranks.emplace_back();
      } else {
        findings[entry->second].addRepeat(finding);
      }
      if (namesRanks) ranks[entry->second].push_back(report.ranks[0].rank);
    }
  }
  for (size_t i = 0; namesRanks && i < findings.size(); ++i) findings[i].notes.push_back("on " + rankList(ranks[i]));
  return findings;
}

/// Each process has its own elements. One that could not watch an element says so only if none could.
std::vector<Watch> mergeWatches(const std::vector<Report>& reports, bool namesRanks) {
  std::vector<Watch> watches;
  for (const bool isWatched : {true, false}) {
    for (const Report& report : reports) {
      for (const Watch& watch : report.watches) {
        if (watch.problem.empty() != isWatched) continue;
        if (!isWatched && std::ranges::count(watches, watch.expression, &Watch::expression) != 0) continue;
        watches.push_back(watch);
        if (namesRanks && isWatched) watches.back().notes.push_back("on " + rankList({report.ranks[0].rank}));
      }
    }
  }
  return watches;
}

Report addUp(std::vector<Report>& reports, bool areRanks) {
  Report sum{.program = reports[0].program, .device = reports[0].device, .analysis = reports[0].analysis};
  sum.findings = mergeFindings(reports, areRanks);
  sum.watches = mergeWatches(reports, areRanks);
  RangeTotals ranges;
  for (Report& report : reports) {
    for (const RangeWork& work : report.ranges) ranges.add(work);
    if (areRanks) sum.ranks.push_back(report.ranks[0]);
    addListings(sum, report);
    addTimeline(sum, report);
    for (const KernelReport& kernel : report.kernels) addKernel(sum.kernels, kernel);
    sum.sources.merge(report.sources);
    addLaunches(sum, report);
    addTransfers(sum.transfers, report.transfers);
    sum.findingsSuppressed += report.findingsSuppressed;
    for (const std::string& file : report.libraryFiles) sum.addLibraryFile(file);
    if (report.language != KernelLanguage::Cuda) sum.language = report.language;
  }
  sum.ranges = ranges.totals();
  return sum;
}

}  // namespace

Report mergeRanks(std::vector<Report> reports) {
  requireOneRun(reports);
  const auto rankOf = [](const Report& report) { return report.ranks[0].rank; };
  std::ranges::sort(reports, {}, rankOf);
  if (const auto twice = std::ranges::adjacent_find(reports, {}, rankOf); twice != reports.end())
    throw InputError(fmt::format("two of the reports are of rank {}", rankOf(*twice)));

  return addUp(reports, true);
}

Report mergeProcesses(std::vector<Report> reports) {
  // The heading is that of a process that used the GPU.
  const auto user = std::ranges::find_if(reports, [](const Report& report) { return !report.kernels.empty(); });
  if (user != reports.end()) std::rotate(reports.begin(), user, user + 1);
  Report sum = addUp(reports, false);
  if (!sum.kernels.empty()) {
    std::erase_if(sum.findings, [](const Finding& finding) { return finding.kind == FindingKind::NoLaunch; });
  }
  if (const auto& ranks = reports[0].ranks; !ranks.empty()) setRank(sum, ranks[0].rank, ranks[0].worldSize);
  return sum;
}

void setRank(Report& report, uint32_t rank, uint32_t worldSize) {
  report.ranks = {{rank, worldSize, report.launches.size() + report.launchesOmitted}};
  for (const KernelReport& kernel : report.kernels) report.ranks[0].kernelSeconds += kernel.estimatedSeconds;
}

std::string rankList(const std::vector<uint32_t>& ranks) {
  std::string text = ranks.size() == 1 ? "rank" : "ranks";
  for (size_t first = 0, last = 0; first < ranks.size(); first = ++last) {
    while (last + 1 < ranks.size() && ranks[last + 1] == ranks[last] + 1) ++last;
    text += fmt::format("{} {}", first == 0 ? "" : ",", ranks[first]);
    if (last > first) text += fmt::format("-{}", ranks[last]);
  }
  return text;
}

}  // namespace warpscope
