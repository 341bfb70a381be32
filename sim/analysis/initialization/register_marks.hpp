#pragma once

#include <algorithm>
#include <vector>

#include "sim/analysis/initialization/flows.hpp"
#include "sim/jit/abi.hpp"

namespace warpscope {

/// The marks in one warp's slots, and what the flows that use no memory do with them.
class RegisterMarks {
 public:
  RegisterMarks(const Flows& flows, const MarkTable& table) : flows_(flows), table_(table), cellOf_(flows.slotCount) {}

  bool empty() const { return cells_.empty(); }
  void clear();

  /// What follows is about these lanes in this segment.
  void enter(const ptx::Segment& segment, LaneMask lanes) {
    segment_ = &segment;
    lanes_ = lanes;
  }
  LaneMarks read(const ptx::Operand& operand) const;
  void write(const ptx::Operand& operand, const LaneMarks& marks);
  void write(uint32_t slot, const LaneMarks& marks);

  /// `probes` are the segment's.
  void execute(const Flow& flow, std::span<const Flow::Source> sources, const jit::Row<>* probes) {
    const auto isMarked = [&](const Flow::Source& source) { return cellOf_[source.slot] != 0; };
    if ((flow.destination != ptx::kNone && cellOf_[flow.destination] != 0) || std::ranges::any_of(sources, isMarked))
      executeMarked(flow, sources, probes);
  }
  /// At the segment's end: forgets the registers that the lanes will not read again.
  void leave();

 private:
  struct Cell {
    uint32_t slot;
    LaneMarks marks;
  };

  const LaneMarks* marksIn(uint32_t slot) const {
    return cellOf_[slot] == 0 ? nullptr : &cells_[cellOf_[slot] - 1].marks;
  }
  void executeMarked(const Flow& flow, std::span<const Flow::Source> sources, const jit::Row<>* probes);
  void collect(const Flow::Source& source, const jit::Row<>* probes, LaneMarks& result) const;
  LaneMarks shuffled(const ptx::Instruction& shuffle, const Flow::Source& source, const jit::Row<>* probes) const;

  const Flows& flows_;
  const MarkTable& table_;
  const ptx::Segment* segment_ = nullptr;
  LaneMask lanes_ = 0;
  std::vector<Cell> cells_;       ///< Only the slots that have a mark.
  std::vector<uint32_t> cellOf_;  ///< By slot: one more than its place there, or 0.
};

}  // namespace warpscope
