#include "sim/jit/warps/lane_steps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>
#include <set>
#include <string>

#include "sim/jit/warps/abi.hpp"
#include "sim/ptx/passes/flow_graph.hpp"
#include "sim/ptx/passes/mark_missing_values.hpp"
#include "sim/ptx/passes/passes.hpp"

namespace warpscope::jit {
namespace {

using ptx::Instruction;
using ptx::kNone;
using ptx::Opcode;
using ptx::Operand;

// These keep the time to compile linear in a kernel's length.
constexpr size_t kMostModels = 128;
constexpr unsigned kMostPasses = 8;
constexpr int64_t kLargestFactor = 1 << 20;

/// What is known of one operand, or of one term of a sum.
struct Term {
  LaneSteps steps;
  bool varies = false;       ///< In a way that may change.
  bool isNew = false;        ///< Its steps do not change, but no model has them yet.
  bool isLinear = true;      ///< They follow from the steps of its sources alone.
  bool isSettled = false;    ///< It has the same value whenever a block computes it.
  bool countsLanes = false;  ///< It is a multiple of a strip's length, plus the lane's place in its strip.
  std::optional<int64_t> stripStep = 0;

  bool isUniform() const { return !varies && !isNew && steps.model == kNone; }
};

constexpr Term kVarying{.varies = true, .stripStep = std::nullopt};

std::optional<int64_t> numberIn(const Operand& operand) {
  const bool isSmall = operand.is(Operand::Integer) && operand.value > 0 && operand.value <= kLargestFactor;
  return isSmall ? std::optional(operand.value) : std::nullopt;
}

class StepFinder {
 public:
  StepFinder(const ptx::KernelPlan& plan, const ptx::FunctionPlan& function, const ptx::Liveness& liveness,
             const std::vector<ptx::RegisterKind>& kinds, bool stripsLieInRows)
      : plan_(plan),
        function_(function),
        kinds_(kinds),
        stripsLieInRows_(stripsLieInRows),
        writes_(kinds.size()),
        isRefuted_(kinds.size()) {
    for (const Instruction& instruction : function.body) {
      instruction.forEachWritten([&](uint32_t index) { ++writes_[index]; });
    }
    // These start as zero.
    liveness.forEachRegister(liveness.liveInto(0), [&](uint32_t index) { isRefuted_[index] = true; });
  }

  /// Takes each register to have the steps of its first write, and starts again whenever another write refutes that.
  void findInto(LaneStepFacts& facts) {
    const std::vector<uint32_t> order = ptx::reversePostorder(flowGraphOf(plan_, function_), 0);
    refuteUnreached(order);
    for (unsigned pass = 0; pass < kMostPasses; ++pass) {
      terms_.assign(kinds_.size(), std::nullopt);
      setUp_.clear();
      models_.clear();
      isConsistent_ = true;
      for (const uint32_t node : order) {
        for (const Instruction& instruction : plan_.segmentsOf(function_)[node].instructions) visit(instruction);
      }
      if (isConsistent_) return report(facts);
    }
  }

 private:
  void refuteUnreached(const std::vector<uint32_t>& reached) {
    const std::set<uint32_t> nodes(reached.begin(), reached.end());
    for (uint32_t node = 0; node < function_.segmentCount; ++node) {
      if (nodes.contains(node)) continue;
      for (const Instruction& instruction : plan_.segmentsOf(function_)[node].instructions)
        instruction.forEachWritten([&](uint32_t index) { isRefuted_[index] = true; });
    }
  }

  void visit(const Instruction& instruction) {
    Term result = resultOf(instruction);
    const std::string recipe = result.isNew ? recipeOf(instruction, result) : "";
    // Compilers compute the same index on both sides of a branch.
    if (const auto known = models_.find(recipe); known != models_.end()) {
      result.isNew = false;
      result.steps.model = known->second;
    }
    instruction.forEachWritten([&](uint32_t index) {
      const bool isFirst = !terms_[index];
      const Term term = asHeldIn(index, result);
      if (!isFirst) {
        // A register that is its own model has that row only after its first write.
        if (!terms_[index]->varies && !kinds_[index].uniform && (result.isNew || term.steps != terms_[index]->steps)) {
          isRefuted_[index] = true;
          isConsistent_ = false;
        }
        return;
      }
      terms_[index] = term;
      if (term.steps.model == index) models_[recipe] = index;
      if (term.steps.isFixed || term.steps.model == index) setUp_.push_back(&instruction);
    });
  }

