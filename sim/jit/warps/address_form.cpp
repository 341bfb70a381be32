#include "sim/jit/warps/address_form.hpp"

#include <optional>

namespace warpscope::jit {
namespace {

/// An operation on a vector and on a scalar that stands for all lanes.
struct Mixed {
  LLVMOpcode opcode;
  Value varying, uniform;
};

std::optional<Mixed> asMixed(const Ir& ir, Value value) {
  if (LLVMIsABinaryOperator(value.get()) == nullptr) return std::nullopt;
  const LLVMOpcode opcode = LLVMGetInstructionOpcode(value.get());
  const Value left = ir.wrap(LLVMGetOperand(value.get(), 0)), right = ir.wrap(LLVMGetOperand(value.get(), 1));
  if (const Value uniform = right.inAllLanes()) return Mixed{opcode, left, uniform};
  const Value uniform = opcode == LLVMAdd || opcode == LLVMMul ? left.inAllLanes() : Value();
  return uniform ? std::optional(Mixed{opcode, right, uniform}) : std::nullopt;
}

/// Moves a term that is added to `value` into `sum`, where it counts `scale` times. False if there is none.
bool takeTerm(const Ir& ir, Value& value, Value& sum, int64_t scale) {
  const std::optional<Mixed> mixed = asMixed(ir, value);
  if (!mixed || (mixed->opcode != LLVMAdd && mixed->opcode != LLVMSub)) return false;
  sum = sum.apply(mixed->opcode, mixed->uniform * scale);
  value = mixed->varying;
  return true;
}

bool takeFactor(const Ir& ir, Value& value, int64_t& scale) {
  constexpr int64_t kLargestScale = 1 << 20;
  const std::optional<Mixed> mixed = asMixed(ir, value);
  if (!mixed || LLVMIsAConstantInt(mixed->uniform.get()) == nullptr) return false;
  const int64_t number = LLVMConstIntGetSExtValue(mixed->uniform.get());
  const int64_t factor = mixed->opcode == LLVMMul                  ? number
                         : mixed->opcode == LLVMShl && number < 32 ? int64_t{1} << number
                                                                   : 0;
  if (factor <= 0 || factor > kLargestScale / scale) return false;
  scale *= factor;
  value = mixed->varying;
  return true;
}

}  // namespace

AddressForm formOfAddress(const Ir& ir, const Piece& piece, Value base, bool wraps) {
  using Index = AccessGroup::Index;
  if (!base.isVector()) return {base, ir.i32(0), ir.i32(0), Index::Signed32};

  AddressForm form{ir.i64(0), ir.i32(0), base};
  while (takeTerm(ir, form.indices, form.origin, form.scale) || takeFactor(ir, form.indices, form.scale)) {
  }
  LLVMValueRef rest = form.indices.get();
  const bool isSigned = LLVMIsASExtInst(rest) != nullptr;
  if (isSigned || LLVMIsAZExtInst(rest) != nullptr) {
    form.indices = ir.wrap(LLVMGetOperand(rest, 0)).resized(32, isSigned);
    form.index = isSigned ? Index::Signed32 : Index::Unsigned32;
    while (takeTerm(ir, form.indices, form.bias, 1)) {
    }
  } else if (wraps && !piece.isRow(form.indices)) {
    form.indices = form.indices.resized(32);
    form.index = Index::Signed32;
  }
  return form;
}

}  // namespace warpscope::jit
