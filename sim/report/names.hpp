#pragma once

#include <array>
#include <string_view>

#include "sim/report/report.hpp"

namespace warpscope {

// How each small enumeration is spelled in reports, in the order of its values.
constexpr auto namesOf(Severity) { return std::to_array<std::string_view>({"error", "warning", "note"}); }
constexpr auto namesOf(Reach) { return std::to_array<std::string_view>({"warp", "block", "grid"}); }
constexpr auto namesOf(KernelLanguage) { return std::to_array<std::string_view>({"cuda", "opencl", "triton"}); }
constexpr auto namesOf(Executor) { return std::to_array<std::string_view>({"warps", "threads"}); }
constexpr auto namesOf(AnalysisLevel) { return std::to_array<std::string_view>({"off", "counters", "all"}); }
constexpr auto namesOf(AccessSample::Space) {
  return std::to_array<std::string_view>({"global", "shared", "constant"});
}
constexpr auto namesOf(AccessSample::Operation) { return std::to_array<std::string_view>({"load", "store", "atomic"}); }
constexpr auto namesOf(MemoryRules) {
  return std::to_array<std::string_view>({"h100", "kepler", "kepler-wide", "fermi", "tesla"});
}
constexpr auto namesOf(OccupancyLimiter) {
  return std::to_array<std::string_view>({"warps", "blocks", "registers", "shared-memory"});
}
constexpr auto namesOf(TimelineSpan::Kind) {
  return std::to_array<std::string_view>({"host_to_device", "device_to_host", "device_to_device", "fill", "launch"});
}
constexpr auto namesOf(StackFrame::Kind) { return std::to_array<std::string_view>({"join", "call", "path"}); }
constexpr auto namesOf(TraceReason::Kind) {
  return std::to_array<std::string_view>(
      {"first", "finding", "watched", "picked", "divergence", "sectors", "banks", "atomics", "constants"});
}
constexpr auto namesOf(TracedValues::Kind) {
  return std::to_array<std::string_view>({"variable", "load", "store", "atomic"});
}
constexpr auto namesOf(ThreadAccess::Kind) { return std::to_array<std::string_view>({"load", "store", "atomic"}); }
constexpr auto namesOf(WatchedWrite::Kind) {
  return std::to_array<std::string_view>({"store", "atomic", "copy", "fill", "initial", "host"});
}

template <typename Enum>
constexpr std::string_view spelling(Enum value) {
  return namesOf(value).at(static_cast<size_t>(value));
}

}  // namespace warpscope
