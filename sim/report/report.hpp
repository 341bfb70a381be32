#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sim/base/dim3.hpp"
#include "sim/base/lanes.hpp"
#include "sim/report/access_sample.hpp"
#include "sim/report/counters.hpp"
#include "sim/report/executor.hpp"
#include "sim/report/finding.hpp"
#include "sim/report/listing.hpp"
#include "sim/report/occupancy.hpp"
#include "sim/report/terms.hpp"
#include "sim/report/time_estimate.hpp"
#include "sim/report/watch.hpp"

namespace warpscope {

enum class AnalysisLevel { Off, Counters, All };

/// "off", "counters" or "all".
std::string_view nameOf(AnalysisLevel level);

/// One warp's divergent branch, kept as evidence.
struct BranchSample {
  uint32_t column = 0;
  LaneMask lanes = 0, taken = 0;
  bool leavesLoop = false;              ///< The lanes disagree on how often to go round a loop.
  uint64_t idleLaneInstructions = 0;    ///< Lane slots left empty while lanes split by this line's branches were apart.
  std::vector<SourceLocation> callers;  ///< As `AccessSample::callers`.

  bool operator==(const BranchSample&) const = default;
};

struct LineReport {
  std::string file;
  uint32_t line = 0;
  Counters counters;
  std::vector<AccessSample> accesses;  ///< One for each array and operation that cost more than its ideal.
  std::optional<BranchSample> branch;
  std::string localArray;               ///< The name of a variable in local memory that the line uses, if one is known.
  std::vector<SourceLocation> callers;  ///< In an inlined function: the calls under which it ran most.

  bool operator==(const LineReport&) const = default;
};

struct LaunchReport {
  std::string kernel;  ///< Demangled, with its parameter types.
  Dim3 grid, block;
  Counters counters;
  Occupancy occupancy;
  std::vector<LineReport> lines;  ///< Sorted by file and line. They add up to `counters`.
  double estimatedSeconds = 0;    ///< On the real card; 0 if there is no estimate.
  std::optional<TimeEstimate> time;
  // These six are as in `KernelReport`.
  std::string kernelFile;
  KernelLanguage language = KernelLanguage::Cuda;
  bool standIn = false, cutShort = false;
  Executor executor = Executor::Threads;
  std::string executorReason;  ///< Only the kernel's totals keep it.
  bool unchecked = false;      ///< The user's selection left it out, so it ran as with the analysis off.
  bool reused = false;         ///< It repeated an earlier launch, whose results it was given.

  bool operator==(const LaunchReport&) const = default;
};

/// All launches of one kernel, added up. Only these lines keep their samples, each the worst of any launch.
struct KernelReport {
  std::string kernel;
  uint64_t launches = 0;
  Dim3 grid, block;  ///< These and `occupancy` are those of the launch that issued the most instructions.
  bool shapesVary = false;
  Counters counters;
  Occupancy occupancy;
  std::vector<LineReport> lines;
  double estimatedSeconds = 0;
  uint64_t largestLaunchInstructions = 0;
  std::optional<TimeEstimate> time;
  std::string kernelFile;  ///< Where it is defined. This tells static kernels of one name apart.
  KernelLanguage language = KernelLanguage::Cuda;
  bool standIn = false;   ///< It is warpscope's own, and does the work of a library's kernel.
  bool cutShort = false;  ///< A fault, a timeout or a signal ended some launch early, so its counters are partial.
  /// Of the launches that came after `Report::kMaxLaunches`, the worst by each measure that a budget can limit.
  std::vector<LaunchReport> worstOmitted;
  Executor executor = Executor::Threads;
  std::string executorReason;
  uint64_t uncheckedLaunches = 0, reusedLaunches = 0;  ///< Among `launches`.

  /// The launches that the counters and times are of.
  uint64_t checkedLaunches() const { return launches - std::min(launches, uncheckedLaunches); }

  void add(const LaunchReport& launch);
  /// Adds to the totals alone.
  void addWork(const Counters& added, const std::vector<LineReport>& addedLines, double seconds,
               const std::optional<TimeEstimate>& addedTime);

  bool operator==(const KernelReport&) const = default;
};

/// What tells one kernel from another: its signature and its file.
using KernelKey = std::pair<std::string, std::string>;

/// For a kernel, a launch, a listing, a finding or a piece of advice.
template <typename Part>
KernelKey kernelKeyOf(const Part& part) {
  return {part.kernel, part.kernelFile};
}

/// What the occupancy calculator needs to know of a card. `DeviceProfile` explains each.
struct SmLimits {
  uint32_t smCount = 0, maxWarpsPerSm = 0, maxBlocksPerSm = 0, registersPerSm = 0, sharedBytesPerSm = 0;
  uint32_t maxThreadsPerBlock = 0, maxRegistersPerBlock = 0, maxRegistersPerThread = 0, maxSharedBytesPerBlock = 0;
  bool registersAllocatedPerBlock = false;
  uint32_t registerAllocationUnit = 0, warpAllocationUnit = 0, sharedAllocationUnit = 0;
  uint32_t reservedSharedBytesPerBlock = 0;

