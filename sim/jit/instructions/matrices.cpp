// Each thread hands in its fragments. The warp multiplies the whole matrices, in sim/exec/matrices.cpp.

#include "sim/jit/lowering.hpp"
#include "sim/ptx/matrix_layout.hpp"

namespace warpscope::jit {

using ptx::Fragment;

void lowerMma(Emitter& e) {
  const std::optional<ptx::MatrixProduct> product = ptx::productOf(e.instruction);
  if (!product || product->a.type == ptx::kF32 || (product->a.type.isFloat() && product->a.shape.k > 16))
    throw UnsupportedForm{};
  Lowering& function = e.function();
  const Fragment fragments[] = {product->d, product->a, product->b, product->c};
  const ptx::Type type = product->d.registerBits() == 64 ? ptx::kB64 : ptx::kB32;
  for (size_t operand = 1; operand < std::size(fragments); ++operand) {
    std::vector<Value> values(fragments[operand].registers());
    for (size_t i = 0; i < values.size(); ++i) values[i] = e.read(e.operand(operand).parts[i], type);
    function.handInWords(operand * Operands::kFragmentWords, values);
  }
  function.handIn(offsetof(Operands, members), e.ir.i32(-1));
  function.stop();
  for (size_t i = 0; i < product->d.registers(); ++i) {
    e.write(e.operand(0).parts[i], function.handedBackWords(i * type.bytes(), type.bits()), type);
  }
}

void lowerWmmaMma(Emitter& e) { lowerMma(e); }

}  // namespace warpscope::jit