  /// Two instructions with the same recipe give the same steps.
  std::string recipeOf(const Instruction& instruction, const Term& result) const {
    std::string recipe = fmt::format("{} {}", instruction.spelling, bitsOf(instruction.operands[0]));
    for (const Operand& operand : std::span(instruction.operands).subspan(1)) {
      const Term term = termOf(operand);
      const bool goesByModel = result.isLinear && term.steps.model != kNone;
      recipe += fmt::format(" {}:{}:{}:{}:{}:{}", goesByModel, static_cast<int>(operand.kind), operand.negated,
                            goesByModel ? term.steps.model : operand.index, operand.value, operand.name);
    }
    return recipe;
  }

  Term asHeldIn(uint32_t index, Term term) const {
    const bool isWrittenOnce = writes_[index] == 1 && !isRefuted_[index];
    term.isSettled &= isWrittenOnce;
    term.steps.isFixed &= isWrittenOnce;
    if (kinds_[index].uniform) return {.steps = {.isFixed = term.steps.isFixed}, .isSettled = term.isSettled};
    // One scalar serves all paths, so they must not disagree on it.
    const bool isDisputed = kinds_[index].contested && !term.isSettled;
    if (term.varies || term.isUniform() || isRefuted_[index] || isDisputed) return kVarying;
    if (!term.isNew) return term;
    if (models_.size() == kMostModels) return kVarying;
    term.isNew = false;
    term.steps.model = index;
    return term;
  }

  Term termOf(const Operand& operand) const {
    if (operand.is(Operand::Register)) {
      if (terms_[operand.index]) return *terms_[operand.index];
      return kinds_[operand.index].uniform ? Term{} : kVarying;
    }
    if (operand.is(Operand::Special)) return termOfSpecial(operand.name);
    const bool isConstant = operand.is(Operand::Integer) || operand.is(Operand::Variable);
    return isConstant ? Term{.steps = {.isFixed = true}, .isSettled = true} : kVarying;
  }

  Term termOfSpecial(std::string_view name) const {
    const bool isPosition = name.starts_with("%tid.");
    Term term{.isNew = isPosition || name.starts_with("%lane"), .isSettled = true};
    term.steps.isFixed = term.isNew || name.starts_with("%ntid.") || name.starts_with("%nctaid.") || name == "%warpid";
    term.countsLanes = name == "%laneid" || (name == "%tid.x" && stripsLieInRows_);
    if (term.countsLanes) {
      term.stripStep = 1;
    } else if (term.isNew && !(isPosition && stripsLieInRows_)) {
      term.stripStep.reset();
    }
    return term.steps.isFixed || name.starts_with("%ctaid.") ? term : kVarying;
  }

  /// Whether it only computes an integer or a predicate from its operands, so that it may run early, or not at all.
  bool isPlain(const Instruction& instruction) const {
    constexpr Opcode kOpcodes[] = {Opcode::Mov, Opcode::Add, Opcode::Sub,  Opcode::Mul,  Opcode::Mad,   Opcode::Div,
                                   Opcode::Rem, Opcode::Neg, Opcode::Min,  Opcode::Max,  Opcode::Mul24, Opcode::Mad24,
                                   Opcode::And, Opcode::Or,  Opcode::Xor,  Opcode::Not,  Opcode::Shl,   Opcode::Shr,
                                   Opcode::Bfe, Opcode::Cvt, Opcode::Cvta, Opcode::Setp, Opcode::Selp,  Opcode::Ld};
    const auto isInteger = [](ptx::Type type) { return !type.isFloat() && type.elements == 1 && type.bits() <= 64; };
    return std::ranges::count(kOpcodes, instruction.opcode) != 0 && !instruction.guard && !instruction.has("cc") &&
           !instruction.has("sat") && !instruction.types.empty() && std::ranges::all_of(instruction.types, isInteger) &&
           instruction.operands.size() > 1 && instruction.operands[0].is(Operand::Register) &&
           isInteger(function_.source->registers[instruction.operands[0].index]);
  }

  unsigned bitsOf(const Operand& operand) const { return function_.source->registers[operand.index].bits(); }