  bool operator==(const SmLimits&) const = default;
};

struct DeviceSummary {
  std::string name, productName;
  std::string computeCapability;  ///< "9.0"
  bool measured = false;
  std::string memoryRulesNote;  ///< How the card's bank and coalescing rules differ from those counted by.
  double fp32FlopsPerSecond = 0, fp64FlopsPerSecond = 0, memoryBytesPerSecond = 0;  ///< The peaks.
  bool timingMeasured = false;
  std::optional<SmLimits> limits;
  double pinnedBytesPerSecond = 0, copyOverheadSeconds = 0;  ///< Of copies between the host and the device.
  double tensorFlopsPerSecond = 0;  ///< The tensor cores' peak on halves; 0 if the card has none.
  MemoryRules memoryRules = MemoryRules::H100;

  bool operator==(const DeviceSummary&) const = default;
};

enum class CopyDirection { HostToDevice, DeviceToHost, DeviceToDevice };

struct Transfers {
  struct Total {
    uint64_t copies = 0, bytes = 0;
    double estimatedSeconds = 0;
    bool operator==(const Total&) const = default;
  };
  Total hostToDevice, deviceToHost, deviceToDevice;

  bool operator==(const Transfers&) const = default;
};

/// One process of an MPI run.
struct Rank {
  uint32_t rank = 0;
  uint32_t worldSize = 0;
  uint64_t launches = 0;
  double kernelSeconds = 0;

  bool operator==(const Rank&) const = default;
};

/// A piece of work on the card, by the estimated clock. Stretches in which every card is idle are cut out of that.
struct TimelineSpan {
  enum class Kind { HostToDevice, DeviceToHost, DeviceToDevice, Fill, Launch };

  Kind kind = Kind::Launch;
  uint32_t device = 0;
  uint64_t startNanoseconds = 0, nanoseconds = 0;
  uint64_t subject = 0;  ///< The bytes copied or filled, or an index into `Report::launches`.

  bool operator==(const TimelineSpan&) const = default;
};

/// Numbers the spans of a whole run, whichever of its reports holds them.
using SpanId = size_t;

/// A stream, a queue or a graph, and the indices of its spans in `Report::timeline`.
struct TimelineStream {
  std::string name;
  std::vector<uint32_t> spans;

  bool operator==(const TimelineStream&) const = default;
};

/// Two spans of different streams, of which the later needs the earlier. One span twice stands for it and the host.
struct TimelineWait {
  uint32_t earlier = 0, later = 0;

  auto operator<=>(const TimelineWait&) const = default;
};

/// The launches of one kernel that the program issued inside a range which it named, as with NVTX.
struct RangeWork {
  std::vector<std::string> path;  ///< The names of the open ranges, outermost first.
  std::string kernel;
  uint64_t launches = 0;
  double estimatedSeconds = 0;

  bool operator==(const RangeWork&) const = default;
};

/// Everything that warpscope has to say about one run, and the only input of every view.
struct Report {
  /// Launches past this many count only in `kernels`.
  static constexpr size_t kMaxLaunches = 10'000;
  static constexpr size_t kMaxTimelineSpans = 30'000;
  /// Work in further ranges is added up under one name.
  static constexpr size_t kMaxRanges = 10'000;

  std::string program;
  DeviceSummary device;
  AnalysisLevel analysis = AnalysisLevel::All;
  std::vector<LaunchReport> launches;  ///< In launch order.
  uint64_t launchesOmitted = 0;
  std::vector<KernelReport> kernels;  ///< In order of first launch.
  Transfers transfers;
  std::vector<Rank> ranks;  ///< Empty outside MPI. A merged report has several, and their launches in this order.
  std::vector<Finding> findings;
  uint64_t findingsSuppressed = 0;
  std::map<std::string, std::vector<std::string>, std::less<>> sources;  ///< Each file's lines, in UTF-8.
  std::vector<TimelineSpan> timeline;  ///< In the order of issue. It ends where `launches` does, or when it is full.
  uint64_t timelineOmitted = 0;
  std::vector<TimelineStream> streams;
  std::vector<TimelineWait> waits, missingWaits;  ///< Each has at most `kMaxTimelineSpans`.
  std::vector<Listing> listings;                  ///< A kernel that was compiled in several ways has several.
  std::vector<Watch> watches;
  /// That of the run as a whole. What is said about one kernel is in the kernel's own.
  KernelLanguage language = KernelLanguage::Cuda;
  std::vector<std::string> libraryFiles;  ///< Sorted. The sources of a runtime, a library or a stand-in.
  std::vector<RangeWork> ranges;

  uint64_t launchCount() const { return launches.size() + launchesOmitted; }
  uint64_t uncheckedLaunches() const;

  size_t count(Severity severity) const;
  bool hasErrors() const { return count(Severity::Error) > 0; }
  bool has(FindingKind kind) const;
  /// Whether the program or one of its launches was stopped, so that some of its work was never checked.
  bool endedEarly() const;

  /// Whether the user cannot change this source.
  bool isLibraryFile(std::string_view file) const;
  void addLibraryFile(const std::string& file);

  /// Null if no such kernel ran. A key without a file stands for the first kernel of that signature.
  const KernelReport* findKernel(const KernelKey& key) const;

  /// Empty if the file could not be read or has no such line.
  std::string_view sourceLine(std::string_view file, uint32_t line) const;

  /// The line that defines a kernel, as far as the sources tell; otherwise its first line that ran, if any.
  SourceLocation locate(const KernelReport& kernel) const;

  bool operator==(const Report&) const = default;
};

/// Whether a source's name stands for a string that was compiled at run time. Such a name is in angle brackets.
inline bool isSourceString(std::string_view name) { return name.starts_with('<'); }

}  // namespace warpscope
