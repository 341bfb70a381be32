#include <algorithm>

#include "sim/math/math_library.hpp"
#include "sim/ptx/passes/passes.hpp"

namespace warpscope::ptx {
namespace {

using Ending = Segment::Ending;

std::optional<Ending> endingOfCall(const Program& program, const Operand& callee) {
  if (!callee.is(Operand::Function)) return Ending::IndirectCall;
  const Function& function = program.functions[callee.index];
  if (function.defined) return Ending::Call;
  if (findMathFunction(function.symbol) != nullptr) return std::nullopt;
  return Ending::SystemCall;
}

/// How `instruction` ends its segment, if it does.
std::optional<Ending> endingOf(const Program& program, const FunctionPlan& function, const Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::Bra: return instruction.guard ? Ending::Branch : Ending::Continue;
    case Opcode::WarpgroupMma: return Ending::Barrier;  // The warps of a warpgroup wait for each other.
    case Opcode::Brx: return Ending::Switch;
    case Opcode::Call: return endingOfCall(program, instruction.operands[1]);
    case Opcode::Ret: return function.source->isKernel ? Ending::Exit : Ending::Return;
    default: break;
  }
  if (instruction.readsClock()) return Ending::Clock;
  switch (instruction.role()) {
    case Role::Control: return Ending::Exit;
    case Role::Fence: return Ending::Fence;
    case Role::Barrier: return Ending::Barrier;
    case Role::Collective: return Ending::Collective;
    default: return isOrdered(instruction) ? std::optional(Ending::OrderedAccess) : std::nullopt;
  }
}

std::vector<uint32_t> labelsOf(const Instruction& instruction) {
  std::vector<uint32_t> labels;
  if (instruction.opcode == Opcode::Bra) labels.push_back(instruction.operands[0].index);
  if (instruction.opcode == Opcode::Brx) {
    for (const Operand& label : instruction.operands[1].parts) labels.push_back(label.index);
  }
  return labels;
}

void connect(Segment& segment, const std::vector<uint32_t>& segmentAt) {
  for (const uint32_t label : labelsOf(segment.last())) segment.targets.push_back(segmentAt[label]);
  segment.jumpsBack = std::ranges::any_of(segment.targets, [&](uint32_t target) { return target <= segment.index; });
  const std::vector<Operand>& operands = segment.last().operands;
  segment.endsAtPlainBarrier = segment.ending == Ending::Barrier && operands.size() == 1 &&
                               operands[0].is(Operand::Integer) && operands[0].value == 0;

  if (segment.ending == Ending::Continue && !segment.targets.empty()) {
    segment.next = segment.targets.front();
    segment.targets.clear();
  } else if (segment.ending != Ending::Switch && segment.ending != Ending::Return && segment.ending != Ending::Exit) {
    segment.next = segment.index + 1;
  }
}

}  // namespace

void splitIntoSegments(KernelPlan& plan, FunctionPlan& function) {
  const std::span<const Instruction> body = function.body;
  std::vector<bool> isTarget(body.size() + 1);
  for (const Instruction& instruction : body) {
    for (const uint32_t label : labelsOf(instruction)) isTarget[label] = true;
  }

  function.firstSegment = plan.segments.size();
  std::vector<uint32_t> segmentAt(body.size());
  for (size_t start = 0, end = 0, sites = 0; end < body.size();) {
    const Instruction& instruction = body[end++];
    const std::optional<Ending> ending = endingOf(*plan.program, function, instruction);
    if (isSite(instruction)) ++sites;
    if (!ending && !isTarget[end] && sites < Segment::kMostSites) continue;

    segmentAt[start] = plan.segments.size();
    plan.segments.push_back({.index = segmentAt[start],
                             .function = static_cast<uint32_t>(&function - plan.functions.data()),
                             .instructions = body.subspan(start, end - start),
                             .ending = ending.value_or(Ending::Continue)});
    start = end;
    sites = 0;
  }
  function.segmentCount = plan.segments.size() - function.firstSegment;
  for (Segment& segment : plan.segmentsOf(function)) connect(segment, segmentAt);
}

}  // namespace warpscope::ptx
