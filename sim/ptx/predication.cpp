// The limits were read from the output of ptxas 13.0 for sm_90.

#include "sim/ptx/predication.hpp"

#include <algorithm>

namespace warpscope::ptx {
namespace {

/// In machine instructions. A side that loads from global memory may be longer, so that the loads start early.
constexpr unsigned kLongestSide = 8, kLongestLoadingSide = 20;

/// The card has no instruction for these, or folds them into an address.
bool isFree(const Instruction& instruction) {
  const bool isWide = !instruction.types.empty() && !instruction.type().isFloat() && instruction.type().bits() == 64;
  switch (instruction.opcode) {
    case Opcode::Bra:
    case Opcode::Cvta:
    case Opcode::Ret:
    case Opcode::Mov: return true;
    case Opcode::Cvt: return std::ranges::none_of(instruction.types, &Type::isFloat);
    case Opcode::Mul: return instruction.has("wide");
    case Opcode::Shl: return isWide;
    default: return instruction.synthetic || instruction.space == Space::Parameter;
  }
}

/// These become subroutines with branches of their own.
bool branchesInside(const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  return opcode == Opcode::Call ||
         ((opcode == Opcode::Div || opcode == Opcode::Sqrt || opcode == Opcode::Rcp) && instruction.has("rn"));
}

struct Side {
  unsigned length = 0;
  bool loads = false, isStraight = true, exits = false;

  bool isShort() const { return isStraight && length <= (loads ? kLongestLoadingSide : kLongestSide); }
};

Side sideFrom(const KernelPlan& plan, uint32_t start, uint32_t join) {
  using Ending = Segment::Ending;
  Side side;
  for (uint32_t at = start; at != join && at != kNone && side.isStraight && side.length <= kLongestLoadingSide;) {
    const Segment& segment = plan.segments[at];
    for (const Instruction& instruction : segment.instructions) {
      side.length += isFree(instruction) ? 0 : 1;
      side.loads |= instruction.role() == Role::Load && instruction.space == Space::Global;
      side.isStraight &= !branchesInside(instruction);
    }
    side.exits = segment.ending == Ending::Exit || (segment.ending == Ending::Return && segment.function == 0);
    if (side.exits) break;
    const bool goesOn = segment.ending == Ending::Continue || segment.ending == Ending::OrderedAccess ||
                        (segment.ending == Ending::Branch && segment.last().synthetic);
    side.isStraight &= goesOn && !segment.jumpsBack;
    at = segment.next;
  }
  return side;
}

}  // namespace

bool isPredicated(const KernelPlan& plan, const Segment& segment) {
  if (segment.ending != Segment::Ending::Branch || segment.jumpsBack || segment.leavesLoop) return false;
  const auto exitsAtOnce = [&](uint32_t start) {
    const Side side = sideFrom(plan, start, kNone);
    return side.exits && side.length == 0;
  };
  const uint32_t taken = segment.targets.front();
  return exitsAtOnce(taken) || exitsAtOnce(segment.next) ||
         (sideFrom(plan, taken, segment.join).isShort() && sideFrom(plan, segment.next, segment.join).isShort());
}

}  // namespace warpscope::ptx
