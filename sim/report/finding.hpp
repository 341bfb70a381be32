#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/dim3.hpp"
#include "sim/base/source_location.hpp"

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
};

std::string_view nameOf(Severity severity);
std::string_view nameOf(FindingKind kind);
std::optional<FindingKind> findingKindNamed(std::string_view name);

struct FindingKindInfo {
  FindingKind kind;
  std::string_view name;
  std::string_view summary;
};

/// Every kind, in the order of the enumeration.
std::span<const FindingKindInfo> findingKinds();

/// A place that a finding points at, and what happened there: "written here", "allocated here".
struct FindingLocation {
  SourceLocation where;
  std::string label;

  bool operator==(const FindingLocation&) const = default;
};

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

  bool operator==(const Finding&) const = default;
};

}  // namespace warpscope
