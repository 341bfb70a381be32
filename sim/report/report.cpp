#include "sim/report/report.hpp"

#include <algorithm>
#include <tuple>

#include "sim/base/text.hpp"
#include "sim/report/names.hpp"

namespace warpscope {
namespace {

void addSample(std::vector<AccessSample>& samples, const AccessSample& added) {
  const auto key = [](const AccessSample& s) { return std::tie(s.space, s.operation, s.array, s.bytes); };
  const auto waste = [](const AccessSample& s) { return int64_t{s.cost} - s.ideal; };
  const auto kept = std::ranges::find_if(samples, [&](const AccessSample& s) { return key(s) == key(added); });
  if (kept == samples.end()) return samples.push_back(added);
  AccessSample sum = waste(added) > waste(*kept) ? added : *kept;
  sum.requests = kept->requests + added.requests;
  sum.totalCost = kept->totalCost + added.totalCost;
  sum.totalIdeal = kept->totalIdeal + added.totalIdeal;
  *kept = std::move(sum);
}

void addSample(std::optional<BranchSample>& kept, const BranchSample& added) {
  const uint64_t idleBefore = kept ? kept->idleLaneInstructions : 0;
  if (!kept || added.idleLaneInstructions > idleBefore) kept = added;
  kept->idleLaneInstructions = idleBefore + added.idleLaneInstructions;
}

void addLine(std::vector<LineReport>& lines, const LineReport& added) {
  const auto place = [](const LineReport& l) { return std::tie(l.file, l.line); };
  auto line = std::ranges::lower_bound(lines, place(added), std::less<>(), place);
  if (line == lines.end() || place(*line) != place(added)) line = lines.insert(line, {added.file, added.line});
  line->counters += added.counters;
  if (line->callers.empty()) line->callers = added.callers;
  for (const AccessSample& sample : added.accesses) addSample(line->accesses, sample);
  if (line->localArray.empty()) line->localArray = added.localArray;
  if (added.branch) addSample(line->branch, *added.branch);
}

}  // namespace

std::string_view nameOf(Severity severity) { return spelling(severity); }
std::string_view nameOf(AnalysisLevel level) { return spelling(level); }
std::string_view nameOf(OccupancyLimiter limiter) { return spelling(limiter); }

void KernelReport::add(const LaunchReport& launch) {
  if (launches > 0 && (grid != launch.grid || block != launch.block)) shapesVary = true;
  if (launches == 0 || launch.counters.warpInstructions > largestLaunchInstructions) {
    largestLaunchInstructions = launch.counters.warpInstructions;
    kernel = launch.kernel;
    kernelFile = launch.kernelFile;
    language = launch.language;
    standIn = launch.standIn;
    executor = launch.executor;
    executorReason = launch.executorReason;
    grid = launch.grid;
    block = launch.block;
    occupancy = launch.occupancy;
  }
  ++launches;
  uncheckedLaunches += launch.unchecked ? 1 : 0;
  reusedLaunches += launch.reused ? 1 : 0;
  cutShort |= launch.cutShort;
  addWork(launch.counters, launch.lines, launch.estimatedSeconds, launch.time);
}

void KernelReport::addWork(const Counters& added, const std::vector<LineReport>& addedLines, double seconds,
                           const std::optional<TimeEstimate>& addedTime) {
  counters += added;
  estimatedSeconds += seconds;
  if (addedTime) (time ? *time : time.emplace()) += *addedTime;
  for (const LineReport& line : addedLines) addLine(lines, line);
}

uint64_t Report::uncheckedLaunches() const {
  uint64_t sum = 0;
  for (const KernelReport& kernel : kernels) sum += kernel.uncheckedLaunches;
  return sum;
}

size_t Report::count(Severity severity) const { return std::ranges::count(findings, severity, &Finding::severity); }

bool Report::has(FindingKind kind) const { return std::ranges::count(findings, kind, &Finding::kind) != 0; }

bool Report::endedEarly() const {
  return has(FindingKind::ProgramEnded) || std::ranges::any_of(kernels, &KernelReport::cutShort);
}

bool Report::isLibraryFile(std::string_view file) const { return std::ranges::binary_search(libraryFiles, file); }

void Report::addLibraryFile(const std::string& file) {
  if (!isLibraryFile(file)) libraryFiles.insert(std::ranges::lower_bound(libraryFiles, file), file);
}

const KernelReport* Report::findKernel(const KernelKey& key) const {
  const auto found = std::ranges::find_if(kernels, [&](const KernelReport& kernel) {
    return kernel.kernel == key.first && (key.second.empty() || kernel.kernelFile == key.second);
  });
  return found != kernels.end() ? &*found : nullptr;
}

std::string_view Report::sourceLine(std::string_view file, uint32_t line) const {
  const auto source = sources.find(file);
  if (source == sources.end() || line == 0 || line > source->second.size()) return {};
  return source->second[line - 1];
}

SourceLocation Report::locate(const KernelReport& kernel) const {
  std::string name = shortKernelName(kernel.kernel);
  name = name.substr(0, name.find('<'));
  name = name.substr(name.rfind(':') + 1);
  const std::string heading = "void " + name + '(';

  // A definition stands just above a line that ran, which tells it from a declaration or an overload.
  constexpr uint32_t kLongestHeading = 12;
  SourceLocation first;
  for (const LineReport& line : kernel.lines) {
    if (isLibraryFile(line.file)) continue;
    if (first.line == 0) first = {line.file, line.line};
    for (uint32_t at = line.line; at > 0 && line.line - at < kLongestHeading; --at) {
      const size_t column = sourceLine(line.file, at).find(heading);
      if (column != std::string_view::npos) return {line.file, at, static_cast<uint32_t>(column + sizeof "void ")};
    }
  }
  return first;
}

}  // namespace warpscope
