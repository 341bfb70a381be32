#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/dim3.hpp"
#include "sim/base/source_location.hpp"
#include "sim/report/witness.hpp"

namespace warpscope {

enum class Severity { Error, Warning, Note };

/// In JSON and on the command line a kind is spelled in lower case with hyphens: `out-of-bounds`.
enum class FindingKind {
  // Errors
  OutOfBounds,
  UseAfterFree,
  InvalidAddress,
  Misaligned,
  UninitializedRead,
  DataRace,
  BarrierDivergence,
  WarpMask,
  Deadlock,
  InvalidLaunch,
  HostAccess,
  Assertion,
  Unsupported,
  StackOverflow,
  Timeout,
  Budget,
  MissingWait,
  // Warnings
  LockstepReliance,
  SameValueRace,
  ExitBeforeBarrier,
  Leak,
  ApiError,
  // Notes
  Legacy,
  ProgramEnded,
  NoLaunch,
  StandIn,
  // An error or a warning
  Aliasing,
  MissingFence,
  MbarrierMisuse,
  // A note
  IncompleteCheck,
};

std::string_view nameOf(Severity severity);
std::string_view nameOf(FindingKind kind);
std::optional<FindingKind> findingKindNamed(std::string_view name);

struct FindingKindInfo {
  FindingKind kind;
  std::string_view name;
  std::string_view summary;  ///< With the marks of `Terms`.
};

/// Every kind, in the order of the enumeration.
std::span<const FindingKindInfo> findingKinds();

/// A place that a finding points at, and what happened there: "written here", "allocated here".
struct FindingLocation {
  SourceLocation where;
  std::string label;
  /// The first location is always at fault. A later one is if it is part of the bug, as a race's other side or an
  /// inlined function's caller is, and not if it only explains the bug. Only a place at fault can suppress a finding.
  bool atFault = false;

  bool operator==(const FindingLocation&) const = default;
};

/// The smallest group that holds both threads of a race.
enum class Reach { Warp, Block, Grid };

/// A bug in the user's program, or something else that they should know.
struct Finding {
  FindingKind kind = FindingKind::Unsupported;
  Severity severity = Severity::Error;
  std::string message;                     ///< A headline that stands alone.
  std::vector<FindingLocation> locations;  ///< The place at fault comes first.
  std::vector<std::string> notes;
  std::string fix;
  std::string kernel;                 ///< Empty for host code.
  std::optional<Dim3> block, thread;  ///< Where it first happened.
  uint64_t count = 1;                 ///< How often it happened.
  std::string kernelFile;             ///< As `KernelReport::kernelFile`.
  std::optional<Reach> reach;         ///< Of repeats, the one that reaches furthest gives the text and the fix.
  /// In a run with traces: the thread that first had it, or the two of a race.
  std::vector<Witness> witnesses;

  /// Counts in another finding of the same kind on the same lines.
  void addRepeat(Finding repeat);

  bool operator==(const Finding&) const = default;
};

}  // namespace warpscope
