#include "sim/jit/lowering.hpp"

#include "sim/jit/probes.hpp"
#include "sim/math/math_library.hpp"
#include "sim/ptx/passes/list_probes.hpp"

namespace warpscope::jit {
namespace {

/// A hint needs no handler, and a composite instruction never gets here.
constexpr bool hasHandler(ptx::Role role) { return role != ptx::Role::Hint && role != ptx::Role::Composite; }

constexpr void (*kHandlers[])(Emitter&) = {
#define INSTRUCTION(name, mnemonic, role, ...)                 \
  []([[maybe_unused]] Emitter& e) {                            \
    if constexpr (hasHandler(ptx::Role::role)) lower##name(e); \
  },
#include "sim/ptx/instructions.inc"
#undef INSTRUCTION
};

}  // namespace

void Lowering::lower(Emitter& e) {
  if (e.instruction.opcode == ptx::Opcode::Unsupported) throw UnsupportedForm{};
  const Value undefined = registers.undefinedInResultOf(e);
  runHandler(e);
  if (undefined) e.instruction.forEachWritten([&](uint32_t index) { registers.setUndefined(index, undefined); });
}

void Lowering::runHandler(Emitter& e) { kHandlers[static_cast<size_t>(e.instruction.opcode)](e); }

void Lowering::leaveProbes(const ptx::Instruction& instruction) {
  for (const ptx::Probe& probe : plan.probesOf(*segment_)) {
    if (probe.instruction != &instruction || probe.operand == ptx::kProbeOfTexels || !registers.areChecked()) continue;
    const Value value = registers.get(operandOf(probe).index).asInteger();
    leaveProbe(instruction, probe.operand, (value.bits() > 32 ? value | value >> 32 : value).resized(32));
  }
}

void Lowering::leaveProbe(const ptx::Instruction& instruction, uint32_t operand, Value value) {
  for (uint32_t number = 0; const ptx::Probe& probe : plan.probesOf(*segment_)) {
    if (probe.instruction == &instruction && probe.operand == operand && registers.areChecked())
      keepProbe(number, value);
    ++number;
  }
}

void Lowering::keepProbe(uint32_t number, Value word) {
  handIn(Operands::offsetOfWord(firstProbeWordOf(plan) + number), word);
}

Value Lowering::addressOf(uint32_t variable) {
  if (const auto array = plan.sharedArrayOf.find(variable); array != plan.sharedArrayOf.end()) {
    return ir.i64(sharedAddress(array->second, plan.sharedArrays[array->second].offset));
  }
  if (const auto offset = function.frameOffsets.find(variable); offset != function.frameOffsets.end()) {
    return frame().resized(64) + (kFirstAddress + offset->second);
  }
  if (const auto offset = plan.parameterOffsets.find(variable); offset != plan.parameterOffsets.end()) {
    return ir.i64(kFirstAddress + offset->second);
  }
  const ptx::Variable& declared = plan.program->variables[variable];
  if (!declared.defined || (declared.space != ptx::Space::Global && declared.space != ptx::Space::Constant)) {
    throw UnsupportedForm{};
  }
  const Value table = blockField<void*>(offsetof(BlockContext, variables));
  return ir.loadInvariant(ir.integerType(64), ir.offset(table, variable * sizeof(DeviceAddress)));
}

Value Lowering::callMath(const MathFunction& callee, LLVMTypeRef result, const std::vector<Value>& arguments) {
  return ir.callHost(std::string(callee.name), reinterpret_cast<void*>(callee.address), result, arguments);
}

void Lowering::handInWords(size_t first, std::span<const Value> values) {
  for (const Value& word : wordsOf(values)) handIn(Operands::offsetOfWord(first++), word);
}

Value Lowering::handedBackWords(size_t offset, unsigned bits) {
  return bitsInWords(offset, bits, [&](size_t index) { return handedBack(Operands::offsetOfWord(index), 32); });
}

Value Lowering::loopState() {
  constexpr int64_t kHashFactor = 0x2545F4914F6CDD1D;
  Value hash = function.source->isKernel ? ir.i64(0) : loopStateOfCallers();
  if (!plan.mayWait || segment_->loop == ptx::kNone) return hash;
  for (const uint32_t index : function.loopState[segment_->loop]) {
    hash = (hash ^ (hash >> 32) ^ registers.get(index).asInteger().resized(64)) * kHashFactor;
  }
  return hash;
}

std::vector<Value> wordsOf(std::span<const Value> values) {
  std::vector<Value> words;
  unsigned position = 0;
  for (const Value& value : values) {
    for (unsigned done = 0; done < value.bits(); done += 32) {
      const Value part = (value.asInteger() >> done).resized(32) << position % 32;
      if (position % 32 == 0) {
        words.push_back(part);
      } else {
        words.back() = words.back() | part;
      }
      position += std::min(value.bits(), 32U);
    }
  }
  return words;
}

Value bitsInWords(size_t offset, unsigned bits, const std::function<Value(size_t)>& word) {
  const size_t first = offset / sizeof(uint32_t);
  const unsigned skipped = offset % sizeof(uint32_t) * 8;
  Value value = (word(first) >> skipped).resized(bits);
  for (unsigned done = 32 - skipped, i = 1; done < bits; done += 32, ++i) {
    value = value | word(first + i).resized(bits) << done;
  }
  return value;
}

}  // namespace warpscope::jit
