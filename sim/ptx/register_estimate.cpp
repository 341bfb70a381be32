#include <algorithm>
#include <boost/dynamic_bitset.hpp>

#include "sim/ptx/kernel_plan.hpp"
#include "sim/ptx/passes/flow_graph.hpp"
#include "sim/ptx/passes/passes.hpp"

namespace warpscope::ptx {
namespace {

/// The stack pointer, descriptors and room to schedule in.
constexpr uint32_t kOverhead = 6;

using RegisterSet = boost::dynamic_bitset<>;

/// How many 32-bit registers each PTX register takes. The card reads kernel parameters and constants in place.
std::vector<uint32_t> widthsOf(const FunctionPlan& function) {
  std::vector<uint32_t> widths;
  widths.reserve(function.source->registers.size());
  for (const Type type : function.source->registers) widths.push_back(type == kPred ? 0 : (type.bits() + 31) / 32);

  std::vector<uint32_t> definitions(widths.size());
  for (const Instruction& instruction : function.body) {
    instruction.forEachWritten([&](uint32_t index) { ++definitions[index]; });
    // Shared and local addresses have 32 bits there.
    if (!isSite(instruction) || (instruction.space != Space::Shared && instruction.space != Space::Local)) continue;
    instruction.address().forEachRegister([&](uint32_t index) { widths[index] = 1; });
  }
  for (const Instruction& instruction : function.body) {
    bool isConstant = instruction.opcode == Opcode::Mov || instruction.opcode == Opcode::Cvta ||
                      (instruction.space == Space::Parameter && function.source->isKernel);
    instruction.forEachRead([&](uint32_t index) { isConstant &= widths[index] == 0; });
    instruction.forEachWritten([&](uint32_t index) {
      if (isConstant && definitions[index] == 1) widths[index] = 0;
    });
  }
  return widths;
}

/// Walks back through `segment` from the registers that are live after it. Gives the most that are live at once.
uint32_t walkBack(const Segment& segment, const std::vector<uint32_t>& widths, RegisterSet& live) {
  uint32_t used = 0;
  for (size_t index = live.find_first(); index != RegisterSet::npos; index = live.find_next(index))
    used += widths[index];
  uint32_t peak = used;
  for (auto at = segment.instructions.rbegin(); at != segment.instructions.rend(); ++at) {
    at->forEachWritten([&](uint32_t index) { used -= !at->guard && live.test_set(index, false) ? widths[index] : 0; });
    at->forEachRead([&](uint32_t index) { used += live.test_set(index) ? 0 : widths[index]; });
    peak = std::max(peak, used);
  }
  return peak;
}

uint32_t peakOf(const KernelPlan& plan, const FunctionPlan& function) {
  const std::vector<uint32_t> widths = widthsOf(function);
  const Graph graph = flowGraphOf(plan, function);
  std::vector<RegisterSet> liveAtStart(graph.size(), RegisterSet(widths.size()));
  uint32_t peak = 0;
  for (bool changed = true; changed;) {
    changed = false;
    for (size_t node = graph.size(); node-- > 0;) {
      RegisterSet live(widths.size());
      for (const uint32_t successor : graph[node]) live |= liveAtStart[successor];
      peak = std::max(peak, walkBack(plan.segmentsOf(function)[node], widths, live));
      changed |= live != liveAtStart[node];
      liveAtStart[node] = std::move(live);
    }
  }
  return peak;
}

}  // namespace

uint32_t estimateRegisters(const KernelPlan& plan) {
  uint32_t inCallees = 0;
  for (const FunctionPlan& callee : std::span(plan.functions).subspan(1)) {
    inCallees = std::max(inCallees, peakOf(plan, callee));
  }
  return kOverhead + peakOf(plan, plan.functions.front()) + inCallees;
}

}  // namespace warpscope::ptx
