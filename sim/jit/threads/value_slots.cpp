#include "sim/jit/threads/value_slots.hpp"

#include <algorithm>
#include <utility>

#include "sim/jit/abi.hpp"

namespace warpscope::jit {
namespace {

bool movesPlainData(const ptx::Instruction& instruction) {
  using enum ptx::Opcode;
  constexpr ptx::Opcode kOpcodes[] = {Ld, Ldu, St, Atom, Red};
  return std::ranges::count(kOpcodes, instruction.opcode) != 0;
}

}  // namespace

ValueSlots::ValueSlots(const ptx::KernelPlan& plan, const ptx::SourceVariables& variables, bool keepsResults)
    : slots_(plan.segments.size()) {
  const auto place = [&](const ptx::Segment& segment, const ptx::Instruction& instruction, uint32_t& next) {
    Of& slots = slots_[segment.index][&instruction - segment.instructions.data()];
    const ptx::FunctionPlan& function = plan.functions[segment.function];
    const uint32_t site = function.siteOf[&instruction - function.body.data()];
    if (site != ptx::kNone && movesPlainData(instruction) && plan.sites[site].bytes <= kWidestAccess)
      slots.access = std::exchange(next, next + 1 + wordsOf(plan.sites[site]));
    if (keepsResults) {
      slots.results = next;
      instruction.forEachWritten([&](uint32_t /*index*/) { ++next; });
    }
    slots.assignments = variables.assignmentsAt(instruction);
    slots.values = std::exchange(next, next + slots.assignments.size());
  };
  for (const ptx::Segment& segment : plan.segments) {
    slots_[segment.index].resize(segment.instructions.size());
    if (endsLate(segment)) place(segment, segment.last(), count_);
  }
  const uint32_t firstReused = count_;
  for (const ptx::Segment& segment : plan.segments) {
    uint32_t next = firstReused;
    for (const ptx::Instruction& instruction : segment.instructions) {
      if (&instruction != &segment.last() || !endsLate(segment)) place(segment, instruction, next);
    }
    count_ = std::max(count_, next);
  }
}

bool ValueSlots::endsLate(const ptx::Segment& segment) {
  using enum ptx::Segment::Ending;
  return segment.stops() || segment.ending == Call || segment.ending == IndirectCall;
}

}  // namespace warpscope::jit
