#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sim/report/access_sample.hpp"
#include "sim/report/traced_values.hpp"

// A kernel's PTX, and what some of its warps did in it. An "instruction" here is an index into the listing.

namespace warpscope {

struct ListedInstruction {
  uint32_t file = 0;  ///< Into `Listing::files`.
  uint32_t line = 0;
  std::string label;  ///< Of a branch's target, or a function's name at its start.
  std::string text;

  bool operator==(const ListedInstruction&) const = default;
};

/// Some lanes execute a run of instructions together.
struct TraceStep {
  uint32_t first = 0, count = 0;
  LaneMask lanes = 0;
  LaneMask taken = 0;    ///< If the last instruction parts the lanes: those that jump.
  LaneMask live = 0;     ///< The lanes that have not exited.
  uint32_t stack = 0;    ///< Into `WarpTrace::stacks`.
  uint64_t skipped = 0;  ///< The instructions just before this step that the trace leaves out.

  bool operator==(const TraceStep&) const = default;
};

/// An entry of the reconvergence stack.
struct StackFrame {
  enum class Kind {
    Join,  ///< `lanes` will meet at `instruction`, and `arrived` wait there already.
    Call,  ///< The same after a return.
    Path,  ///< `lanes` are ready to go on from `instruction`.
  };

  Kind kind = Kind::Join;
  uint32_t instruction = 0;
  LaneMask lanes = 0, arrived = 0;

  bool operator==(const StackFrame&) const = default;
};

/// What the accesses of one instruction to one array have in common. The members are those of `AccessSample`.
struct TracedSite {
  uint32_t instruction = 0;
  AccessSample::Space space = AccessSample::Space::Global;
  AccessSample::Operation operation = AccessSample::Operation::Load;
  std::string array;
  std::vector<uint32_t> extents;
  uint32_t elementBytes = 0, bytes = 0, arrayPhase = 0;
  std::vector<LaneArray> laneArrays;
  bool movesMatrix = false;
  MemoryRules rules = MemoryRules::H100;

  bool operator==(const TracedSite&) const = default;
};

struct TracedAccess {
  uint32_t step = 0, site = 0;
  LaneMask lanes = 0;
  uint32_t cost = 0, ideal = 0;
  int64_t base = 0;              ///< In bytes from the array's start.
  std::vector<int64_t> offsets;  ///< From `base`, for each active lane.

  bool operator==(const TracedAccess&) const = default;
};

/// Why a warp's trace was kept: as the first, for a finding or a watch, on request, or as the worst in some way on a
/// line.
struct TraceReason {
  enum class Kind { First, Finding, Watched, Picked, Divergence, Sectors, Banks, Atomics, Constants };

  Kind kind = Kind::First;
  uint32_t file = 0, line = 0;
  uint64_t waste = 0;  ///< Idle lane slots, or one request's sectors, wavefronts or turns beyond the ideal.

  bool isWorst() const { return kind > Kind::Picked; }
  /// Whether only one warp of a kernel can have both reasons.
  bool rivals(const TraceReason& other) const {
    return (kind == Kind::First || isWorst()) && kind == other.kind && file == other.file && line == other.line;
  }
  bool operator==(const TraceReason&) const = default;
};

struct WarpTrace {
  uint64_t launch = 0;  ///< Among its kernel's, from 1.
  Dim3 grid, blockShape;
  uint64_t block = 0;  ///< In the grid, x fastest.
  uint32_t warp = 0;
  LaneMask lanes = 0;  ///< That it started with.
  std::vector<TraceReason> reasons;
  uint64_t instructions = 0;  ///< Those left out included.
  std::vector<TraceStep> steps;
  std::vector<std::vector<StackFrame>> stacks;  ///< Each with its outermost entry first.
  std::vector<TracedSite> sites;
  std::vector<TracedAccess> accesses;
  uint64_t accessesOmitted = 0;
  uint64_t laneInstructions = 0;  ///< `instructions`, once for each lane that ran them.
  bool cutShort = false;          ///< The warp was not followed to its end, so the counts are of its start.
  std::vector<TracedName> names;
  std::vector<TracedValues> values;  ///< In the order in which they came about.

  bool operator==(const WarpTrace&) const = default;
};

/// The most wasteful request of one instruction in one space, or its first if none wasted anything.
struct InstructionAccess {
  uint32_t instruction = 0;
  AccessSample sample;

  bool operator==(const InstructionAccess&) const = default;
};

/// What one launch adds to a listing.
struct LaunchTraces {
  std::vector<InstructionAccess> accesses;
  std::vector<WarpTrace> traces;
};

/// What a kernel's earlier launches left.
struct TraceHistory {
  uint64_t launches = 0;
  std::vector<TraceReason> reasons;

  /// Whether a listing would keep a trace for this reason.
  bool welcomes(const TraceReason& reason) const;
};

struct Listing {
  /// Of the "worst on a line" reasons, a kernel keeps those with the most waste.
  static constexpr size_t kMostWorstReasons = 32;

  std::string kernel;
  std::vector<std::string> files;
  std::vector<ListedInstruction> instructions;
  std::vector<InstructionAccess> accesses;  ///< In the order of the code.
  std::vector<WarpTrace> traces;
  std::string kernelFile;  ///< As `KernelReport::kernelFile`.

  /// A later launch takes a reason from an earlier one only by wasting more.
  void add(LaunchTraces launch);

  /// Whether every index in it points at something.
  bool isConsistent() const;

  bool operator==(const Listing&) const = default;
};

}  // namespace warpscope
