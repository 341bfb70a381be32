// Counts instructions, branches, barriers and FLOPs: by segment while the kernel runs, and by line at the end.

#include <algorithm>

#include "sim/analysis/analyses.hpp"
#include "sim/analysis/per_thread.hpp"
#include "sim/math/math_library.hpp"
#include "sim/ptx/matrix_layout.hpp"
#include "sim/ptx/predication.hpp"

namespace warpscope {
namespace {

using ptx::Opcode;

/// What one lane does in one instruction.
struct Work {
  unsigned instructions = 1, flops = 0, flopBits = 32;
};

unsigned flopsOf(Opcode opcode) {
  switch (opcode) {
    case Opcode::Fma:
    case Opcode::Mad: return 2;
    case Opcode::Add:
    case Opcode::Sub:
    case Opcode::Mul:
    case Opcode::Div:
    case Opcode::Rcp:
    case Opcode::Sqrt:
    case Opcode::Rsqrt:
    case Opcode::Sin:
    case Opcode::Cos:
    case Opcode::Lg2:
    case Opcode::Ex2:
    case Opcode::Tanh: return 1;
    default: return 0;
  }
}

const MathFunction* mathFunctionOf(const ptx::Instruction& instruction, const ptx::Program& program) {
  if (instruction.opcode != Opcode::Call || !instruction.operands[1].is(ptx::Operand::Function)) return nullptr;
  const ptx::Function& callee = program.functions[instruction.operands[1].index];
  return callee.defined ? nullptr : findMathFunction(callee.symbol);
}

Work workOf(const ptx::Instruction& instruction, const ptx::Program& program) {
  if (const MathFunction* math = mathFunctionOf(instruction, program)) {
    return {math->instructions, math->flops, math->signature.find('d') == std::string_view::npos ? 32U : 64U};
  }
  const ptx::Type type = instruction.type();
  return {1, type.isFloat() ? flopsOf(instruction.opcode) * type.elements : 0, type.elementBits};
}

bool changesPrecision(const ptx::Instruction& instruction) {
  const std::vector<ptx::Type>& types = instruction.types;
  return instruction.opcode == Opcode::Cvt && std::ranges::count(types, ptx::kF32) == 1 &&
         std::ranges::count(types, ptx::kF64) == 1;
}

uint64_t& flopCounter(Counters& counters, unsigned bits) {
  return bits == 64 ? counters.flops64 : bits == 16 ? counters.flops16 : counters.flops32;
}

uint64_t& tensorFlopCounter(Counters& c, unsigned bits) {
  return bits == 64 ? c.tensorFlops64 : bits == 32 ? c.tensorFlops32 : bits == 16 ? c.tensorFlops16 : c.tensorFlops8;
}

struct SegmentTally {
  uint64_t warps = 0, idleLanes = 0, divergences = 0;
  uint64_t idleLaneInstructions = 0;  ///< While lanes that this segment's branch parted were apart.
  uint32_t instructions = 0;          ///< In one execution; 0 until it is needed.
  LaneMask lanes = 0, taken = 0;      ///< The most telling divergence.
  uint64_t block = 0;
  unsigned changes = 0;

  uint64_t threads() const { return warps * kWarpSize - idleLanes; }
};

class InstructionCounter final : public Listener {
 public:
  explicit InstructionCounter(const Launch& launch) : launch_(launch), tallies_(launch.plan.segments.size()) {}

  unsigned interests() const override { return kControlFlowTotals; }

  void ran(BlockId /*block*/, std::span<const SegmentRun> runs) override {
    for (const SegmentRun& run : runs) {
      ++tallies_[run.segment].warps;
      if (run.lanes != kAllLanes) countIdleLanes(run);
    }
  }

  void diverged(const Execution& execution, LaneMask taken) override {
    SegmentTally& tally = tallies_[execution.segment.index];
    ++tally.divergences;
    offerSample(tally, execution.warp.block.index, execution.lanes, taken);
  }

  void absorb(const InstructionCounter& other) {
    for (size_t i = 0; i < tallies_.size(); ++i) {
      const SegmentTally& theirs = other.tallies_[i];
      for (const auto sum : {&SegmentTally::warps, &SegmentTally::idleLanes, &SegmentTally::divergences,
                             &SegmentTally::idleLaneInstructions}) {
        tallies_[i].*sum += theirs.*sum;
      }
      offerSample(tallies_[i], theirs.block, theirs.lanes, theirs.taken);
    }
  }

