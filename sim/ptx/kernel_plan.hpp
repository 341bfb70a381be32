#pragma once

#include <map>
#include <memory>
#include <vector>

#include "sim/ptx/program.hpp"

namespace warpscope::ptx {

/// The array that an address points into, as far as the code shows.
struct Origin {
  uint32_t variable = kNone;
  /// If set, `variable` is a kernel parameter, and the address comes from the pointer at this offset in it.
  std::optional<uint32_t> pointerOffset;

  bool operator==(const Origin&) const = default;
};

/// An instruction that accesses memory.
struct Site {
  enum class Operation : uint8_t { Exch, Add, And, Or, Xor, Min, Max, Inc, Dec, Cas };

  const Instruction* instruction = nullptr;
  uint32_t index = 0;  ///< In the plan.
  Role role = Role::Load;
  Operation operation = Operation::Exch;  ///< Of an atomic.
  Space space = Space::Generic;           ///< As the instruction names it.
  uint32_t bytes = 0;
  int64_t offset = 0;  ///< From the base register.
  Origin origin;

  /// Atomic, volatile or the like: other threads may watch it, so the warp does it for all its lanes in step.
  bool ordered = false;
  bool acquires = false, releases = false;
  /// For a load or an atomic, bit `i` tells whether element `i` of its result is ever used.
  uint8_t usedElements = 0;
  /// What it reads decides whether a loop goes on, so a thread may be waiting here.
  bool mayWait = false;

  /// Where in its segment's log the base register is. Accesses through one base share an entry.
  uint32_t logEntry = kNone;
  uint32_t valueEntry = kNone;  ///< Of a store, among its segment's value entries.
  /// The access that the card makes instead, once ptxas has merged neighbours; 0 bytes if another stands for it.
  uint32_t cardBytes = 0;
  int64_t cardOffset = 0;

  /// A shared address has 32 bits even in a wider register, so an index that wraps around still reaches its element.
  uint64_t wrapped(uint64_t base) const { return space == Space::Shared ? static_cast<int32_t>(base) : base; }
};

/// An operand that decides whether its instruction passes another one on, as a selection's predicate does. Compiled
/// code leaves its value where the check for unwritten values can see it.
struct Probe {
  const Instruction* instruction = nullptr;  ///< The first of its segment that needs it.
  uint32_t operand = 0;
};

/// A run of instructions that a warp's active lanes execute together, and then how they go on.
struct Segment {
  /// A longer run is split, so that a segment always fits into a thread's log.
  static constexpr uint32_t kMostSites = 128;

  enum class Ending : uint8_t {
    Continue,      ///< To `next`.
    Branch,        ///< To `targets[0]` or to `next`.
    Switch,        ///< To one of `targets`.
    Call,          ///< To `targets[0]`, and after its return to `next`.
    IndirectCall,  ///< The same with one of `targets`.
    Return,
    Exit,
    Fence,
    // At the rest a thread stops, and the warp executes the last instruction for it. Then it goes to `next`.
    OrderedAccess,
    Collective,
    Barrier,
    SystemCall,
    Clock,
  };

  uint32_t index = 0;  ///< In the plan.
  uint32_t function = 0;
  std::span<const Instruction> instructions;
  uint32_t firstSite = 0, siteCount = 0;  ///< An ordered access is not among these, but follows them.
  uint32_t addressEntries = 0, valueEntries = 0;
  uint32_t firstProbe = 0, probeCount = 0;  ///< They have the last of the value entries.

  Ending ending = Ending::Continue;
  uint32_t next = kNone;
  std::vector<uint32_t> targets;
  uint32_t join = kNone;  ///< Where lanes that part here meet again; none if not before the function ends.
  /// Lanes may come here by several ways before their join. They wait for each other in the order of this; 0 elsewhere.
  uint32_t meetingRank = 0;
  bool leavesLoop = false, leavesLoopIfTaken = false;
  bool jumpsBack = false;
  bool endsAtPlainBarrier = false;  ///< Barrier 0 for the whole block, with no result.
  /// It jumps back in a loop that changes nothing and reads nothing, so a thread that stays there stays for ever.
  bool isIdleLoop = false;
  uint32_t loop = kNone;  ///< The outermost loop around it, in its function's `loopState`.

  const Instruction& last() const { return instructions.back(); }
  bool stops() const { return ending >= Ending::OrderedAccess; }
  /// Whether a thread logs which way it went.
  bool chooses() const {
    return ending == Ending::Branch || ending == Ending::Switch || ending == Ending::IndirectCall;
  }
  uint32_t orderedSite() const { return firstSite + siteCount; }
};

struct FunctionPlan {
  uint32_t index = 0;  ///< In the program.
  const Function* source = nullptr;
  std::vector<Instruction> body;  ///< After the passes.
  uint32_t firstSegment = 0, segmentCount = 0;
  std::vector<uint32_t> siteOf;  ///< For each instruction; none if it needs no address check.
  /// For each loop, the registers that decide what it does next.
  std::vector<std::vector<uint32_t>> loopState;
  /// Offsets of its local variables, and of the parameters whose address it takes.
  std::map<uint32_t, uint32_t> frameOffsets;
  uint32_t frameBytes = 0;
};

/// Where a block keeps a shared variable.
struct SharedArray {
  uint32_t variable = kNone;
  uint32_t offset = 0, size = 0;  ///< As on the card, with no gaps.
  bool dynamic = false;           ///< Its size comes with the launch.
};

struct PlanFacts;

/// A kernel and all that it may call, prepared for the JIT and the warp model.
struct KernelPlan {
  const Program* program = nullptr;
  std::vector<FunctionPlan> functions;  ///< The kernel is the first.
  std::vector<Segment> segments;        ///< It starts at the first.
  std::vector<Site> sites;
  std::vector<Probe> probes;
  uint32_t mostProbes = 0;           ///< In one segment.
  std::shared_ptr<PlanFacts> facts;  ///< For `factsOf`.

  std::vector<SharedArray> sharedArrays;
  std::map<uint32_t, uint32_t> sharedArrayOf;  ///< By variable. All dynamic ones are the same array.
  uint32_t staticSharedBytes = 0, dynamicSharedOffset = 0;
  std::map<uint32_t, uint32_t> parameterOffsets;  ///< By variable.
  uint32_t parameterBytes = 0;

  bool recursive = false;  ///< Or it uses `alloca`: either way, the code sets no bound on its stack.
  bool mayWait = false;

  std::span<const Site> sitesOf(const Segment& segment) const {
    return std::span(sites).subspan(segment.firstSite, segment.siteCount);
  }
  std::span<const Probe> probesOf(const Segment& segment) const {
    return std::span(probes).subspan(segment.firstProbe, segment.probeCount);
  }
  std::span<Segment> segmentsOf(const FunctionPlan& function) {
    return std::span(segments).subspan(function.firstSegment, function.segmentCount);
  }
  std::span<const Segment> segmentsOf(const FunctionPlan& function) const {
    return std::span(segments).subspan(function.firstSegment, function.segmentCount);
  }
};

/// Runs the passes over `kernel`, an index into the program's functions. The plan points into `program`.
KernelPlan planKernel(const Program& program, uint32_t kernel);

/// Whether the segment is the whole body of a loop.
inline bool loopsOnItself(const Segment& segment, const KernelPlan& plan) {
  if (segment.ending != Segment::Ending::Branch) return false;
  const Segment& after = plan.segments[segment.next];
  return segment.targets.front() == segment.index || (after.instructions.size() == 1 && after.next == segment.index);
}

}  // namespace warpscope::ptx