  Term resultOf(const Instruction& instruction) const {
    // A selection of an unset value has a probe, which only its own segment can leave.
    if (!isPlain(instruction) || ptx::marksMissingValue(instruction)) return kVarying;
    if (instruction.opcode == Opcode::Ld) {
      const bool isArgument =
          !isSite(instruction) && plan_.parameterOffsets.contains(instruction.address().parts[0].index);
      return isArgument ? Term{.steps = {.isFixed = true}, .isSettled = true} : kVarying;
    }
    std::vector<Term> sources(instruction.operands.size() - 1);
    std::ranges::transform(std::span(instruction.operands).subspan(1), sources.begin(),
                           [&](const Operand& operand) { return termOf(operand); });
    if (std::ranges::any_of(sources, &Term::varies)) return kVarying;
    const bool isFixed = std::ranges::all_of(sources, [](const Term& term) { return term.steps.isFixed; });

    Term result;
    if (!std::ranges::all_of(sources, &Term::isUniform)) {
      result = linearResultOf(instruction, sources);
      result.isLinear = true;
      if (isFixed && (result.varies || result.steps.scale != 0)) result = otherResultOf(instruction, sources, result);
      // A special register has no model that the result could share.
      if (!isFixed && std::ranges::any_of(sources, &Term::isNew)) return kVarying;
    }
    result.steps.isFixed = isFixed;
    result.isSettled = !result.varies && std::ranges::all_of(sources, &Term::isSettled);
    return result;
  }

  /// Sums, multiples and conversions, of which the first lane's result and the sources' steps tell all.
  Term linearResultOf(const Instruction& instruction, const std::vector<Term>& sources) const {
    const std::vector<Operand>& operands = instruction.operands;
    const unsigned bits = instruction.type().bits() * (instruction.has("wide") ? 2 : 1);
    const unsigned sourceBits = instruction.types.back().bits();
    const auto isWhole = [&](size_t position, unsigned wanted) {
      return position >= operands.size() || sources[position - 1].isUniform() || sources[position - 1].isNew ||
             bitsOf(operands[position]) == wanted;
    };
    if (bitsOf(operands[0]) != bits || std::min(bits, sourceBits) < 32 || !isWhole(1, sourceBits) ||
        !isWhole(2, sourceBits) || !isWhole(3, bits) || instruction.has("hi"))
      return kVarying;

    const size_t count = sources.size();
    switch (instruction.opcode) {
      case Opcode::Mov:
      case Opcode::Cvta: return sources[0];
      case Opcode::Cvt:
        if (bits == sourceBits) return sources[0];
        return bits > sourceBits ? widened(sources[0], instruction.types.back().isSigned(), 1) : narrowed(sources[0]);
      case Opcode::Add: return count == 2 ? sum(sources[0], sources[1]) : kVarying;
      case Opcode::Sub: return count == 2 ? sum(sources[0], negated(sources[1])) : kVarying;
      case Opcode::Neg:
      case Opcode::Not: return negated(sources[0]);
      case Opcode::Shl:
        if (count != 2 || !operands[2].is(Operand::Integer) || operands[2].value < 0 || operands[2].value > 20)
          return kVarying;
        return multiple(sources[0], sources[1], int64_t{1} << operands[2].value);
      case Opcode::Mul: return count == 2 ? product(instruction, sources) : kVarying;
      case Opcode::Mad: return count == 3 ? sum(product(instruction, sources), sources[2]) : kVarying;
      default: return kVarying;
    }
  }

  static Term sum(const Term& a, const Term& b) {
    if (a.varies || b.varies) return kVarying;
    if (a.isUniform() || b.isUniform()) {
      Term shifted = a.isUniform() ? b : a;
      shifted.countsLanes = false;
      return shifted;
    }
    const std::optional<int64_t> step =
        a.stripStep && b.stripStep ? std::optional(*a.stripStep + *b.stripStep) : std::nullopt;
    return a.steps.scale != 0 || b.steps.scale != 0 ? kVarying : Term{.isNew = true, .stripStep = step};
  }

  static Term negated(const Term& term) {
    if (term.isUniform()) return term;
    if (term.steps.scale != 0) return kVarying;
    return {.isNew = true, .stripStep = term.stripStep ? std::optional(-*term.stripStep) : std::nullopt};
  }

  static std::optional<int64_t> stepOfMultiple(const Term& term, std::optional<int64_t> number) {
    if (term.stripStep == 0) return 0;
    const bool isKnown = term.stripStep && number && std::abs(*term.stripStep) <= kLargestFactor;
    return isKnown ? std::optional(*term.stripStep * *number) : std::nullopt;
  }

