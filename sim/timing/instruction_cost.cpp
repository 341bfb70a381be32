#include "sim/timing/instruction_cost.hpp"

#include <algorithm>

#include "sim/device/access_cost.hpp"
#include "sim/math/math_library.hpp"
#include "sim/ptx/matrix_layout.hpp"
#include "sim/ptx/passes/list_probes.hpp"

namespace warpscope::timing {
namespace {

using ptx::Instruction;
using ptx::Opcode;
using ptx::Operand;
using ptx::Role;
using ptx::Space;

/// Machine instructions, and how many plain ones in a row would take as long to give the result.
struct Code {
  Mix mix;
  double depth = 0;
  bool branches = false;
};

constexpr Code kFolded{};
constexpr Code integers(double count) { return {{.issued = count, .integer = count}, count}; }
/// The compiler sends an addition to whichever of two pipes has less to do, and a multiplication to the FP32 pipe.
constexpr Code kIntegerAdd{{.issued = 1, .fp32 = 0.5, .integer = 0.5}, 1},
    kIntegerMultiply{{.issued = 1, .fp32 = 2}, 1};
constexpr Code kFp32{{.issued = 1, .fp32 = 1}, 1};
/// It holds its scheduler for two cycles.
constexpr Code kFp64{{.issued = 2, .fp64 = 1}, 2};
constexpr Code kSpecial{{.issued = 1, .special = 1}, 4.5};
/// The unit cannot take subnormal numbers, so without `.ftz` the operand and the result are scaled.
constexpr Code kScaledSpecial{{.issued = 4, .fp32 = 2, .integer = 1, .special = 1}, 9.5};
// Subroutines that refine a first guess from the special function unit.
constexpr Code kFp32Quotient{{.issued = 13, .fp32 = 5, .special = 1}, 14, true};
constexpr Code kFp64Quotient{{.issued = 27, .fp64 = 8, .special = 1}, 28, true};
constexpr Code kFp64InverseRoot{{.issued = 17, .fp64 = 5, .special = 1}, 20, true};
constexpr Code kIntegerQuotient{{.issued = 15, .fp32 = 8, .integer = 8}, 14};
constexpr Code kIntegerReciprocal{{.issued = 12, .fp32 = 6, .integer = 6, .special = 3}, 20};
constexpr Code kLongQuotient{{.issued = 30, .fp32 = 16, .integer = 14, .special = 3}, 40, true};

bool isDouble(ptx::Type type) { return type.isFloat() && type.elementBits == 64; }

Code floatCode(const Instruction& instruction) {
  const bool wide = isDouble(instruction.type());
  const Code& approximate = instruction.has("ftz") || instruction.type() != ptx::kF32 ? kSpecial : kScaledSpecial;
  switch (instruction.opcode) {
    case Opcode::Abs:
    case Opcode::Neg: return kFolded;
    case Opcode::Add:
    case Opcode::Sub:
    case Opcode::Mul:
    case Opcode::Mad:
    case Opcode::Fma: return wide ? kFp64 : kFp32;
    case Opcode::Rsqrt: return wide ? kFp64InverseRoot : approximate;
    case Opcode::Div:
    case Opcode::Rcp:
    case Opcode::Sqrt:
      return wide ? kFp64Quotient : instruction.has("approx") || instruction.has("full") ? approximate : kFp32Quotient;
    case Opcode::Lg2:
    case Opcode::Ex2: return approximate;
    case Opcode::Sin:
    case Opcode::Cos:
    case Opcode::Tanh: return kSpecial;
    case Opcode::Selp: return integers(wide ? 2 : 1);
    default: return wide ? kFp64 : integers(1);
  }
}

Code integerCode(const Instruction& instruction) {
  const bool wide = instruction.type().bits() == 64, byConstant = instruction.operands.back().is(Operand::Integer);
  if (instruction.type().kind == ptx::Type::Predicate) return kFolded;
  switch (instruction.opcode) {
    case Opcode::Not:
    case Opcode::Neg: return kFolded;
    case Opcode::Add:
    case Opcode::Sub: return kIntegerAdd;
    // Scaling an index is part of the addition that makes the address.
    case Opcode::Shl: return wide && byConstant ? kFolded : kIntegerAdd;
    case Opcode::Mul:
      if (instruction.has("wide") && byConstant) return kFolded;
      [[fallthrough]];
    case Opcode::Mad: return wide ? Code{{.issued = 4, .fp32 = 8}, 3} : kIntegerMultiply;
    case Opcode::Div:
    case Opcode::Rem: return byConstant ? integers(wide ? 10 : 4) : wide ? kLongQuotient : kIntegerQuotient;
    case Opcode::Popc:
    case Opcode::Clz:
    case Opcode::Bfind:
    case Opcode::Brev: return kSpecial;
    default: return integers(wide ? 2 : 1);
  }
}

Code computeCode(const Instruction& instruction) {
  if (instruction.opcode == Opcode::Cvta) return kFolded;
  if (instruction.opcode == Opcode::Mov) {
    return instruction.operands[1].is(Operand::Special) ? Code{{.issued = 1}, 4} : kFolded;
  }
  if (instruction.opcode == Opcode::Cvt) {
    if (std::ranges::none_of(instruction.types, &ptx::Type::isFloat)) return kFolded;
    const bool halves = std::ranges::any_of(instruction.types, [](ptx::Type type) { return type.elementBits == 16; });
    const bool wordToSingle =
        instruction.type() == ptx::kF32 && !instruction.types.back().isFloat() && instruction.types.back().bits() <= 32;
    return halves || wordToSingle ? integers(1) : kSpecial;
  }
  return instruction.type().isFloat() ? floatCode(instruction) : integerCode(instruction);
}

constexpr Code kSingleSine{{.issued = 31, .fp32 = 14, .integer = 10, .special = 1}, 27, true};
constexpr Code kDoubleSine{{.issued = 62, .fp64 = 15, .integer = 16, .special = 2}, 57, true};
/// The functions that benchmarks/time_model/constants.cu times, and their twins.
constexpr std::pair<std::string_view, Code> kTimedFunctions[] = {
    {"sinf", kSingleSine},
    {"cosf", kSingleSine},
    {"sin", kDoubleSine},
    {"cos", kDoubleSine},
    {"expf", {{.issued = 9.5, .fp32 = 7, .integer = 1, .special = 1}, 11}},
    {"exp", {{.issued = 39, .fp64 = 15, .integer = 6}, 37, true}},
    {"logf", {{.issued = 28, .fp32 = 16, .integer = 8}, 22}}};

/// For any other, the library counts all its instructions, also those for rare arguments.
Code libraryCode(const MathFunction& function) {
  for (const auto& [name, code] : kTimedFunctions) {
    if (function.name.substr(function.name.rfind('_') + 1) == name) return code;
  }
  const double arithmetic = 0.6 * function.flops, instructions = function.instructions;
  if (function.signature.find('d') != std::string_view::npos) {
    // Each of a polynomial's coefficients takes instructions of its own.
    const double issued = instructions + 1.5 * arithmetic;
    return {{.issued = issued, .fp64 = arithmetic, .integer = instructions / 4, .special = 1}, 0.7 * issued, true};
  }
  const double issued = std::min(instructions, 2 * arithmetic + 2);
  return {{.issued = issued, .fp32 = arithmetic, .integer = issued / 3, .special = 1}, 0.8 * issued};
}

Code controlCode(const Instruction& instruction, const ptx::Program& program) {
  if (instruction.opcode == Opcode::Bra && !instruction.guard) return kFolded;
  if (instruction.opcode == Opcode::Call && instruction.operands[1].is(Operand::Function)) {
    const ptx::Function& callee = program.functions[instruction.operands[1].index];
    if (const MathFunction* math = callee.defined ? nullptr : findMathFunction(callee.symbol))
      return libraryCode(*math);
  }
  return {{.issued = 1}, 3};
}

/// A tensor core is half as fast on elements that are twice as wide.
double halfFmasOf(ptx::TensorWork work) { return work.fmas * (work.bits / 16.0); }

/// A warp does not wait for its result. Shared memory gives each warp its own rows of A, and all four the same B.
InstructionCost warpgroupCost(const Instruction& instruction) {
  using Product = ptx::WarpgroupProduct;
  const Product product = ptx::warpgroupProductOf(instruction).value_or(Product{});
  const double lines = product.n / double{Product::kWarps} + (product.hasAInRegisters ? 0 : Product::kRowsOfWarp);
  return {{.issued = 1,
           .warpgroupFmas = halfFmasOf(ptx::tensorWorkOf(instruction)),
           .wavefronts = lines * Product::kDepthBytes / kWavefrontBytes}};
}

InstructionCost accessCost(const Instruction& instruction, const TimingConstants& card) {
  const Mix one{.issued = 1};
  if (instruction.space == Space::Parameter) return {};
  if (instruction.role() == Role::Store) return {one};
  if (instruction.space == Space::Constant) return {one, {card.arithmeticLatency}};
  if (instruction.space == Space::Shared) return {one, {card.sharedLatency}};
  if (instruction.space == Space::Local) return {one, {card.l1Latency}};
  if (instruction.role() == Role::Atomic || instruction.has("volatile")) return {one, {card.l2Latency}};
  return {one, {.loads = 1}};
}

InstructionCost collectiveCost(const Instruction& instruction, const TimingConstants& card) {
  if (instruction.opcode == Opcode::WarpgroupMma) return warpgroupCost(instruction);
  if (const ptx::TensorWork work = ptx::tensorWorkOf(instruction); work.fmas != 0) {
    // An H100 makes halves of 8-bit floats for `mma`.
    const bool isWidened = work.bits == 8 && instruction.type().isFloat();
    return {{.issued = 1, .tensorFmas = halfFmasOf(work) * (isWidened ? 2 : 1)}, {card.sharedLatency}};
  }
  if (instruction.opcode == Opcode::WarpSync || instruction.opcode == Opcode::Activemask) return {{.issued = 1}};
  return {{.issued = 1, .wavefronts = instruction.opcode == Opcode::Vote ? 0.0 : 1.0}, {card.sharedLatency}};
}

}  // namespace

void Mix::add(const Mix& other, double times) {
  for (const auto pipe : {&Mix::issued, &Mix::fp32, &Mix::fp64, &Mix::integer, &Mix::special, &Mix::tensorFmas,
                          &Mix::warpgroupFmas, &Mix::wavefronts}) {
    this->*pipe += other.*pipe * times;
  }
}

InstructionCost reciprocalCostOf(const Instruction& instruction, const TimingConstants& card) {
  const bool divides = instruction.opcode == Opcode::Div || instruction.opcode == Opcode::Rem;
  if (!divides || instruction.type().isFloat() || instruction.operands.back().is(Operand::Integer)) return {};
  return {kIntegerReciprocal.mix, {kIntegerReciprocal.depth * card.arithmeticLatency}};
}

InstructionCost costOf(const Instruction& instruction, const ptx::Program& program, const TimingConstants& card) {
  // An SM filters four texels in a cycle.
  if (ptx::readsTexels(instruction)) return {{.issued = 1, .wavefronts = 8}, {card.l2Latency}};
  const auto timed = [&](Code code) {
    return InstructionCost{code.mix, {code.depth * card.arithmeticLatency}, code.branches};
  };
  switch (instruction.role()) {
    case Role::Compute: return timed(instruction.operands.size() < 2 ? integers(1) : computeCode(instruction));
    case Role::Control: return timed(controlCode(instruction, program));
    case Role::Load:
    case Role::Store:
    case Role::Atomic: return accessCost(instruction, card);
    case Role::Collective: return collectiveCost(instruction, card);
    case Role::Barrier: return {{.issued = 1, .wavefronts = 1}, {card.barrierLatency}};
    case Role::Fence: return {{.issued = 1}, {instruction.has("cta") ? card.sharedLatency : 2 * card.l2Latency}};
    default: return {{.issued = 1}};
  }
}

}  // namespace warpscope::timing
