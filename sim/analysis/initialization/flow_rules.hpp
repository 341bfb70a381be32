#pragma once

#include <map>

#include "sim/analysis/initialization/flows.hpp"

namespace warpscope {

/// How the instructions that only compute pass marks on, bit by bit where their operands are constants.
class FlowRules {
 public:
  using Sources = std::vector<Flow::Source>;

  /// `probes` has the number of each register's probe, where its segment has one for its present value.
  FlowRules(uint32_t firstSlot, const std::map<uint32_t, uint8_t>& probes) : firstSlot_(firstSlot), probes_(probes) {}

  /// What flows into one part of the instruction's result, which has `parts`.
  Sources sourcesOf(const ptx::Instruction& instruction, size_t part, size_t parts) const;
  /// A guarded instruction leaves `destination` as it is in the other lanes.
  void applyGuard(const ptx::Operand& guard, uint32_t destination, Sources& sources) const;

  /// Adds each register of the operand, to be passed on as `how` says.
  void add(Sources& sources, const ptx::Operand& operand, Flow::Source how = {}) const;
  /// Lets `how` pass where the operand is nonzero, or where it is zero.
  Flow::Source gatedBy(const ptx::Operand& operand, bool passesIfSet, Flow::Source how = {}) const;

 private:
  Sources ofMove(const ptx::Instruction& move, size_t part, size_t parts) const;
  Sources ofLogic(const ptx::Instruction& instruction) const;
  /// Empty unless constants say where the bits go.
  std::optional<Sources> ofShift(const ptx::Instruction& instruction) const;
  Sources ofArithmetic(const ptx::Instruction& instruction) const;

  uint32_t firstSlot_;
  const std::map<uint32_t, uint8_t>& probes_;
};

}  // namespace warpscope
