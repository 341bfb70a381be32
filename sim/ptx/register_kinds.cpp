// A register varies between lanes if it is computed from something that does, such as `%tid`. It also varies if lanes
// can write it at different times. That happens after a branch on a varying condition: one side runs while the other
// waits, so whatever one side writes and the other still needs is contested. A loop's counter stays uniform even when
// lanes leave the loop at different rounds, unless they use it afterwards.

#include "sim/ptx/register_kinds.hpp"

#include <algorithm>

#include "sim/ptx/passes/flow_graph.hpp"
#include "sim/ptx/passes/passes.hpp"

namespace warpscope::ptx {
namespace {

class KindFinder {
 public:
  KindFinder(const KernelPlan& plan, const FunctionPlan& function, const Liveness& liveness)
      : plan_(plan),
        function_(function),
        liveness_(liveness),
        segments_(plan.segmentsOf(function)),
        graph_(flowGraphOf(plan, function)),
        kinds_(function.source->registers.size()),
        readers_(kinds_.size()),
        parts_(segments_.size()),
        calleesMayBlock_(std::ranges::any_of(
            plan.segments, [&](const Segment& segment) { return segment.function != 0 && mayBlockItself(segment); })) {}

  std::vector<RegisterKind> run() {
    findInvariants();
    for (uint32_t node = 0; node < segments_.size(); ++node) {
      for (const Instruction& instruction : segments_[node].instructions) {
        const auto isReadHere = [&](uint32_t index) { readers_[index].push_back({node, &instruction}); };
        instruction.forEachRead(isReadHere);
        if (tellsLanesApart(instruction)) varyResultsOf(instruction);
      }
    }
    if (!function_.source->isKernel) {
      // Lanes on any path may be anywhere in a device function.
      for (const Operand& parameter : function_.source->parameters) {
        parameter.forEachRegister([&](uint32_t index) { vary(index); });
      }
      for (RegisterKind& kind : kinds_) kind.contested = true;
      contest(~liveness_.emptySet());
    }
    while (!newlyVarying_.empty()) {
      const uint32_t index = newlyVarying_.back();
      newlyVarying_.pop_back();
      for (const auto& [node, instruction] : readers_[index]) {
        varyResultsOf(*instruction);
        if (function_.source->isKernel && decidesWay(segments_[node], *instruction, index)) part(node);
      }
    }
    return kinds_;
  }

 private:
  using Ending = Segment::Ending;

  /// What the lanes that take one way from a branch do before they get to its join.
  struct Side {
    Liveness::Set written, needed;
    bool mayBlock = false;
  };

  bool tellsLanesApart(const Instruction& instruction) const {
    if (instruction.role() == Role::Load) {
      return isSite(instruction) || !plan_.parameterOffsets.contains(instruction.address().parts[0].index);
    }
    const bool readsCarry =
        instruction.opcode == Opcode::Addc || instruction.opcode == Opcode::Subc || instruction.opcode == Opcode::Madc;
    return instruction.role() != Role::Compute || readsCarry || instruction.readsClock() ||
           usesTextureUnit(instruction) ||
           std::ranges::any_of(instruction.operands, [&](const Operand& operand) { return isPerLane(operand); });
  }

  bool isPerLane(const Operand& operand) const {
    if (operand.is(Operand::Special)) return operand.name.starts_with("%tid") || operand.name.starts_with("%lane");
    // The frame of a device function lies wherever its callers' end.
    if (operand.is(Operand::Variable))
      return !function_.source->isKernel && function_.frameOffsets.contains(operand.index);
    return std::ranges::any_of(operand.parts, [&](const Operand& part) { return isPerLane(part); });
  }

  /// An invariant register gets the same value whenever it is written, so it does not matter who writes it when.
  void findInvariants() {
    std::vector<uint32_t> writes(kinds_.size());
    for (const Operand& parameter : function_.source->parameters) {
      parameter.forEachRegister([&](uint32_t index) { ++writes[index]; });
    }
    for (const Instruction& instruction : function_.body) {
      instruction.forEachWritten([&](uint32_t index) { ++writes[index]; });
    }
    invariant_.resize(kinds_.size());
    for (const uint32_t node : reversePostorder(graph_, 0)) {
      for (const Instruction& instruction : segments_[node].instructions) {
        bool isFixed = !instruction.guard && !tellsLanesApart(instruction);
        instruction.forEachRead([&](uint32_t index) { isFixed = isFixed && invariant_[index]; });
        instruction.forEachWritten([&](uint32_t index) { invariant_[index] = isFixed && writes[index] == 1; });
      }
    }
  }