  void report(LaunchResults& results) const {
    std::vector<const ptx::Segment*> divergent;
    MostRuns mostRuns;
    for (const ptx::Segment& segment : launch_.plan.segments) {
      const SegmentTally& tally = tallies_[segment.index];
      if (tally.warps == 0 || segment.instructions.empty()) continue;
      spreadOverLines(segment, tally, results, mostRuns);
      if (!segment.chooses() || segment.last().synthetic) continue;
      Counters& counters = results.lineAt(launch_.locationOf(segment.last())).counters;
      counters.branches += tally.warps;
      counters.divergentBranches += tally.divergences;
      if (tally.divergences == 0) continue;
      divergent.push_back(&segment);
      if (ptx::isPredicated(launch_.plan, segment)) counters.predicatedBranches += tally.divergences;
    }
    // A line shows the branch that idled the most lanes.
    std::ranges::sort(divergent, std::greater(), [&](const ptx::Segment* segment) {
      return std::pair(tallies_[segment->index].idleLaneInstructions, segment->index);
    });
    for (const ptx::Segment* segment : divergent) {
      const SegmentTally& tally = tallies_[segment->index];
      const SourceLocation& where = launch_.locationOf(segment->last());
      std::optional<BranchSample>& sample = results.lineAt(where).branch;
      if (!sample)
        sample = BranchSample{where.column,        tally.lanes, tally.taken,
                              segment->leavesLoop, 0,           launch_.plan.program->callersOf(segment->last())};
      sample->idleLaneInstructions += tally.idleLaneInstructions;
    }
  }

 private:
  /// For a line of an inlined function: how often its busiest copy ran.
  using MostRuns = std::map<const LineReport*, uint64_t>;

  void countIdleLanes(const SegmentRun& run) {
    SegmentTally& tally = tallies_[run.segment];
    const unsigned active = laneCount(run.lanes);
    tally.idleLanes += kWarpSize - active;
    if (run.partedAt == ptx::kNone) return;
    if (tally.instructions == 0) tally.instructions = instructionsIn(launch_.plan.segments[run.segment]);
    const unsigned started = std::min(kWarpSize, launch_.threadsPerBlock() - run.warp * kWarpSize);
    tallies_[run.partedAt].idleLaneInstructions += uint64_t{started - active} * tally.instructions;
  }

  /// Prefers the split in which the most neighbours disagree, and then the lowest block.
  static void offerSample(SegmentTally& tally, uint64_t block, LaneMask lanes, LaneMask taken) {
    const unsigned changes = laneCount((taken ^ taken >> 1) & lanes & lanes >> 1);
    if (lanes == 0 || (tally.lanes != 0 && std::pair(changes, tally.block) <= std::pair(tally.changes, block))) return;
    tally.changes = changes;
    tally.block = block;
    tally.lanes = lanes;
    tally.taken = taken;
  }

  [[gnu::noinline]] uint32_t instructionsIn(const ptx::Segment& segment) const {
    uint32_t count = 0;
    for (const ptx::Instruction& instruction : segment.instructions) {
      if (!instruction.synthetic) count += workOf(instruction, *launch_.plan.program).instructions;
    }
    return count;
  }

  void spreadOverLines(const ptx::Segment& segment, const SegmentTally& tally, LaunchResults& results,
                       MostRuns& mostRuns) const {
    Counters* counters = nullptr;
    uint32_t location = ptx::kNone;
    for (const ptx::Instruction& instruction : segment.instructions) {
      if (instruction.synthetic) continue;
      if (counters == nullptr || instruction.location != location) {
        location = instruction.location;
        LineReport& line = results.lineAt(launch_.locationOf(instruction));
        counters = &line.counters;
        if (launch_.plan.program->inlinedAt[location] != 0 && tally.warps > mostRuns[&line]) {
          mostRuns[&line] = tally.warps;
          line.callers = launch_.plan.program->callersOf(instruction);
        }
      }
      const Work work = workOf(instruction, *launch_.plan.program);
      counters->warpInstructions += work.instructions * tally.warps;
      counters->threadInstructions += work.instructions * tally.threads();
      flopCounter(*counters, work.flopBits) += work.flops * tally.threads();
      const ptx::TensorWork product = ptx::tensorWorkOf(instruction);
      tensorFlopCounter(*counters, product.bits) += uint64_t{2} * product.fmas * tally.warps;
      if (changesPrecision(instruction)) counters->doubleConversions += tally.threads();
      if (instruction.role() == ptx::Role::Barrier) counters->barriers += tally.warps;
    }
  }

  const Launch& launch_;
  std::vector<SegmentTally> tallies_;  ///< By segment.
};

}  // namespace

std::unique_ptr<Analysis> countInstructions(const Launch& launch) {
  return std::make_unique<PerThread<InstructionCounter>>(launch);
}

}  // namespace warpscope
