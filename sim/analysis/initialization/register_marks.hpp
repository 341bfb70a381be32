#pragma once

#include <unordered_map>

#include "sim/analysis/initialization/marks.hpp"

namespace warpscope {

/// The marks in one warp's registers and call parameters, and how instructions that use no memory pass them on.
///
/// It knows no values, so it cannot tell which side a selection takes or which bits a mask keeps. There a mark goes
/// on, unless it is private. A call that is not inlined is where following ends.
class RegisterMarks {
 public:
  RegisterMarks(const ptx::KernelPlan& plan, const MarkTable& table) : plan_(plan), table_(table) {}

  bool empty() const { return slots_.empty(); }

  /// What follows is about these lanes in this segment.
  void enter(const ptx::Segment& segment, LaneMask lanes) {
    segment_ = &segment;
    lanes_ = lanes;
  }
  LaneMarks read(const ptx::Operand& operand) const;
  void write(const ptx::Operand& operand, const LaneMarks& marks);
  /// For any instruction that is no site.
  void execute(const ptx::Instruction& instruction);

 private:
  static constexpr uint64_t kCarry = UINT64_MAX;

  uint64_t slotOf(const ptx::Operand& operand) const;
  void collect(const ptx::Operand& operand, LaneMarks& marks) const;
  void collect(uint64_t slot, LaneMarks& marks) const;
  void write(uint64_t slot, const LaneMarks& marks);
  LaneMarks readSources(const ptx::Instruction& instruction) const;
  LaneMask lanesThatMayIgnoreMarks(const ptx::Instruction& instruction) const;
  void compute(const ptx::Instruction& instruction);
  void exchange(const ptx::Instruction& instruction);
  void control(const ptx::Instruction& instruction);
  void escape(LaneMarks marks, const ptx::Instruction& at) const;

  const ptx::KernelPlan& plan_;
  const MarkTable& table_;
  const ptx::Segment* segment_ = nullptr;
  LaneMask lanes_ = 0;
  std::unordered_map<uint64_t, LaneMarks> slots_;  ///< Only those with a mark.
};

}  // namespace warpscope
