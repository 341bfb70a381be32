// How one thread branches, calls and returns.

#include "sim/jit/instructions/calls.hpp"
#include "sim/jit/threads/function_compiler.hpp"

namespace warpscope::jit {

void FunctionCompiler::transferControl(Emitter& e) {
  switch (e.instruction.opcode) {
    case ptx::Opcode::Bra: {
      if (!e.instruction.guard) return;  // The segment goes on at the target.
      const Value taken = e.read(*e.instruction.guard, ptx::kPred);
      finishEntries(taken);
      return ir.when(taken, [&] { jumpTo(segment_->targets.front()); });
    }
    case ptx::Opcode::Brx: return chooseTarget(e.read(0, ptx::kU32), [&](uint32_t target) { jumpTo(target); });
    case ptx::Opcode::Call: return makeCall(e);
    case ptx::Opcode::Ret: return leave();
    default: finishEntries(); fail(e.instruction.opcode == ptx::Opcode::Exit ? Failure::None : Failure::Trap);
  }
}

void FunctionCompiler::jumpTo(uint32_t segment) const {
  ir.jump(blockOf(segment));
  startUnreachable();
}

void FunctionCompiler::chooseTarget(Value choice, const std::function<void(uint32_t)>& take) {
  const std::vector<uint32_t>& targets = segment_->targets;
  finishEntries(choice);
  // The warp model reports a choice that is no target.
  ir.rarely(choice.compare(LLVMIntUGE, static_cast<int64_t>(targets.size())), [&] { fail(Failure::None); });

  LLVMBasicBlockRef after = ir.newBlock();
  LLVMValueRef table = LLVMBuildSwitch(ir.builder(), choice.get(), after, targets.size());
  for (uint32_t i = 0; i < targets.size(); ++i) {
    startUnreachable();
    LLVMAddCase(table, choice.constant(i).get(), ir.currentBlock());
    take(targets[i]);
    ir.jump(after);
  }
  ir.moveTo(after);
}

// The callee gets a pointer to each result and each argument.
void FunctionCompiler::makeCall(Emitter& e) {
  const std::vector<ptx::Operand>& results = e.operand(0).parts;
  std::vector<Value> places;
  for (const auto* list : {&results, &e.operand(2).parts}) {
    for (const ptx::Operand& operand : *list) {
      const bool isVariable = operand.is(ptx::Operand::Variable);
      places.push_back(isVariable ? bytesOfParameter(operand.index) : ir.allocateBytes(kParameterPadding));
      if (!isVariable && list != &results) ir.store(e.read(operand, ptx::kB64), places.back());
    }
  }

  const auto callTarget = [&](uint32_t target) {
    const uint32_t callee = plan.segments[target].function;
    suitsCall(e, *plan.functions[callee].source) ? call(callee, places) : fail(Failure::InvalidCall);
  };
  if (segment_->ending == ptx::Segment::Ending::IndirectCall) {
    chooseTarget(chosenCallee(e), callTarget);
  } else {
    finishEntries();
    callTarget(segment_->targets.front());
  }
  for (size_t i = 0; i < results.size(); ++i) {
    if (!results[i].is(ptx::Operand::Register)) continue;
    registers.set(results[i].index, ir.load(registers.typeOf(results[i].index), places[i]));
  }
}

}  // namespace warpscope::jit
