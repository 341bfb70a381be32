#include "sim/analysis/objects/fixed_pointers.hpp"

#include <algorithm>

#include "sim/ptx/definitions.hpp"
#include "sim/ptx/passes/passes.hpp"

namespace warpscope {
namespace {

constexpr unsigned kMostIndirections = 4;

/// Whether a pointer comes from one argument or variable, or from a constant place in what such a pointer points to.
bool isFixed(const ptx::Definitions& definitions, const ptx::Operand& address, unsigned indirections) {
  const ptx::Instruction* load = nullptr;
  bool varies = false;
  definitions.traceAddress(address, [&](const ptx::Instruction& definition) {
    if (definition.role() == ptx::Role::Load && definition.type().bits() == 64) {
      varies |= load != nullptr && load != &definition;
      load = &definition;
    }
    const bool isCopy = definition.opcode == ptx::Opcode::Mov || definition.opcode == ptx::Opcode::Cvta ||
                        definition.opcode == ptx::Opcode::Shfl || definition.role() == ptx::Role::Load;
    varies |= (indirections != 0 && !isCopy) || definition.opcode == ptx::Opcode::Call;
    return true;
  });
  if (varies || indirections == kMostIndirections) return false;
  return load == nullptr ? indirections != 0
                         : !ptx::isSite(*load) || isFixed(definitions, load->address(), indirections + 1);
}

}  // namespace

FixedPointers::FixedPointers(const ptx::KernelPlan& plan) : bySite(plan.sites.size()) {
  for (const ptx::FunctionPlan& function : plan.functions) {
    // A helper is given one array after another. An OpenMP runtime calls the body of a region through a pointer.
    const auto callsItByName = [&](const ptx::Segment& segment) {
      return segment.ending == ptx::Segment::Ending::Call && segment.targets.front() == function.firstSegment;
    };
    if (std::ranges::any_of(plan.segments, callsItByName)) continue;
    const ptx::Definitions definitions(function);
    for (const uint32_t index : function.siteOf) {
      if (index != ptx::kNone) bySite[index] = isFixed(definitions, plan.sites[index].instruction->address(), 0);
    }
  }
}

}  // namespace warpscope
