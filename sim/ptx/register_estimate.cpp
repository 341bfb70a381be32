// The weights were fitted to nvcc's register counts for the gallery and for outside programs (docs/accuracy.md).

#include "sim/ptx/register_estimate.hpp"

#include <algorithm>
#include <cmath>

#include "sim/math/math_library.hpp"
#include "sim/ptx/liveness.hpp"
#include "sim/ptx/passes/passes.hpp"
#include "sim/ptx/register_kinds.hpp"

namespace warpscope::ptx {
namespace {

/// The stack pointer, descriptors and room to schedule in.
constexpr double kOverhead = 8;
/// The assembler must keep most data, but can compute many an index or address again.
constexpr double kWeightOfData = 0.9, kWeightOfIndex = 0.66;
/// What a quotient or a math function needs meanwhile, in single and in double precision.
constexpr double kNarrowSubroutine = 5, kWideSubroutine = 13;
/// For each loaded word, to start loads early; more in a loop that is short enough to be unrolled again.
constexpr double kEarlyLoads = 0.45, kUnrolledLoads = 1.7;
constexpr size_t kLongestUnrolledLoop = 88;

unsigned wordsOf(Type type) { return type == kPred ? 0 : (type.bits() + 31) / 32; }

/// How many of a thread's registers each PTX register takes. The card reads kernel parameters and constants in place,
/// and has other registers for the integers that a warp's lanes share.
std::vector<double> weightsOf(const FunctionPlan& function, const std::vector<RegisterKind>& kinds) {
  const std::vector<Type>& types = function.source->registers;
  std::vector<unsigned> words(types.size()), definitions(types.size());
  std::ranges::transform(types, words.begin(), wordsOf);
  std::vector<bool> isData(types.size());
  for (const Instruction& instruction : function.body) {
    const bool loads = instruction.role() == Role::Load && instruction.space != Space::Constant;
    instruction.forEachWritten([&](uint32_t index) {
      ++definitions[index];
      if (instruction.space != Space::Parameter && (loads || instruction.type().isFloat())) isData[index] = true;
    });
    // Shared and local addresses have 32 bits there.
    if (!isSite(instruction) || (instruction.space != Space::Shared && instruction.space != Space::Local)) continue;
    instruction.address().forEachRegister([&](uint32_t index) { words[index] = 1; });
  }
  for (const Instruction& instruction : function.body) {
    bool isConstant = instruction.opcode == Opcode::Mov || instruction.opcode == Opcode::Cvta ||
                      (instruction.space == Space::Parameter && function.source->isKernel);
    instruction.forEachRead([&](uint32_t index) { isConstant &= words[index] == 0; });
    instruction.forEachWritten([&](uint32_t index) {
      if (isConstant && definitions[index] == 1) words[index] = 0;
    });
  }
  std::vector<double> weights(types.size());
  for (size_t i = 0; i < weights.size(); ++i)
    weights[i] = words[i] * (isData[i] ? kWeightOfData : kinds[i].uniform ? 0 : kWeightOfIndex);
  return weights;
}

double subroutineOf(const Instruction& instruction, const Program& program) {
  using enum Opcode;
  if (instruction.opcode == Call && instruction.operands[1].is(Operand::Function)) {
    const MathFunction* math = findMathFunction(program.functions[instruction.operands[1].index].symbol);
    return math == nullptr                                       ? 0
           : math->signature.find('d') == std::string_view::npos ? kNarrowSubroutine
                                                                 : kWideSubroutine;
  }
  constexpr Opcode kRefined[] = {Div, Rem, Sqrt, Rcp};
  if (std::ranges::count(kRefined, instruction.opcode) == 0 || instruction.operands.back().is(Operand::Integer))
    return 0;
  return instruction.type().bits() == 64 ? kWideSubroutine : instruction.has("rn") ? kNarrowSubroutine : 0;
}

struct Demand {
  double needed = 0, wanted = 0;
};

/// Walks back through `segment` from the registers that are live after it. Gives the most that are live at once.
double peakIn(const Segment& segment, const std::vector<double>& weights, Liveness::Set live) {
  double used = 0;
  for (size_t index = live.find_first(); index != Liveness::Set::npos; index = live.find_next(index))
    used += weights[index];
  double peak = used;
  for (auto at = segment.instructions.rbegin(); at != segment.instructions.rend(); ++at) {
    at->forEachWritten([&](uint32_t index) { used -= !at->guard && live.test_set(index, false) ? weights[index] : 0; });
    at->forEachRead([&](uint32_t index) { used += live.test_set(index) ? 0 : weights[index]; });
    peak = std::max(peak, used);
  }
  return peak;
}

Demand demandOf(const KernelPlan& plan, const FunctionPlan& function) {
  const Liveness liveness(plan, function);
  const std::vector<double> weights = weightsOf(function, findRegisterKinds(plan, function, liveness));
  Demand most;
  for (const Segment& segment : plan.segmentsOf(function)) {
    Liveness::Set live(weights.size());
    liveness.forEachRegister(liveness.liveAfter(segment.index - function.firstSegment),
                             [&](uint32_t index) { live.set(index); });
    double subroutine = 0, loaded = 0;
    for (const Instruction& instruction : segment.instructions) {
      subroutine = std::max(subroutine, subroutineOf(instruction, *plan.program));
      const Space space = instruction.space;
      if (instruction.role() == Role::Load &&
          (space == Space::Global || space == Space::Generic || space == Space::Shared))
        instruction.forEachWritten([&](uint32_t index) { loaded += wordsOf(function.source->registers[index]); });
    }
    const bool isUnrolled = loopsOnItself(segment, plan) && segment.instructions.size() <= kLongestUnrolledLoop;
    const double needed = peakIn(segment, weights, std::move(live)) + subroutine;
    most = {std::max(most.needed, needed),
            std::max(most.wanted, needed + loaded * (isUnrolled ? kUnrolledLoads : kEarlyLoads))};
  }
  return most;
}

}  // namespace

RegisterEstimate estimateRegisters(const KernelPlan& plan) {
  double inCallees = 0;
  for (const FunctionPlan& callee : std::span(plan.functions).subspan(1))
    inCallees = std::max(inCallees, demandOf(plan, callee).needed);
  const Demand own = demandOf(plan, plan.functions.front());
  const auto whole = [&](double count) { return static_cast<uint32_t>(std::lround(kOverhead + inCallees + count)); };
  const uint32_t needed = whole(own.needed);
  // The assembler spends spare registers only up to the next count that would cost it warps.
  constexpr uint32_t kSteps[] = {32, 40, 48, 56, 64, 72, 80, 96, 128, 168, UINT32_MAX};
  return {needed, std::min(whole(own.wanted), *std::ranges::lower_bound(kSteps, needed))};
}

}  // namespace warpscope::ptx
