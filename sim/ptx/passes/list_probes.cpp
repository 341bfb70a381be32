// The check for unwritten values goes over a segment again without its values. To see that `inside ? x : 0` or
// `x & mask` drops an unwritten `x`, it needs the predicate or the mask. This pass finds the few that it may need.

#include "sim/ptx/passes/list_probes.hpp"

#include <algorithm>
#include <set>

#include "sim/ptx/definitions.hpp"
#include "sim/ptx/passes/mark_missing_values.hpp"
#include "sim/ptx/passes/passes.hpp"

namespace warpscope::ptx {
namespace {

constexpr uint32_t kMostProbes = 64;

class ProbeFinder {
 public:
  explicit ProbeFinder(const FunctionPlan& function)
      : definitions_(function), mayBeUnwritten_(function.source->registers.size()) {
    std::vector<std::vector<const Instruction*>> readers(mayBeUnwritten_.size());
    std::vector<const Instruction*> pending;
    for (const Instruction& instruction : function.body) {
      instruction.forEachRead([&](uint32_t index) { readers[index].push_back(&instruction); });
      if (mayBringUnwritten(instruction, function)) pending.push_back(&instruction);
    }
    while (!pending.empty()) {
      const Instruction* const instruction = pending.back();
      pending.pop_back();
      instruction->forEachWritten([&](uint32_t index) {
        if (!mayBeUnwritten_[index]) pending.insert(pending.end(), readers[index].begin(), readers[index].end());
        mayBeUnwritten_[index] = true;
      });
    }
  }

  std::vector<uint32_t> operandsToProbe(const Instruction& instruction) const {
    const std::vector<Operand>& operands = instruction.operands;
    std::vector<uint32_t> found;
    if (instruction.guard && instruction.role() == Role::Compute &&
        std::ranges::any_of(operands, [&](const Operand& operand) { return isSuspect(operand); }))
      found.push_back(kProbeOfGuard);
    if (instruction.opcode == Opcode::Selp) {
      if (mayBeDropped(operands[1], operands[3]) || mayBeDropped(operands[2], operands[3])) found.push_back(3);
    } else if (instruction.opcode == Opcode::Shfl) {
      if (isSuspect(operands[1])) found.push_back(2);
    } else if (instruction.opcode == Opcode::And || instruction.opcode == Opcode::Or ||
               instruction.opcode == Opcode::Mul) {
      for (const uint32_t side : {1, 2}) {
        if (isSuspect(operands[3 - side]) && mayBeMask(instruction, operands[side])) found.push_back(side);
      }
    }
    return found;
  }

 private:
  static bool mayBringUnwritten(const Instruction& instruction, const FunctionPlan& function) {
    if (instruction.role() != Role::Load) return marksMissingValue(instruction) || readsTexels(instruction);
    if (instruction.space != Space::Parameter) return instruction.space != Space::Constant;
    const uint32_t variable = instruction.address().parts[0].index;
    return !function.source->isKernel ||
           (!isSite(instruction) && std::ranges::count(function.source->parameters, variable, &Operand::index) == 0);
  }

  bool isSuspect(const Operand& operand) const {
    return operand.is(Operand::Register) && mayBeUnwritten_[operand.index];
  }

  /// In `x > 0 ? x : 0`, an unwritten `x` spoils the predicate too.
  bool mayBeDropped(const Operand& value, const Operand& predicate) const {
    bool decides = false;
    if (const Instruction* const test = definitions_.soleOf(predicate); test != nullptr && test->opcode == Opcode::Setp)
      test->forEachRead([&](uint32_t index) { decides |= index == value.index; });
    return isSuspect(value) && !decides;
  }

  /// A product with a float's zero keeps a NaN, so it drops nothing.
  bool mayBeMask(const Instruction& user, const Operand& operand) const {
    if (user.type() == kPred) return true;
    if (user.type().isFloat() || user.opcode == Opcode::Or) return false;
    const Instruction* const definition = definitions_.soleOf(operand);
    const bool isChosen =
        definition != nullptr && (definition->opcode == Opcode::Selp || definition->opcode == Opcode::Set);
    return isChosen || (user.opcode == Opcode::And && !isSuspect(operand));
  }

  Definitions definitions_;
  std::vector<bool> mayBeUnwritten_;  ///< By register.
};

}  // namespace

void listProbes(KernelPlan& plan, const FunctionPlan& function) {
  const ProbeFinder finder(function);
  for (Segment& segment : plan.segmentsOf(function)) {
    segment.firstProbe = plan.probes.size();
    // A thread's log has room for this many values.
    const uint32_t room = std::min(kMostProbes, Segment::kMostSites - segment.valueEntries);
    std::set<uint32_t> probed;
    for (const Instruction& instruction : segment.instructions) {
      if (readsTexels(instruction) && !instruction.guard && segment.probeCount < room) {
        plan.probes.push_back({&instruction, kProbeOfTexels});
        ++segment.probeCount;
      }
      for (const uint32_t operand : finder.operandsToProbe(instruction)) {
        const Probe probe{&instruction, operand};
        const Operand& value = operandOf(probe);
        if (!value.is(Operand::Register) || segment.probeCount == room || !probed.insert(value.index).second) continue;
        plan.probes.push_back(probe);
        ++segment.probeCount;
      }
      instruction.forEachWritten([&](uint32_t index) { probed.erase(index); });
    }
    segment.valueEntries += segment.probeCount;
    plan.mostProbes = std::max(plan.mostProbes, segment.probeCount);
  }
}

}  // namespace warpscope::ptx
