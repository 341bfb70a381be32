// What a thread's code does only so that its values can be seen: by a debugger, or by a listener to its steps.

#include <algorithm>
#include <set>

#include "sim/jit/threads/function_compiler.hpp"
#include "sim/jit/threads/source_values.hpp"

namespace warpscope::jit {
namespace {

/// A debugger's copy of a variable is left out past this size.
constexpr uint64_t kLargestCopy = 4096;

void forEachPointerIn(const ptx::SourceType& type, uint64_t offset, const std::function<void(uint64_t)>& visit) {
  if (type.holdsAddress()) return visit(offset);
  for (const ptx::SourceType::Member& member : type.members)
    forEachPointerIn(*member.type, offset + member.offset, visit);
  if (type.kind != ptx::SourceType::Kind::Array || type.element->bytes == 0) return;
  for (uint64_t at = 0; at < std::min(type.bytes, kLargestCopy); at += type.element->bytes)
    forEachPointerIn(*type.element, offset + at, visit);
}

}  // namespace

void FunctionCompiler::describeToDebugger(DebugInfo& debugInfo) {
  const auto located = std::ranges::find_if(function.body, &ptx::Instruction::location);
  const SourceLocation& where = plan.program->locationOf(located == function.body.end() ? *instruction_ : *located);
  const std::string name = ptx::demangle(function.source->symbol);
  debugInfo.startFunction(native_, name.substr(0, name.find('(', 1)), where);

  debugInfo.showDim3("threadIdx", ir.offset(thread_, offsetof(ThreadState, tid)));
  debugInfo.showDim3("blockIdx", ir.offset(block(), offsetof(BlockContext, ctaid)));
  debugInfo.showDim3("blockDim", ir.offset(block(), offsetof(BlockContext, ntid)));
  debugInfo.showDim3("gridDim", ir.offset(block(), offsetof(BlockContext, nctaid)));
  showArrays(debugInfo);
  showVariables(debugInfo);
  debugInfo.moveTo(where);
}

Value FunctionCompiler::hostPointerTo(Value address) {
  return ir.callHost("reachAddress", compilation.services.reach, {thread_, address});
}

Value FunctionCompiler::inFrame(Value pointer) {
  const Value place = ir.allocate(ir.pointerType());
  ir.store(pointer, place);
  return place;
}

void FunctionCompiler::showArrays(DebugInfo& debugInfo) {
  std::set<uint32_t> used;
  for (const ptx::Instruction& instruction : function.body) {
    for (const ptx::Operand& operand : instruction.operands) {
      const ptx::Operand& named = operand.is(ptx::Operand::Address) ? operand.parts[0] : operand;
      if (named.is(ptx::Operand::Variable)) used.insert(named.index);
    }
  }
  for (const auto& [storage, type] : debugInfo.variables.typesOfStorage) {
    const ptx::Variable& variable = plan.program->variables[storage];
    const std::string name = ptx::sourceName(variable);
    if (!used.contains(storage) || name.empty() || name.starts_with("__") || name.starts_with("_$")) continue;
    const Value address = addressOf(storage) + static_cast<int64_t>(windowBaseOf(variable.space));
    debugInfo.showThroughout({name, type, inFrame(hostPointerTo(address)), true});
  }
}

void FunctionCompiler::showVariables(DebugInfo& debugInfo) {
  const auto show = [&](uint32_t index, Value place, bool isCopy) {
    const ptx::SourceVariable& variable = debugInfo.variables.variables[index];
    if (variable.firstLine != 0)
      return debugInfo.showInScope(index, {variable.name, variable.type, place, true, isCopy});
    debugInfo.showThroughout({variable.name, variable.type, place, true, isCopy, variable.argument});
  };
  const auto makeCopy = [&](uint32_t index) {
    const uint64_t size = debugInfo.variables.variables[index].type->bytes;
    if (size > kLargestCopy || copies_.contains(index)) return;
    const Value bytes = ir.allocateBytes(size + sizeof(uint64_t));
    LLVMBuildMemSet(ir.builder(), bytes.get(), ir.integer(8, 0).get(), ir.i64(static_cast<int64_t>(size)).get(), 1);
    show(index, copies_.emplace(index, VariableCopy{bytes, inFrame(bytes)}).first->second.pointer, true);
  };

  for (const ptx::Home& home : debugInfo.variables.homes) {
    if (&plan.functions[home.function] != &function) continue;
    if (!plan.parameterOffsets.contains(home.storage)) {
      show(home.variable, inFrame(ir.offset(bytesInFrame(home.storage), home.offset)), false);
      continue;
    }
    makeCopy(home.variable);
    if (!copies_.contains(home.variable)) continue;
    const uint64_t size = debugInfo.variables.variables[home.variable].type->bytes;
    ir.copy(copies_.at(home.variable).bytes, ir.offset(bytesOfParameter(home.storage), home.offset), size);
    translatePointers(home.variable, 0, size);
  }
  for (const ptx::Instruction& instruction : function.body) {
    for (const ptx::Assignment& assignment : debugInfo.variables.assignmentsAt(instruction))
      makeCopy(assignment.variable);
  }
}

void FunctionCompiler::translatePointers(uint32_t variable, uint64_t first, uint64_t end) {
  forEachPointerIn(*compilation.debugInfo->variables.variables[variable].type, 0, [&](uint64_t offset) {
    if (offset < first || offset + sizeof(DeviceAddress) > end) return;
    const Value place = ir.offset(copies_.at(variable).bytes, static_cast<int64_t>(offset));
    ir.store(hostPointerTo(ir.load(ir.integerType(64), place)), place);
  });
}

void FunctionCompiler::updateCopy(const ptx::Assignment& assignment) {
  const auto copy = copies_.find(assignment.variable);
  if (copy == copies_.end()) return;
  // The debugger must not show the value that it had before, so it is left with an address that it cannot read.
  ir.store(assignment.formula.empty() ? ir.wrap(LLVMConstNull(ir.pointerType())) : copy->second.bytes,
           copy->second.pointer);
  if (assignment.formula.empty()) return;
  const Value value = valueOf(*this, assignment, compilation.debugInfo->variables.variables[assignment.variable]);
  ir.store(value.resized(8 * assignment.bytes), ir.offset(copy->second.bytes, assignment.offset));
  translatePointers(assignment.variable, assignment.offset, assignment.offset + assignment.bytes);
}

void FunctionCompiler::keep(uint32_t slot, Value value) {
  ir.store(value.asInteger().resized(64),
           ir.offset(threadField<void*>(offsetof(ThreadState, slots)), slot * sizeof(uint64_t)));
}

void FunctionCompiler::keepOfAccess(uint32_t position, std::span<const Value> values) {
  const uint32_t first = compilation.slots->of(*segment_, *instruction_).access;
  if (first == ptx::kNone) return;
  for (const Value& value : values) {
    if (position <= ValueSlots::wordsOf(siteOf(*instruction_))) keep(first + position++, value);
  }
}

void FunctionCompiler::keepPlace() {
  keep(ValueSlots::kFault, ir.i32(instruction_ - segment_->instructions.data() + 1));
}

void FunctionCompiler::showValues(bool isBefore) {
  if (compilation.debugInfo) {
    for (const ptx::Assignment& assignment : compilation.debugInfo->variables.assignmentsAt(*instruction_)) {
      if (assignment.isBefore == isBefore) updateCopy(assignment);
    }
  }
  if (compilation.slots == nullptr) return;
  const ValueSlots::Of& slots = compilation.slots->of(*segment_, *instruction_);
  for (uint32_t slot = slots.values; const ptx::Assignment& assignment : slots.assignments) {
    if (assignment.isBefore == isBefore && !assignment.formula.empty())
      keep(slot, valueOf(*this, assignment, compilation.variables->variables[assignment.variable]));
    ++slot;
  }
  if (uint32_t slot = slots.results; !isBefore && slot != ptx::kNone)
    instruction_->forEachWritten([&](uint32_t index) { keep(slot++, registers.get(index)); });
}

}  // namespace warpscope::jit
