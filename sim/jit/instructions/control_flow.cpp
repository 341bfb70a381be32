#include "sim/jit/function_compiler.hpp"
#include "sim/math/math_library.hpp"

namespace warpscope::jit {
namespace {

using ptx::Operand;
using Ending = ptx::Segment::Ending;

/// A call's results and then its arguments, each in memory.
class CallFrame {
 public:
  explicit CallFrame(Emitter& e) : e_(e) {
    for (const Operand& result : e.operand(0).parts) add(result, false);
    for (const Operand& argument : e.operand(2).parts) add(argument, true);
  }

  std::vector<Value> bytes;
  std::vector<size_t> sizes;

  size_t resultCount() const { return e_.operand(0).parts.size(); }

  /// Whether `callee` would stay within the frame.
  bool suits(const ptx::Function& callee) const {
    if (callee.results.size() != resultCount()) return false;
    size_t index = 0;
    for (const auto* list : {&callee.results, &callee.parameters}) {
      for (const Operand& formal : *list) {
        const size_t size = formal.is(Operand::Register) ? callee.registers[formal.index].bytes()
                                                         : e_.function().plan.program->variables[formal.index].size;
        if (size > sizes[index++]) return false;
      }
    }
    return true;
  }

  void collectResults() const {
    const Registers& registers = e_.function().registers();
    for (size_t i = 0; i < resultCount(); ++i) {
      const Operand& result = e_.operand(0).parts[i];
      if (result.is(Operand::Register))
        registers.set(result.index, e_.ir.load(registers.typeOf(result.index), bytes[i]));
    }
  }

 private:
  void add(const Operand& operand, bool isArgument) {
    if (operand.is(Operand::Variable)) {
      bytes.push_back(e_.function().bytesOfParameter(operand.index));
      sizes.push_back(e_.function().plan.program->variables[operand.index].size);
      return;
    }
    bytes.push_back(e_.ir.allocateBytes(kParameterPadding));
    sizes.push_back(sizeof(uint64_t));
    if (isArgument) e_.ir.store(e_.read(operand, ptx::kB64), bytes.back());
  }

