#include "sim/analysis/initialization/padding.hpp"

#include <algorithm>
#include <set>

#include "sim/analysis/guarded_copy.hpp"

namespace warpscope {
namespace {

using ptx::Opcode;

bool reads(const ptx::Instruction& instruction, uint32_t value) {
  bool found = false;
  instruction.forEachRead([&](uint32_t index) { found |= index == value; });
  return found;
}

/// Whether a register's bits only travel, packed or not, to the values of stores.
bool isOnlyStored(const ptx::FunctionPlan& function, uint32_t value, std::set<uint32_t>& seen) {
  if (!seen.insert(value).second) return true;
  return std::ranges::all_of(function.body, [&](const ptx::Instruction& user) {
    if (!reads(user, value)) return true;
    if (user.opcode == Opcode::St) {
      const ptx::Operand& base = user.address().parts[0];
      return !base.is(ptx::Operand::Register) || base.index != value;
    }
    bool travels = user.opcode == Opcode::Mov || user.opcode == Opcode::Prmt || user.opcode == Opcode::Bfi ||
                   (user.opcode == Opcode::Cvt && std::ranges::none_of(user.types, &ptx::Type::isFloat));
    user.forEachWritten([&](uint32_t result) { travels = travels && isOnlyStored(function, result, seen); });
    return travels;
  });
}

bool fetchesAPiece(const ptx::KernelPlan& plan, const ptx::Segment& segment, const ptx::Site& load) {
  const uint32_t variable = load.origin.variable;
  if (const uint32_t whole = variable == ptx::kNone ? 0 : plan.program->variables[variable].elementBytes; whole != 0) {
    return whole > load.instruction->type().bytes();
  }
  return load.instruction->vectorSize() > 1 || std::ranges::any_of(plan.sitesOf(segment), [&](const ptx::Site& other) {
           return &other != &load && other.role == ptx::Role::Load && other.logEntry == load.logEntry &&
                  other.instruction->location == load.instruction->location;
         });
}

}  // namespace

uint8_t elementsThatMayBePadding(const ptx::KernelPlan& plan, const ptx::Site& load) {
  const auto segment = std::ranges::find_if(plan.segments, [&](const ptx::Segment& candidate) {
    return load.index - candidate.firstSite < candidate.siteCount;
  });
  if (segment == plan.segments.end() || isGuardedCopy(load) || !fetchesAPiece(plan, *segment, load)) return 0;

  const std::span<const ptx::Operand> elements = piecesOf(load.instruction->operands[0]);
  unsigned copied = 0;
  for (size_t i = 0; i < elements.size(); ++i) {
    std::set<uint32_t> seen;
    if (isOnlyStored(plan.functions[segment->function], elements[i].index, seen)) copied |= 1U << i;
  }
  return copied;
}

bool mayHavePadding(const ptx::KernelPlan& plan, const ptx::Site& load) {
  const uint32_t variable = load.origin.variable;
  return variable == ptx::kNone || plan.program->variables[variable].elementBytes != load.instruction->type().bytes();
}

}  // namespace warpscope