  void vary(uint32_t index) {
    if (std::exchange(kinds_[index].uniform, false)) newlyVarying_.push_back(index);
  }
  void varyResultsOf(const Instruction& instruction) {
    instruction.forEachWritten([&](uint32_t index) { vary(index); });
  }
  void contest(const Liveness::Set& registers) {
    liveness_.forEachRegister(registers, [&](uint32_t index) {
      kinds_[index].contested = true;
      if (!invariant_[index]) vary(index);
    });
  }

  /// Lanes also part at a collective whose masks differ, since each group goes on when it is complete.
  static bool decidesWay(const Segment& segment, const Instruction& instruction, uint32_t index) {
    if (&instruction != &segment.last()) return false;
    if (segment.ending == Ending::Branch || segment.ending == Ending::Switch) return true;
    return segment.ending == Ending::Collective && !instruction.operands.empty() &&
           instruction.operands.back().is(Operand::Register) && instruction.operands.back().index == index;
  }

  bool mayBlockItself(const Segment& segment) const {
    return segment.ending == Ending::Barrier || segment.ending == Ending::Collective ||
           (segment.ending == Ending::OrderedAccess && plan_.sites[segment.orderedSite()].mayWait);
  }

  Side sideFrom(uint32_t start, uint32_t join) const {
    Side side{liveness_.emptySet(), liveness_.emptySet()};
    std::vector<bool> seen(segments_.size());
    for (std::vector<uint32_t> pending{start}; !pending.empty();) {
      const uint32_t node = pending.back();
      pending.pop_back();
      if (seen[node]) continue;
      seen[node] = true;
      side.needed |= liveness_.liveInto(node);
      if (node == join) continue;
      const Segment& segment = segments_[node];
      const bool calls = segment.ending == Ending::Call || segment.ending == Ending::IndirectCall;
      side.mayBlock |= mayBlockItself(segment) || (calls && calleesMayBlock_);
      side.written |= liveness_.writtenIn(node);
      pending.insert(pending.end(), graph_[node].begin(), graph_[node].end());
    }
    return side;
  }

  void part(uint32_t node) {
    if (parts_[node]) return;
    parts_[node] = true;
    const Segment& segment = segments_[node];
    std::vector<uint32_t> ways = graph_[node];
    if (segment.ending == Ending::Collective) ways.push_back(ways.front());
    const auto sidesUpTo = [&](uint32_t join) {
      std::vector<Side> sides(ways.size());
      std::ranges::transform(ways, sides.begin(), [&](uint32_t way) { return sideFrom(way, join); });
      return sides;
    };
    std::vector<Side> sides = sidesUpTo(segment.join == kNone ? kNone : segment.join - function_.firstSegment);
    // If one side waits for something, the others are let past the join without it.
    if (segment.join != kNone && std::ranges::any_of(sides, &Side::mayBlock)) sides = sidesUpTo(kNone);

    Side earlier{liveness_.emptySet(), liveness_.emptySet()};
    for (const Side& side : sides) {
      contest((side.written & earlier.needed) | (side.needed & earlier.written));
      earlier.written |= side.written;
      earlier.needed |= side.needed;
    }
  }

  const KernelPlan& plan_;
  const FunctionPlan& function_;
  const Liveness& liveness_;
  std::span<const Segment> segments_;
  Graph graph_;
  std::vector<RegisterKind> kinds_;
  std::vector<std::vector<std::pair<uint32_t, const Instruction*>>> readers_;  ///< By register, each with its node.
  std::vector<bool> parts_, invariant_;
  std::vector<uint32_t> newlyVarying_;
  bool calleesMayBlock_;
};

}  // namespace

std::vector<RegisterKind> findRegisterKinds(const KernelPlan& plan, const FunctionPlan& function,
                                            const Liveness& liveness) {
  return KindFinder(plan, function, liveness).run();
}

bool usesTextureUnit(const Instruction& instruction) {
  constexpr Opcode kOpcodes[] = {Opcode::Tex, Opcode::Tld4, Opcode::Txq, Opcode::Suq, Opcode::Suld, Opcode::Sust};
  return std::ranges::count(kOpcodes, instruction.opcode) != 0;
}

}  // namespace warpscope::ptx