  /// `number` is the factor, if the code has it as a small one.
  static Term multiple(Term term, const Term& factor, std::optional<int64_t> number) {
    if (!factor.isUniform() || !factor.steps.isFixed) return kVarying;
    if (term.steps.scale == 0) return {.isNew = true, .stripStep = stepOfMultiple(term, number)};
    if (!number || *number > kLargestFactor / term.steps.scale) return kVarying;
    term.steps.scale *= *number;
    term.stripStep = stepOfMultiple(term, number);
    return term;
  }

  static Term product(const Instruction& instruction, const std::vector<Term>& sources) {
    if (sources[0].isUniform() && sources[1].isUniform()) return {};
    const size_t own = sources[0].isUniform() ? 1 : 0, other = 1 - own;
    const std::optional<int64_t> number = numberIn(instruction.operands[other + 1]);
    if (!instruction.has("wide")) return multiple(sources[own], sources[other], number);
    return number ? widened(sources[own], instruction.type().isSigned(), *number) : kVarying;
  }

  static Term widened(const Term& index, bool isSigned, int64_t scale) {
    return {.steps = {.model = index.steps.model, .scale = scale, .isSigned = isSigned},
            .isNew = index.isNew,
            .stripStep = stepOfMultiple(index, scale)};
  }

  static Term narrowed(const Term& term) {
    return term.steps.scale != 0 ? kVarying : Term{.isNew = true, .stripStep = term.stripStep};
  }

  /// Any function of fixed values is fixed. The set-up computes it for each lane.
  static Term otherResultOf(const Instruction& instruction, const std::vector<Term>& sources, const Term& linear) {
    Term result{.isNew = true, .isLinear = false, .stripStep = linear.stripStep};
    if (std::ranges::all_of(sources, [](const Term& term) { return term.stripStep == 0; })) result.stripStep = 0;
    if (!sources[0].countsLanes || sources.size() != 2 || !instruction.operands[2].is(Operand::Integer) ||
        instruction.type().bits() < 32)
      return result;

    // A block of one dimension is cut into tiles with `threadIdx.x / 32` and `threadIdx.x % 32`.
    const int64_t number = instruction.operands[2].value, inStrip = number & (kStripLanes - 1);
    const bool dropsPlace = instruction.opcode == Opcode::And
                                ? inStrip == 0
                                : instruction.opcode == Opcode::Shr && number >= std::countr_zero(kStripLanes);
    result.countsLanes = instruction.opcode == Opcode::And && inStrip == kStripLanes - 1;
    if (dropsPlace || result.countsLanes) result.stripStep = dropsPlace ? 0 : 1;
    return result;
  }

  void report(LaneStepFacts& facts) const {
    for (uint32_t index = 0; index < terms_.size(); ++index) {
      if (!terms_[index] || terms_[index]->varies) continue;
      facts.steps[index] = terms_[index]->steps;
      if (facts.steps[index].model == index) facts.stripSteps[index] = terms_[index]->stripStep;
    }
    std::set<uint32_t> models;
    const auto noteRead = [&](uint32_t index) { models.insert(facts.steps[index].model); };
    for (const Instruction& instruction : function_.body) {
      const bool isSkipped = instruction.hasDestination() && instruction.operands[0].is(Operand::Register) &&
                             facts.isFixedRow(instruction.operands[0].index);
      if (!isSkipped) instruction.forEachRead(noteRead);
    }
    for (const std::vector<uint32_t>& state : function_.loopState) std::ranges::for_each(state, noteRead);
    models.erase(kNone);
    facts.models.assign(models.begin(), models.end());
    facts.setUp = setUp_;
  }

  const ptx::KernelPlan& plan_;
  const ptx::FunctionPlan& function_;
  const std::vector<ptx::RegisterKind>& kinds_;
  bool stripsLieInRows_;
  // By register.
  std::vector<uint32_t> writes_;
  std::vector<bool> isRefuted_;
  std::vector<std::optional<Term>> terms_;

  std::vector<const Instruction*> setUp_;
  std::map<std::string, uint32_t> models_;  ///< By their recipes.
  bool isConsistent_ = true;
};

}  // namespace

LaneStepFacts::LaneStepFacts(const ptx::KernelPlan& plan, const ptx::FunctionPlan& function,
                             const ptx::Liveness& liveness, const std::vector<ptx::RegisterKind>& kinds,
                             bool stripsLieInRows)
    : steps(kinds.size()), stripSteps(kinds.size()) {
  // Lanes on any path may be anywhere in a device function, so they could share no scalar.
  if (function.source->isKernel) StepFinder(plan, function, liveness, kinds, stripsLieInRows).findInto(*this);
}

}  // namespace warpscope::jit
