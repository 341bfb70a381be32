// Each thread hands in its fragments, or its part of a tensor copy. The warp model does the rest, in
// sim/exec/matrices.cpp and sim/exec/tensors.

#include "sim/jit/lowering.hpp"
#include "sim/ptx/engine_parts.hpp"
#include "sim/ptx/matrix_layout.hpp"

namespace warpscope::jit {
namespace {

/// A vector's parts, or else the one operand.
std::span<const ptx::Operand> registersIn(const ptx::Operand& operand) {
  return operand.is(ptx::Operand::Vector) ? std::span(operand.parts) : std::span(&operand, 1);
}

void handInEach(Emitter& e, size_t first, const ptx::Operand& operand, ptx::Type type = ptx::kB32) {
  std::vector<Value> values(registersIn(operand).size());
  for (size_t i = 0; i < values.size(); ++i) values[i] = e.read(registersIn(operand)[i], type);
  e.function().handInWords(first, values);
}

void takeEach(Emitter& e, size_t first) {
  for (const ptx::Operand& element : registersIn(e.operand(0)))
    e.write(element, e.function().handedBackWords(first++ * sizeof(uint32_t), 32), ptx::kB32);
}

}  // namespace

using ptx::Fragment;

void lowerMma(Emitter& e) {
  const std::optional<ptx::MatrixProduct> product = ptx::productOf(e.instruction);
  if (!product) throw UnsupportedForm{};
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

void lowerWarpgroupMma(Emitter& e) {
  using Product = ptx::WarpgroupProduct;
  const std::optional<Product> product = ptx::warpgroupProductOf(e.instruction);
  if (!product || !e.instruction.partOf) throw UnsupportedForm{};
  handInEach(e, Product::kA, e.operand(1), product->hasAInRegisters ? ptx::kB32 : ptx::kB64);
  handInEach(e, Product::kB, e.operand(2), ptx::kB64);
  const Value keepsSums = e.read(3, ptx::kPred).resized(32);
  e.function().handInWords(Product::kKeepsSums, {&keepsSums, 1});
  handInEach(e, Product::kSums, e.operand(0));
  e.function().stop();
  takeEach(e, Product::kSums);
}

void lowerExchangeRows(Emitter& e) {
  if (!e.instruction.partOf) throw UnsupportedForm{};
  handInEach(e, 0, e.operand(1));
  e.function().stop();
  takeEach(e, 0);
}

void lowerMoveBox(Emitter& e) {
  using ptx::BoxWords;
  if (!e.instruction.partOf) throw UnsupportedForm{};
  handInEach(e, BoxWords::kMapAddress, e.operand(1), ptx::kB64);
  handInEach(e, BoxWords::kMap, e.operand(2));
  handInEach(e, BoxWords::kCorner, e.operand(3));
  handInEach(e, BoxWords::kTile, e.operand(4));
  const Value targets = e.read(5, ptx::kB16).resized(32);
  e.function().handInWords(BoxWords::kTargets, {&targets, 1});
  e.function().stop();
  takeEach(e, 0);
}

}  // namespace warpscope::jit
