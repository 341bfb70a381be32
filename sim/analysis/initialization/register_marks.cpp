#include "sim/analysis/initialization/register_marks.hpp"

#include "sim/exec/lanes_where.hpp"

namespace warpscope {
namespace {

/// The lane whose value `lane` gets from a shuffle.
unsigned shuffledFrom(std::string_view mode, int lane, int step, int shape) {
  const int part = shape >> 8 & 31, start = lane & part, limit = start | (shape & 31 & ~part);
  if (mode == "up") return lane - step < limit ? lane : lane - step;
  const int wanted = mode == "down" ? lane + step : mode == "bfly" ? lane ^ step : start | (step & ~part);
  return wanted > limit ? lane : wanted;
}

}  // namespace

void RegisterMarks::clear() {
  for (const Cell& cell : cells_) cellOf_[cell.slot] = 0;
  cells_.clear();
}

LaneMarks RegisterMarks::read(const ptx::Operand& operand) const {
  LaneMarks result;
  if (empty()) return result;
  for (const ptx::Operand& part : piecesOf(operand)) {
    if (!part.is(ptx::Operand::Register)) continue;
    if (const LaneMarks* const marks = marksIn(flows_.slotOf(segment_->function, part.index)))
      result.add(*marks, lanes_, marks->bits);
  }
  return result;
}

void RegisterMarks::write(const ptx::Operand& operand, const LaneMarks& marks) {
  if (operand.is(ptx::Operand::Register)) write(flows_.slotOf(segment_->function, operand.index), marks);
}

void RegisterMarks::write(uint32_t slot, const LaneMarks& marks) {
  if (cellOf_[slot] == 0) {
    if ((marks.lanes & lanes_) == 0) return;
    cells_.push_back({slot, marks});
    cells_.back().marks.lanes &= lanes_;
    cellOf_[slot] = cells_.size();
    return;
  }
  Cell& cell = cells_[cellOf_[slot] - 1];
  cell.marks.lanes &= ~lanes_;
  cell.marks.add(marks, lanes_, marks.bits);
  if (cell.marks.lanes != 0) return;
  cellOf_[cells_.back().slot] = cellOf_[slot];
  cellOf_[slot] = 0;
  cell = cells_.back();
  cells_.pop_back();
}

void RegisterMarks::leave() {
  const LaneMarks none;
  for (size_t index = cells_.size(); index-- > 0;) {
    if (!flows_.isNeededAfter(*segment_, cells_[index].slot)) write(cells_[index].slot, none);
  }
}

void RegisterMarks::collect(const Flow::Source& source, const jit::Row<>* probes, LaneMarks& result) const {
  using Source = Flow::Source;
  const LaneMarks* const marks = marksIn(source.slot);
  if (marks == nullptr) return;
  uint64_t bits = (marks->bits & source.mask) >> source.right << source.left;
  LaneMask lanes = marks->lanes & lanes_;
  if (bits == 0 || lanes == 0) return;
  if (source.gate == Source::Gate::Unknown) {
    lanes &= ~marks->privateLanes;
  } else if (source.gate != Source::Gate::Open) {
    const jit::Row<>& probe = probes[source.probe];
    const auto mask = static_cast<uint32_t>(source.gate == Source::Gate::ProbeIsMask ? bits : kAllBits);
    const LaneMask set = lanesWhere(lanes, [&](unsigned lane) { return (probe[lane] & mask) != 0; });
    lanes = source.gate == Source::Gate::IfProbeIsClear ? lanes & ~set : set;
  }
  if (source.spread != Source::Spread::None) bits = source.spread == Source::Spread::All ? kAllBits : bits | -bits;
  result.add(*marks, lanes, bits);
  if (source.spread != Source::Spread::None) result.onlyCopied &= ~lanes;
}

LaneMarks RegisterMarks::shuffled(const ptx::Instruction& shuffle, const Flow::Source& source,
                                  const jit::Row<>* probes) const {
  LaneMarks result;
  const LaneMarks* const marks = marksIn(source.slot);
  if (marks == nullptr) return result;
  std::string_view mode;
  for (const std::string_view candidate : {"up", "down", "bfly"}) mode = shuffle.has(candidate) ? candidate : mode;
  const bool isConstant = source.gate == Flow::Source::Gate::Open;
  for (const unsigned lane : LanesOf(lanes_)) {
    const int step = static_cast<int>((isConstant ? shuffle.operands[2].value : probes[source.probe][lane]) & 31);
    const unsigned from = shuffledFrom(mode, static_cast<int>(lane), step, static_cast<int>(shuffle.operands[3].value));
    result.add(lane, marks->of(from), marks->bits);
  }
  return result;
}

void RegisterMarks::executeMarked(const Flow& flow, std::span<const Flow::Source> sources, const jit::Row<>* probes) {
  if (flow.kind == Flow::Kind::Shuffle && !sources.empty())
    return write(flow.destination, shuffled(*flow.instruction, sources.front(), probes));
  LaneMarks result;
  for (const Flow::Source& source : sources) collect(source, probes, result);
  if (flow.kind == Flow::Kind::Decide) return table_.arrive(result, *flow.instruction, "decides a branch here");
  if (flow.kind == Flow::Kind::Escape) {
    result.dropPrivate();
    return table_.arrive(result, *flow.instruction, "is handed on here, and is followed no further");
  }
  if (flow.kind != Flow::Kind::Compute && result.lanes != 0) {
    const uint64_t bits = flow.kind == Flow::Kind::Ballot ? result.lanes : kAllBits;
    result = LaneMarks::of(result.of(firstLane(result.lanes)), lanes_, bits);
  }
  write(flow.destination, result);
}

}  // namespace warpscope
