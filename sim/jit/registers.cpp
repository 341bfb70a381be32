#include "sim/jit/registers.hpp"

#include <algorithm>

#include "sim/jit/lowering.hpp"

namespace warpscope::jit {
namespace {

using ptx::Opcode;

/// Whether the instruction's result is the same for every NaN that it may be given.
bool treatsNansAlike(const ptx::Instruction& instruction) {
  constexpr Opcode kArithmetic[] = {Opcode::Add, Opcode::Sub, Opcode::Mul,  Opcode::Mad,   Opcode::Fma,
                                    Opcode::Div, Opcode::Rcp, Opcode::Sqrt, Opcode::Rsqrt, Opcode::Setp};
  return instruction.type().isFloat() && std::ranges::count(kArithmetic, instruction.opcode) != 0;
}

/// Sets flags until `step`, which marks what follows from one instruction, finds no more.
template <typename Instructions, typename Step>
void spread(const Instructions& instructions, std::vector<bool>& flags, Step step) {
  for (std::vector<bool> before; before != flags || before.empty();) {
    before = flags;
    for (const ptx::Instruction& instruction : instructions) step(instruction);
    if (flags.empty()) return;
  }
}

std::vector<bool> findSeenBits(const ptx::FunctionPlan& function) {
  std::vector<bool> seen(function.source->registers.size());
  const auto mark = [&](uint32_t index) { seen[index] = true; };
  for (const ptx::Operand& result : function.source->results) result.forEachRegister(mark);
  spread(function.body, seen, [&](const ptx::Instruction& instruction) {
    const bool copies = instruction.opcode == Opcode::Mov || instruction.opcode == Opcode::Selp;
    const bool copiesUnseen = copies && instruction.type().isFloat() &&
                              instruction.operands[0].is(ptx::Operand::Register) &&
                              !seen[instruction.operands[0].index];
    if (!copiesUnseen && !treatsNansAlike(instruction)) instruction.forEachRead(mark);
  });
  return seen;
}

std::vector<bool> findShuffled(const ptx::FunctionPlan& function) {
  std::vector<bool> shuffled(function.source->registers.size());
  spread(function.body, shuffled, [&](const ptx::Instruction& instruction) {
    bool depends = instruction.opcode == Opcode::Shfl;
    if (instruction.role() == ptx::Role::Compute)
      instruction.forEachRead([&](uint32_t index) { depends |= shuffled[index]; });
    if (depends) instruction.forEachWritten([&](uint32_t index) { shuffled[index] = true; });
  });
  return shuffled;
}

}  // namespace

RegisterUses::RegisterUses(const ptx::FunctionPlan& function, bool tracksUndefined)
    : bitsAreSeen(findSeenBits(function)),
      mayBeUndefined(tracksUndefined ? findShuffled(function) : std::vector<bool>(bitsAreSeen.size())),
      areChecked(tracksUndefined) {}

LLVMTypeRef Registers::typeOf(uint32_t index) const {
  return function_.ir.typeOf(function_.function.source->registers[index]);
}

Value Registers::get(uint32_t index) const { return function_.cell(index, typeOf(index)); }

void Registers::set(uint32_t index, Value value) const { function_.setCell(index, value); }

Value Registers::carry() const { return function_.cell(carryCell(), function_.ir.integerType(1)); }

void Registers::setCarry(Value value) const { function_.setCell(carryCell(), value); }

Value Registers::undefinedIn(const ptx::Operand& operand) const {
  Value since;
  operand.forEachRegister([&](uint32_t index) {
    if (!uses_.mayBeUndefined[index]) return;
    const Value own = function_.cell(count() + index, function_.ir.integerType(32));
    since = since ? function_.ir.intrinsic("llvm.umax", {since, own}) : own;
  });
  return since;
}

Value Registers::undefinedInResultOf(Emitter& e) const {
  const ptx::Instruction& instruction = e.instruction;
  bool tracked = false;
  instruction.forEachWritten([&](uint32_t index) { tracked |= uses_.mayBeUndefined[index]; });
  if (!tracked || instruction.opcode == Opcode::Shfl) return {};

  const Value defined = e.ir.i32(0);
  if (instruction.role() != ptx::Role::Compute) return defined;
  const auto source = [&](size_t index) {
    const Value since = undefinedIn(e.operand(index));
    return since ? since : defined;
  };
  const auto either = [&](Value a, Value b) { return e.ir.intrinsic("llvm.umax", {a, b}); };
  if (instruction.opcode == Opcode::Selp) {
    return either(source(3), e.ir.select(e.read(3, ptx::kPred), source(1), source(2)));
  }
  Value since = defined;
  for (size_t i = 1; i < instruction.operands.size(); ++i) since = either(since, source(i));

  // One defined operand can settle the result: false for `and`, true for `or`, zero for a product.
  const bool isOr = instruction.opcode == Opcode::Or && e.type() == ptx::kPred;
  if (!isOr && instruction.opcode != Opcode::And && instruction.opcode != Opcode::Mul) return since;
  for (const size_t i : {1, 2}) {
    const Value settles = e.read(i).asInteger().compare(isOr ? LLVMIntNE : LLVMIntEQ, 0);
    since = e.ir.select(settles & source(i).compare(LLVMIntEQ, 0), defined, since);
  }
  return since;
}

void Registers::setUndefined(uint32_t index, Value since) const {
  if (uses_.mayBeUndefined[index]) function_.setCell(count() + index, since);
}

}  // namespace warpscope::jit
