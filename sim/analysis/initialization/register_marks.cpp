#include "sim/analysis/initialization/register_marks.hpp"

#include <algorithm>
#include <utility>

namespace warpscope {
namespace {

using ptx::Opcode;
using ptx::Operand;
using ptx::Role;

/// The lane whose value `lane` gets from a shuffle with constant operands.
unsigned shuffledFrom(const ptx::Instruction& shuffle, int lane) {
  const int step = static_cast<int>(shuffle.operands[2].value & 31),
            shape = static_cast<int>(shuffle.operands[3].value);
  const int part = shape >> 8 & 31, start = lane & part, limit = start | (shape & 31 & ~part);
  if (shuffle.has("up")) return lane - step < limit ? lane : lane - step;
  const int wanted = shuffle.has("down") ? lane + step : shuffle.has("bfly") ? lane ^ step : start | (step & ~part);
  return wanted > limit ? lane : wanted;
}

}  // namespace

uint64_t RegisterMarks::slotOf(const Operand& operand) const {
  return uint64_t{operand.is(Operand::Register) ? segment_->function + 1 : 0} << 32 | operand.index;
}

void RegisterMarks::collect(uint64_t slot, LaneMarks& marks) const {
  if (const auto found = slots_.find(slot); found != slots_.end()) marks.add(found->second, lanes_);
}

void RegisterMarks::collect(const Operand& operand, LaneMarks& marks) const {
  if (operand.is(Operand::Register) || operand.is(Operand::Variable)) collect(slotOf(operand), marks);
  for (const Operand& part : operand.parts) collect(part, marks);
}

LaneMarks RegisterMarks::read(const Operand& operand) const {
  LaneMarks marks;
  collect(operand, marks);
  return marks;
}

LaneMarks RegisterMarks::readSources(const ptx::Instruction& instruction) const {
  LaneMarks marks;
  for (size_t i = instruction.hasDestination() ? 1 : 0; i < instruction.operands.size(); ++i)
    collect(instruction.operands[i], marks);
  return marks;
}

void RegisterMarks::write(uint64_t slot, const LaneMarks& marks) {
  const auto found = (marks.lanes & lanes_) == 0 ? slots_.find(slot) : slots_.try_emplace(slot).first;
  if (found == slots_.end()) return;
  found->second.lanes &= ~lanes_;
  found->second.add(marks, lanes_);
  if (found->second.lanes == 0) slots_.erase(found);
}

void RegisterMarks::write(const Operand& operand, const LaneMarks& marks) {
  if (operand.is(Operand::Register) || operand.is(Operand::Variable)) write(slotOf(operand), marks);
  for (const Operand& part : operand.parts) write(part, marks);
}

void RegisterMarks::execute(const ptx::Instruction& instruction) {
  switch (instruction.role()) {
    case Role::Compute:
    case Role::Load: return compute(instruction);
    case Role::Store: {
      LaneMarks marks = read(instruction.address());
      collect(instruction.operands[1], marks);
      return write(instruction.address(), marks);
    }
    case Role::Collective: return exchange(instruction);
    case Role::Control: return control(instruction);
    case Role::Effect:
    case Role::Barrier:
      escape(readSources(instruction), instruction);
      if (instruction.hasDestination()) write(instruction.operands[0], {});
      return;
    default: return;
  }
}

LaneMask RegisterMarks::lanesThatMayIgnoreMarks(const ptx::Instruction& instruction) const {
  using enum Opcode;
  const auto marked = [&](size_t operand) { return read(instruction.operands[operand]).lanes; };
  if (instruction.guard) return kAllLanes;
  switch (instruction.opcode) {
    case Selp:
    case Slct: return ~(marked(3) | (marked(1) & marked(2)));
    case And:
    case Or: return ~(marked(1) & marked(2));
    case Setp:
    case Set: return instruction.operands.size() > 3 ? kAllLanes : 0;
    case Mov: return instruction.operands[1].parts.empty() ? 0 : kAllLanes;
    case Cvt: return instruction.operands.size() > 2 ? kAllLanes : 0;
    case Lop3:
    case Bfi:
    case Prmt:
    case Shf:
    case CvtPack:
    case Ld: return kAllLanes;
    default: return 0;
  }
}

void RegisterMarks::compute(const ptx::Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  LaneMarks result = readSources(instruction);
  if (opcode == Opcode::Addc || opcode == Opcode::Subc || opcode == Opcode::Madc) collect(kCarry, result);
  if (instruction.guard) {
    collect(*instruction.guard, result);
    collect(instruction.operands[0], result);
  }
  if (result.lanes != 0) {
    result.dropPrivate(lanesThatMayIgnoreMarks(instruction));
    const bool onlyMovesBits = opcode == Opcode::Mov || opcode == Opcode::Selp || opcode == Opcode::Shl ||
                               opcode == Opcode::Shr || opcode == Opcode::Bfe || opcode == Opcode::Or ||
                               (opcode == Opcode::Cvt && std::ranges::none_of(instruction.types, &ptx::Type::isFloat));
    if (!onlyMovesBits) {
      for (Mark& mark : result.marks) mark &= ~kOnlyCopied;
    }
  }
  write(instruction.operands[0], result);
  if (instruction.has("cc")) write(kCarry, result);
}

void RegisterMarks::exchange(const ptx::Instruction& instruction) {
  if (!instruction.hasDestination()) return;
  const std::vector<Operand>& operands = instruction.operands;
  LaneMarks sources = readSources(instruction), result;
  const bool isKnown =
      instruction.opcode == Opcode::Shfl && operands[2].is(Operand::Integer) && operands[3].is(Operand::Integer);
  if (!isKnown) sources.dropPrivate(kAllLanes);
  for (const unsigned lane : LanesOf(sources.lanes == 0 ? 0 : lanes_))
    result.add(lane,
               sources.of(isKnown ? shuffledFrom(instruction, static_cast<int>(lane)) : firstLane(sources.lanes)));
  write(operands[0], result);
  // A shuffle's predicate only says whether the other lane is in range.
  if (isKnown && operands[0].is(Operand::Pair)) write(operands[0].parts[1], {});
}

void RegisterMarks::control(const ptx::Instruction& instruction) {
  if (instruction.guard) table_.arrive(read(*instruction.guard), instruction, "decides a branch here");
  if (instruction.opcode == Opcode::Brx) table_.arrive(readSources(instruction), instruction, "decides a branch here");
  if (instruction.opcode == Opcode::Ret) {
    for (const Operand& result : plan_.functions[segment_->function].source->results) {
      escape(read(result), instruction);
      write(result, {});
    }
  }
  if (instruction.opcode != Opcode::Call) return;

  LaneMarks arguments = readSources(instruction);
  for (const Operand& argument : instruction.operands[2].parts) {
    if (argument.is(Operand::Variable)) write(argument, {});
  }
  const bool isMath = &instruction != &segment_->last() || segment_->ending == ptx::Segment::Ending::Continue;
  if (!isMath) escape(std::exchange(arguments, {}), instruction);
  write(instruction.operands[0], arguments);
}

void RegisterMarks::escape(LaneMarks marks, const ptx::Instruction& at) const {
  marks.dropPrivate(kAllLanes);
  table_.arrive(marks, at, "is handed on here, and is followed no further");
}

}  // namespace warpscope
