#include "sim/launch_findings.hpp"

#include <algorithm>

#include "sim/analysis/initialization/unwritten_read.hpp"
#include "sim/kernel_code.hpp"

namespace warpscope {
namespace {

/// Whether a finding is only about how a runtime's own code keeps its threads in step.
bool isRuntimesOwnAffair(const Finding& finding, const LoadedProgram& loaded) {
  using enum FindingKind;
  constexpr FindingKind kKinds[] = {DataRace,        SameValueRace,     LockstepReliance,  MissingFence,
                                    IncompleteCheck, BarrierDivergence, ExitBeforeBarrier, UninitializedRead};
  const auto isInRuntime = [&](const FindingLocation& at) { return loaded.runtimeFiles.contains(at.where.file); };
  return std::ranges::count(kKinds, finding.kind) != 0 && !finding.locations.empty() &&
         std::ranges::all_of(finding.locations, isInRuntime);
}

/// This rewords only a copy, since an `UnwrittenRead` must still recognise the finding that it gave.
bool isLeftOutByFrontEnd(Finding finding, const LoadedProgram& loaded) {
  return loaded.traits.fitFinding && !loaded.traits.fitFinding(finding);
}

/// Whether a finding is in no file of the user's, so that they need to see where the kernel was launched.
bool needsLaunchLine(const Finding& finding, const LoadedProgram& loaded) {
  if (finding.locations.empty()) return false;
  const std::string& file = finding.locations.front().where.file;
  return file.empty() || isSourceString(file) || loaded.libraryFiles.contains(file);
}

/// A fault in a library's kernel is most likely one in the arguments of the user's call.
void addLaunchLine(Finding& finding, const SourceLocation& line, const Kernel& kernel) {
  if (line.line == 0) return;
  if (!kernel.isOfLibrary) return finding.locations.push_back({line, "launched here", true});
  finding.locations.front().atFault = true;
  finding.locations.insert(finding.locations.begin(), {line, "in this call"});
  if (finding.kind == FindingKind::OutOfBounds)
    finding.fix = "check this call's sizes, strides and leading dimensions against those of its arrays";
}

bool isAt(const Finding& finding, const SourceLocation& where) {
  return where.line != 0 && std::ranges::count(finding.locations, where, &FindingLocation::where) != 0;
}

/// To the race check an asynchronous copy is a plain access, so it names a use before the wait too, with the wrong fix.
bool isMissingWaitFor(const Finding& cause, const Finding& race) {
  const auto isNamed = [&](const FindingLocation& at) { return !at.atFault || isAt(cause, at.where); };
  return cause.kind == FindingKind::MissingWait && cause.severity == Severity::Error &&
         isAt(cause, race.locations.front().where) && std::ranges::all_of(race.locations, isNamed);
}

/// Whether `effect` may well go away once `cause` is fixed.
bool explains(const Finding& cause, const Finding& effect) {
  using enum FindingKind;
  // A misused mbarrier lets all threads through.
  if (cause.kind == MbarrierMisuse && cause.severity == Severity::Error && effect.kind != MbarrierMisuse)
    return std::ranges::count(
               std::array{DataRace, SameValueRace, MissingWait, MissingFence, UninitializedRead, Deadlock},
               effect.kind) != 0;
  switch (effect.kind) {
    // Threads that are a barrier ahead of the others finish early, and so do lanes that were let out of a wait.
    case ExitBeforeBarrier: return cause.kind == BarrierDivergence || cause.kind == WarpMask;
    case StackOverflow: return cause.kind == StackOverflow && cause.severity < effect.severity;
    // Threads that are a barrier apart race on everything.
    // One thread's read-only load of what it wrote is better told as a broken promise.
    case DataRace:
      return isMissingWaitFor(cause, effect) || cause.kind == BarrierDivergence ||
             (cause.kind == Aliasing && cause.severity == Severity::Error &&
              isAt(effect, cause.locations.front().where));
    case MissingFence:
      return cause.kind == BarrierDivergence || (cause.kind == Aliasing && cause.severity <= effect.severity &&
                                                 isAt(cause, effect.locations.front().where));
    // Where stores race with different values, some equal ones are no news.
    case SameValueRace:
    case LockstepReliance:
      return cause.kind == BarrierDivergence ||
             (cause.kind == DataRace && cause.locations.front().where == effect.locations.front().where);
    // After a wrong index or a skipped barrier, data is not where it should be. A read that races with its write comes
    // too early in some runs only.
    case UninitializedRead:
      return (cause.kind == OutOfBounds && cause.severity == Severity::Error) || cause.kind == BarrierDivergence ||
             (cause.kind == DataRace && cause.severity <= effect.severity &&
              isAt(cause, effect.locations.front().where));
    case Aliasing:
      return effect.severity == Severity::Warning && cause.kind == DataRace &&
             isAt(cause, effect.locations.front().where);
    default: return false;
  }
}

/// Threads that were ended early leave memory unwritten and barriers unreached.
bool followsFromEarlyEnd(const Finding& finding) {
  return finding.kind == FindingKind::UninitializedRead || finding.kind == FindingKind::ExitBeforeBarrier;
}

bool mayEndThreads(const Finding& finding) {
  return finding.severity != Severity::Warning && finding.kind != FindingKind::WarpMask &&
         finding.kind != FindingKind::Legacy;
}

}  // namespace

void reportFindings(LaunchFindings found, const Kernel& kernel, const std::function<SourceLocation()>& locateLaunch,
                    const std::function<void(std::span<Finding>)>& inspect, ReportBuilder& report) {
  const LoadedProgram& loaded = *kernel.code->loaded;
  const auto completed = [&](Finding finding) {
    if (loaded.traits.fitFinding) loaded.traits.fitFinding(finding);
    finding.kernelFile = kernel.file;
    if (needsLaunchLine(finding, loaded)) addLaunchLine(finding, locateLaunch(), kernel);
    return finding;
  };
  for (std::vector<Finding>* list : {&found.ofExecutor, &found.afterFault, &found.ofChecks}) {
    std::erase_if(*list, [&](const Finding& finding) {
      if (isRuntimesOwnAffair(finding, loaded) || isLeftOutByFrontEnd(finding, loaded)) return true;
      Finding whole = completed(finding);
      if (!report.isSuppressed(whole)) return false;
      report.addFinding(std::move(whole));  // This only counts it.
      return true;
    });
  }

  std::vector<Finding> all = std::move(found.ofExecutor);
  if (std::ranges::none_of(all, mayEndThreads)) all.insert(all.end(), found.afterFault.begin(), found.afterFault.end());
  if (found.cutShort && std::ranges::any_of(all, mayEndThreads)) std::erase_if(found.ofChecks, followsFromEarlyEnd);
  // An index that leaves its row also leaves the array, in the last row.
  std::erase_if(found.ofChecks, [&](const Finding& finding) {
    const auto leavesWholeArray = [&](const Finding& other) {
      return other.kind == finding.kind && other.locations.front().where == finding.locations.front().where;
    };
    return finding.kind == FindingKind::OutOfBounds && std::ranges::any_of(all, leavesWholeArray);
  });
  all.insert(all.end(), found.ofChecks.begin(), found.ofChecks.end());
  std::vector<Finding> kept;
  for (const Finding& finding : all) {
    const auto isCause = [&](const Finding& other) { return explains(other, finding); };
    if (std::ranges::none_of(all, isCause)) kept.push_back(finding);
  }
  inspect(kept);
  for (const Finding& finding : kept) {
    const Finding shown = completed(finding);
    report.addFinding(shown);
    for (const std::shared_ptr<UnwrittenRead>& read : found.unwrittenReads) read->noteReported(finding, shown, report);
  }
}

}  // namespace warpscope