  Emitter& e_;
};

void callMath(Emitter& e, const MathFunction& function, const CallFrame& frame) {
  if (frame.resultCount() != 1 || frame.bytes.size() != function.signature.size()) throw UnsupportedForm{};
  const auto typeOf = [&](size_t index) {
    const char letter = function.signature[index];
    return e.ir.typeOf(letter == 'f' ? ptx::kF32 : letter == 'd' ? ptx::kF64 : letter == 'i' ? ptx::kS32 : ptx::kS64);
  };
  std::vector<Value> arguments;
  for (size_t i = 1; i < frame.bytes.size(); ++i) arguments.push_back(e.ir.load(typeOf(i), frame.bytes[i]));
  e.ir.store(e.ir.callHost(std::string(function.name), reinterpret_cast<void*>(function.address), typeOf(0), arguments),
             frame.bytes[0]);
}

void callSystem(Emitter& e, const CallFrame& frame) {
  if (frame.resultCount() > 1) throw UnsupportedForm{};
  const size_t first = 1 - frame.resultCount();
  const Value arguments = e.ir.allocateBytes((first + frame.bytes.size()) * sizeof(Argument));
  for (size_t i = 0; i < first + frame.bytes.size(); ++i) {
    const Value argument = e.ir.offset(arguments, i * sizeof(Argument));
    e.ir.store(i < first ? arguments : frame.bytes[i - first], e.ir.offset(argument, offsetof(Argument, bytes)));
    e.ir.store(e.ir.i64(i < first ? 0 : frame.sizes[i - first]), e.ir.offset(argument, offsetof(Argument, size)));
  }
  e.ir.store(arguments, e.function().request(offsetof(Operands, bytes)));
  e.function().stop();
}

const ptx::FunctionPlan& calleeAt(FunctionCompiler& function, uint32_t segment) {
  return function.plan.functions[function.plan.segments[segment].function];
}

void callTarget(FunctionCompiler& function, uint32_t target, const CallFrame& frame) {
  if (!frame.suits(*calleeAt(function, target).source)) return function.fail(Failure::InvalidCall);
  function.call(function.plan.segments[target].function, frame.bytes);
}

/// Logs `choice`, an index into the segment's targets, and runs `take` for that target.
void chooseTarget(Emitter& e, Value choice, const std::function<void(uint32_t)>& take) {
  FunctionCompiler& function = e.function();
  const std::vector<uint32_t>& targets = function.segment().targets;
  e.ir.rarely(choice.compare(LLVMIntUGE, static_cast<int64_t>(targets.size())),
              [&] { function.fail(Failure::InvalidCall); });
  function.finishEntries(choice);

  LLVMBasicBlockRef after = e.ir.newBlock();
  LLVMValueRef table = LLVMBuildSwitch(e.ir.builder(), choice.get(), after, targets.size());
  for (uint32_t i = 0; i < targets.size(); ++i) {
    function.startUnreachable();
    LLVMAddCase(table, choice.constant(i).get(), e.ir.currentBlock());
    take(targets[i]);
    e.ir.jump(after);
  }
  e.ir.moveTo(after);
}

void callThroughPointer(Emitter& e, const CallFrame& frame) {
  FunctionCompiler& function = e.function();
  const Value pointer = e.read(1, ptx::kU64);
  Value choice = e.ir.i32(-1);
  for (uint32_t i = 0; const uint32_t target : function.segment().targets) {
    const auto address = static_cast<int64_t>(functionAddress(calleeAt(function, target).index));
    choice = e.ir.select(pointer.compare(LLVMIntEQ, address), e.ir.i32(i++), choice);
  }
  chooseTarget(e, choice, [&](uint32_t target) { callTarget(function, target, frame); });
}

void jumpTo(FunctionCompiler& function, uint32_t segment) {
  function.ir.jump(function.blockOf(segment));
  function.startUnreachable();
}

}  // namespace

void lowerBra(Emitter& e) {
  if (!e.instruction.guard) return;  // The segment goes on at the target.
  FunctionCompiler& function = e.function();
  const Value taken = e.read(*e.instruction.guard, ptx::kPred);
  function.finishEntries(taken.resized(64, true));
  e.ir.when(taken, [&] { jumpTo(function, function.segment().targets.front()); });
}

void lowerBrx(Emitter& e) {
  chooseTarget(e, e.read(0, ptx::kU32), [&](uint32_t target) { jumpTo(e.function(), target); });
}

void lowerCall(Emitter& e) {
  FunctionCompiler& function = e.function();
  const CallFrame frame(e);
  const Ending ending = &e.instruction == &function.segment().last() ? function.segment().ending : Ending::Continue;
  if (ending == Ending::IndirectCall) {
    callThroughPointer(e, frame);
  } else if (ending == Ending::Call) {
    function.finishEntries();
    callTarget(function, function.segment().targets.front(), frame);
  } else if (ending == Ending::SystemCall) {
    callSystem(e, frame);
  } else if (ending == Ending::Continue) {
    callMath(e, *findMathFunction(function.plan.program->functions[e.operand(1).index].symbol), frame);
  } else {
    throw UnsupportedForm{};
  }
  frame.collectResults();
}

void lowerRet(Emitter& e) { e.function().leave(); }

void lowerExit(Emitter& e) {
  FunctionCompiler& function = e.function();
  if (function.function.source->isKernel) return function.leave();
  function.finishEntries();
  function.fail(Failure::None);
}

void lowerTrap(Emitter& e) {
  e.function().finishEntries();
  e.function().fail(Failure::Trap);
}

void lowerBrkpt(Emitter& e) { lowerTrap(e); }

}  // namespace warpscope::jit
