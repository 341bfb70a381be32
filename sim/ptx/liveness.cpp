#include "sim/ptx/liveness.hpp"

#include <algorithm>

#include "sim/ptx/passes/flow_graph.hpp"

namespace warpscope::ptx {

void forEachNeeded(const KernelPlan& plan, const Segment& segment, const Instruction& instruction,
                   const std::function<void(uint32_t)>& visit) {
  using Ending = Segment::Ending;
  instruction.forEachRead(visit);
  if (instruction.guard) instruction.forEachWritten(visit);
  if (&instruction != &segment.last()) return;

  const FunctionPlan& function = plan.functions[segment.function];
  if (segment.ending == Ending::Return) {
    for (const Operand& result : function.source->results) result.forEachRegister(visit);
  }
  const bool mayWait = segment.ending == Ending::OrderedAccess
                           ? plan.sites[segment.orderedSite()].mayWait
                           : plan.mayWait && (segment.ending == Ending::Call || segment.ending == Ending::IndirectCall);
  if (mayWait && segment.loop != kNone) std::ranges::for_each(function.loopState[segment.loop], visit);
}

Liveness::Liveness(const KernelPlan& plan, const FunctionPlan& function)
    : bits_(function.source->registers.size(), kNone) {
  const std::span<const Segment> segments = plan.segmentsOf(function);
  std::vector<std::vector<uint32_t>> readFirst(segments.size());
  std::vector<uint32_t> lastWrittenIn(bits_.size(), kNone);
  for (uint32_t node = 0; node < segments.size(); ++node) {
    for (const Instruction& instruction : segments[node].instructions) {
      forEachNeeded(plan, segments[node], instruction, [&](uint32_t index) {
        if (lastWrittenIn[index] == node) return;
        if (bits_[index] == kNone) {
          bits_[index] = crossing_.size();
          crossing_.push_back(index);
        }
        readFirst[node].push_back(bits_[index]);
      });
      instruction.forEachWritten([&](uint32_t index) { lastWrittenIn[index] = node; });
    }
  }

  liveInto_ = liveAfter_ = written_ = std::vector<Set>(segments.size(), emptySet());
  for (uint32_t node = 0; node < segments.size(); ++node) {
    for (const uint32_t bit : readFirst[node]) liveInto_[node].set(bit);
    for (const Instruction& instruction : segments[node].instructions) {
      instruction.forEachWritten([&](uint32_t index) {
        if (bits_[index] != kNone) written_[node].set(bits_[index]);
      });
    }
  }

  const Graph successors = flowGraphOf(plan, function);
  const std::vector<uint32_t> order = reversePostorder(successors, 0);
  for (bool grew = true; grew;) {
    grew = false;
    for (auto node = order.rbegin(); node != order.rend(); ++node) {
      for (const uint32_t successor : successors[*node]) liveAfter_[*node] |= liveInto_[successor];
      const Set passing = liveAfter_[*node] - written_[*node];
      grew |= !passing.is_subset_of(liveInto_[*node]);
      liveInto_[*node] |= passing;
    }
  }
}

void Liveness::forEachRegister(const Set& set, const std::function<void(uint32_t)>& visit) const {
  for (size_t bit = set.find_first(); bit != Set::npos; bit = set.find_next(bit)) visit(crossing_[bit]);
}

}  // namespace warpscope::ptx
