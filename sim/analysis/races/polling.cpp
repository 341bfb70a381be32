// `volatile` marks both flags and plain data. They are told apart by following each value that is read to its uses.

#include "sim/analysis/races/polling.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace warpscope::races {
namespace {

struct ValueUses {
  bool decides = false;   ///< It reaches a branch,
  bool endsLoop = false;  ///< and that one leaves a loop.
  bool isStored = false;
  bool escapes = false;          ///< Into a call, or out of the function.
  std::set<uint32_t> registers;  ///< That are computed from it.
};

/// Follows values forwards through registers and scalar variables, whatever the order of the instructions.
class UseFinder {
 public:
  UseFinder(const ptx::KernelPlan& plan, const ptx::FunctionPlan& function)
      : plan_(plan), function_(function), users_(function.source->registers.size()) {
    for (const ptx::Segment& segment : plan.segmentsOf(function)) {
      for (const ptx::Instruction& instruction : segment.instructions) {
        instruction.forEachRead([&](uint32_t index) { users_[index].push_back({&instruction, segment.leavesLoop}); });
        const ptx::Site* const site = siteOf(instruction);
        if (site != nullptr && site->role == ptx::Role::Load && isOfVariable(*site))
          loads_[{site->origin.variable, site->offset}].push_back(&instruction);
      }
    }
  }

  ValueUses usesOf(const ptx::Instruction& source) {
    ValueUses uses;
    addResultsOf(source);
    while (!pending_.empty()) {
      const uint32_t value = pending_.back();
      pending_.pop_back();
      for (const User& user : users_[value]) visit(user, value, uses);
      for (const ptx::Operand& result : function_.source->results) uses.escapes |= holds(result, value);
    }
    uses.registers = std::exchange(seen_, {});
    return uses;
  }

 private:
  struct User {
    const ptx::Instruction* instruction;
    bool mayLeaveLoop;
  };

  static bool holds(const ptx::Operand& operand, uint32_t value) {
    bool found = false;
    operand.forEachRegister([&](uint32_t index) { found |= index == value; });
    return found;
  }

  const ptx::Site* siteOf(const ptx::Instruction& instruction) const {
    const uint32_t index = function_.siteOf[&instruction - function_.body.data()];
    return index == ptx::kNone ? nullptr : &plan_.sites[index];
  }

  /// A stack slot of unoptimised code, or a shared scalar through which one thread tells its block what it has read.
  bool isOfVariable(const ptx::Site& site) const {
    if (site.origin.variable == ptx::kNone || site.origin.pointerOffset) return false;
    const ptx::Variable& variable = plan_.program->variables[site.origin.variable];
    return function_.frameOffsets.contains(site.origin.variable) ||
           (variable.space == ptx::Space::Shared && variable.size == site.bytes);
  }

  void addResultsOf(const ptx::Instruction& instruction) {
    instruction.forEachWritten([&](uint32_t index) {
      if (seen_.insert(index).second) pending_.push_back(index);
    });
  }

  void visit(const User& user, uint32_t value, ValueUses& uses) {
    const ptx::Instruction& instruction = *user.instruction;
    const std::vector<ptx::Operand>& operands = instruction.operands;
    if (instruction.opcode == ptx::Opcode::Call) {
      uses.escapes = true;
    } else if (instruction.role() == ptx::Role::Control) {
      uses.decides = true;
      uses.endsLoop |= user.mayLeaveLoop;
    } else if (!instruction.accessesMemory()) {
      addResultsOf(instruction);
    } else if (instruction.role() == ptx::Role::Atomic) {
      uses.isStored |= !holds(instruction.address(), value);
    } else if (instruction.role() == ptx::Role::Store && holds(operands[1], value)) {
      visitStore(siteOf(instruction), uses);
    }
  }

  void visitStore(const ptx::Site* store, ValueUses& uses) {
    if (store == nullptr) {
      uses.escapes = true;  // As an argument or a result.
    } else if (!isOfVariable(*store)) {
      uses.isStored = true;
    } else {
      for (const ptx::Instruction* load : loads_[{store->origin.variable, store->offset}]) addResultsOf(*load);
    }
  }

  const ptx::KernelPlan& plan_;
  const ptx::FunctionPlan& function_;
  std::vector<std::vector<User>> users_;                                                ///< By register.
  std::map<std::pair<uint32_t, int64_t>, std::vector<const ptx::Instruction*>> loads_;  ///< By variable and offset.
  std::set<uint32_t> seen_;
  std::vector<uint32_t> pending_;
};

Polling pollingAt(const ptx::Site& site, const ValueUses& uses) {
  if (site.mayWait && (uses.endsLoop || uses.escapes)) return Polling::Waits;
  return uses.escapes || (uses.decides && (!uses.isStored || site.mayWait)) ? Polling::Tests : Polling::None;
}

struct TestedValue {
  const ptx::Site* site;
  std::set<uint32_t> registers;
};

/// The first round of a wait often stands before its loop, because the source or the compiler put it there. Then both
/// read one address, or their values end up in one register.
bool isFirstRoundOf(const TestedValue& first, const TestedValue& wait, const ptx::Program& program) {
  const ptx::Instruction &early = *first.site->instruction, &late = *wait.site->instruction;
  const ptx::Operand &base = early.address().parts[0], &other = late.address().parts[0];
  return (base.kind == other.kind && base.index == other.index && first.site->offset == wait.site->offset) ||
         (program.locationOf(early).line != 0 && program.locationOf(early) == program.locationOf(late)) ||
         std::ranges::any_of(first.registers, [&](uint32_t index) { return wait.registers.contains(index); });
}

}  // namespace

std::vector<Polling> pollingOf(const ptx::KernelPlan& plan) {
  std::vector<Polling> polling(plan.sites.size());
  for (const ptx::FunctionPlan& function : plan.functions) {
    std::optional<UseFinder> finder;
    std::vector<TestedValue> tested, waits;
    for (const uint32_t index : function.siteOf) {
      if (index == ptx::kNone || !plan.sites[index].ordered || plan.sites[index].usedElements == 0) continue;
      if (!finder) finder.emplace(plan, function);
      const ptx::Site& site = plan.sites[index];
      ValueUses uses = finder->usesOf(*site.instruction);
      polling[index] = pollingAt(site, uses);
      if (uses.decides || polling[index] == Polling::Waits)
        (polling[index] == Polling::Waits ? waits : tested).push_back({&site, std::move(uses.registers)});
    }
    for (const TestedValue& value : tested) {
      const auto goesOnAt = [&](const TestedValue& wait) { return isFirstRoundOf(value, wait, *plan.program); };
      if (std::ranges::any_of(waits, goesOnAt)) polling[value.site->index] = Polling::Waits;
    }
  }
  return polling;
}

}  // namespace warpscope::races
