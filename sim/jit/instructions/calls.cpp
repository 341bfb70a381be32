// Calls and the other transfers of control. How lanes get from one place to another is up to each executor.

#include "sim/jit/instructions/calls.hpp"

#include "sim/jit/lowering.hpp"
#include "sim/math/math_library.hpp"

namespace warpscope::jit {
namespace {

using ptx::Operand;

size_t wordsOfCallOperand(Emitter& e, const Operand& operand) {
  return (bytesOfCallOperand(*e.function().plan.program, operand) + sizeof(uint32_t) - 1) / sizeof(uint32_t);
}

Value readCallOperand(Emitter& e, const Operand& operand, uint32_t offset, unsigned bits) {
  if (operand.is(Operand::Variable)) return e.function().readParameter(operand.index, offset, bits);
  return (e.read(operand, ptx::kB64) >> int64_t{8} * offset).resized(bits);
}

void callMath(Emitter& e, const MathFunction& function) {
  const std::vector<Operand>&results = e.operand(0).parts, &sources = e.operand(2).parts;
  if (results.size() != 1 || 1 + sources.size() != function.signature.size()) throw UnsupportedForm{};
  const auto typeAt = [&](size_t index) {
    const char letter = function.signature[index];
    return letter == 'f' ? ptx::kF32 : letter == 'd' ? ptx::kF64 : letter == 'i' ? ptx::kS32 : ptx::kS64;
  };
  std::vector<Value> arguments;
  for (size_t i = 1; const Operand& source : sources) {
    const ptx::Type type = typeAt(i++);
    arguments.push_back(e.ir.bitcast(readCallOperand(e, source, 0, type.bits()), type));
  }
  const Value result = e.function().callMath(function, e.ir.typeOf(typeAt(0)), arguments);
  if (results[0].is(Operand::Variable)) return e.function().writeParameter(results[0].index, 0, result.asInteger());
  e.write(results[0], result, typeAt(0));
}

void callSystem(Emitter& e) {
  const std::vector<Operand>& results = e.operand(0).parts;
  if (results.size() > 1) throw UnsupportedForm{};
  const size_t stride = callStrideOf(e.function().plan);
  for (size_t position = results.size(); const Operand& argument : e.operand(2).parts) {
    handInCallOperand(e, argument, stride * position++);
  }
  e.function().stop();
  if (!results.empty()) takeCallOperand(e, results.front(), 0);
}

}  // namespace

void handInCallOperand(Emitter& e, const Operand& operand, size_t first) {
  for (size_t i = 0; i < wordsOfCallOperand(e, operand); ++i) {
    e.function().handIn(Operands::offsetOfWord(first + i), readCallOperand(e, operand, i * sizeof(uint32_t), 32));
  }
}

void takeCallOperand(Emitter& e, const Operand& operand, size_t first) {
  Lowering& function = e.function();
  if (!operand.is(Operand::Variable)) {
    return e.write(operand, function.handedBackWords(first * sizeof(uint32_t), 64), ptx::kB64);
  }
  for (size_t i = 0; i < wordsOfCallOperand(e, operand); ++i) {
    function.writeParameter(operand.index, i * sizeof(uint32_t),
                            function.handedBack(Operands::offsetOfWord(first + i), 32));
  }
}

bool suitsCall(Emitter& e, const ptx::Function& callee) {
  const ptx::Program& program = *e.function().plan.program;
  const auto fit = [&](const std::vector<Operand>& formals, const std::vector<Operand>& actuals) {
    return std::ranges::equal(formals, actuals, [&](const Operand& formal, const Operand& actual) {
      const size_t bytes =
          formal.is(Operand::Register) ? callee.registers[formal.index].bytes() : program.variables[formal.index].size;
      return bytes <= bytesOfCallOperand(program, actual);
    });
  };
  return fit(callee.results, e.operand(0).parts) && fit(callee.parameters, e.operand(2).parts);
}

Value chosenCallee(Emitter& e) {
  const ptx::KernelPlan& plan = e.function().plan;
  const Value pointer = e.read(1, ptx::kU64);
  Value choice = e.ir.i32(-1);
  for (uint32_t i = 0; const uint32_t target : e.function().segment().targets) {
    const ptx::FunctionPlan& callee = plan.functions[plan.segments[target].function];
    const Value matches = pointer.compare(LLVMIntEQ, static_cast<int64_t>(functionAddress(callee.index)));
    if (suitsCall(e, *callee.source)) choice = e.ir.select(matches, e.ir.i32(i), choice);
    ++i;
  }
  return choice;
}

void lowerCall(Emitter& e) {
  using Ending = ptx::Segment::Ending;
  Lowering& function = e.function();
  switch (&e.instruction == &function.segment().last() ? function.segment().ending : Ending::Continue) {
    case Ending::Call:
    case Ending::IndirectCall: return function.transferControl(e);
    case Ending::SystemCall: return callSystem(e);
    case Ending::Continue:
      return callMath(e, *findMathFunction(function.plan.program->functions[e.operand(1).index].symbol));
    default: throw UnsupportedForm{};
  }
}

void lowerBra(Emitter& e) { e.function().transferControl(e); }
void lowerBrx(Emitter& e) { e.function().transferControl(e); }
void lowerRet(Emitter& e) { e.function().transferControl(e); }
void lowerExit(Emitter& e) { e.function().transferControl(e); }
void lowerTrap(Emitter& e) { e.function().transferControl(e); }
void lowerBrkpt(Emitter& e) { e.function().transferControl(e); }

}  // namespace warpscope::jit
