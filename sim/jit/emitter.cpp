#include "sim/jit/emitter.hpp"

#include "sim/jit/lowering.hpp"
#include "sim/ptx/parser/constants.hpp"

namespace warpscope::jit {
namespace {

using ptx::Operand;

Value reinterpret(Ir& ir, Value value, LLVMTypeRef to, bool isSigned) {
  if (value.type() == to) return value;
  const unsigned bits = ir.wrap(LLVMGetUndef(to)).bits();
  return value.asInteger().resized(bits, isSigned).convert(LLVMBitCast, to);
}

Value rawValueOf(Lowering& function, const Operand& source, ptx::Type type) {
  Ir& ir = function.ir;
  switch (source.kind) {
    case Operand::Register: {
      const Value value = function.registers.get(source.index);
      if (source.value != 0 || (source.negated && value.bits() != 1)) throw UnsupportedForm{};
      return source.negated ? ~value : value;
    }
    case Operand::Integer:
      if (type == ptx::kPred) return ir.integer(1, (source.value != 0) != source.negated ? 1 : 0);
      [[fallthrough]];
    case Operand::Single:
    case Operand::Double: return ir.i64(static_cast<int64_t>(ptx::constantBits(source, type)));
    case Operand::Special: return readSpecialRegister(function, source.name);
    case Operand::Variable: return function.addressOf(source.index) + source.value;
    case Operand::Function: return ir.i64(static_cast<int64_t>(functionAddress(source.index)));
    default: throw UnsupportedForm{};
  }
}

}  // namespace

ptx::Type Emitter::type(size_t index) const {
  if (index >= instruction.types.size()) throw UnsupportedForm{};
  return instruction.types[index];
}

const Operand& Emitter::operand(size_t index) const {
  if (index >= instruction.operands.size()) throw UnsupportedForm{};
  return instruction.operands[index];
}

Value Emitter::read(const Operand& source, ptx::Type type) {
  return reinterpret(ir, rawValueOf(function_, source, type), ir.typeOf(type), false);
}

void Emitter::write(const Operand& destination, Value value, ptx::Type type) {
  if (destination.is(Operand::Sink)) return;
  if (!destination.is(Operand::Register)) throw UnsupportedForm{};
  const Registers& registers = function_.registers;
  registers.set(destination.index, reinterpret(ir, value, registers.typeOf(destination.index), type.isSigned()));
}

Value Emitter::carry() { return function_.registers.carry(); }

void Emitter::setCarry(Value value) { function_.registers.setCarry(value); }

bool Emitter::resultBitsAreSeen() const {
  return !operand(0).is(Operand::Register) || function_.registers.bitsAreSeen(operand(0).index);
}

}  // namespace warpscope::jit
