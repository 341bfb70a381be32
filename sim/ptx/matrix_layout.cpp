#include "sim/ptx/matrix_layout.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

namespace warpscope::ptx {
namespace {

/// A tile has 8 rows, one for each four lanes. Each lane holds this many neighbours in its row.
unsigned runLength(const Fragment& fragment) {
  return fragment.matrix == Fragment::Sum ? 2 : fragment.elementsPerRegister();
}

bool holds(const Operand& operand, const Fragment& fragment) {
  return fragment.isValid() && operand.is(Operand::Vector) && operand.parts.size() >= fragment.registers();
}

bool canAccumulate(Type factor, Type sum) {
  if (!factor.isFloat()) return factor.bits() <= 8 && sum == kS32;
  if (factor == kF64) return sum == kF64;
  return factor != kF32 && (sum == kF32 || (sum == kF16 && (factor == kF16 || factor.bits() == 8)));
}

/// Only 8-bit types may differ, in their sign or their format.
bool canMultiply(Type a, Type b) { return a == b || (a.bits() == 8 && b.bits() == 8 && a.isFloat() == b.isFloat()); }

/// The n of a shape such as "m64n128k16", or 0 unless its k is this one.
unsigned columnsOfWarpgroup(const Instruction& instruction, unsigned k) {
  constexpr std::string_view kStart = "m64n";
  for (const std::string_view word : instruction.modifiers) {
    if (!word.starts_with(kStart) || !word.ends_with("k" + std::to_string(k))) continue;
    unsigned n = 0;
    std::from_chars(word.data() + kStart.size(), word.data() + word.size(), n);
    return n;
  }
  return 0;
}

}  // namespace

std::optional<MatrixShape> shapeOf(const Instruction& instruction) {
  static constexpr std::pair<std::string_view, MatrixShape> kShapes[] = {
      {"m8n8k4", {8, 8, 4}},     {"m8n8k16", {8, 8, 16}},   {"m16n8k4", {16, 8, 4}},   {"m16n8k8", {16, 8, 8}},
      {"m16n8k16", {16, 8, 16}}, {"m16n8k32", {16, 8, 32}}, {"m16n16k8", {16, 16, 8}}, {"m16n16k16", {16, 16, 16}},
      {"m8n32k16", {8, 32, 16}}, {"m32n8k16", {32, 8, 16}}};
  for (const auto& [name, shape] : kShapes) {
    if (instruction.has(name)) return shape;
  }
  return std::nullopt;
}

Fragment::Place Fragment::extent() const {
  return {matrix == B ? shape.n : shape.m, matrix == Sum ? shape.n : shape.k};
}

bool Fragment::isValid() const {
  return extent().inner % (4 * runLength(*this)) == 0 && elements() % elementsPerRegister() == 0 && registers() <= 8;
}

Fragment::Place Fragment::placeOf(unsigned lane, unsigned element) const {
  // The card computes a wide sum as its transpose, with the factors swapped.
  if (matrix == Sum && shape.n > 2 * shape.m) {
    const Place place = Fragment{Sum, {shape.n, shape.m, shape.k}, type}.placeOf(lane, element);
    return {place.inner, place.outer};
  }
  // Tiles go down 16 rows, then across, then down the next 16. The card's second factor has only 8 rows at a time.
  const bool isSecondFactor = matrix == B && shape.n <= 2 * shape.m;
  const unsigned run = runLength(*this), tile = element / run;
  const unsigned down = isSecondFactor ? 1 : std::min(extent().outer / 8, 2U), across = extent().inner / (4 * run);
  return {8 * (tile % down + tile / (down * across) * down) + lane / 4,
          4 * run * (tile / down % across) + lane % 4 * run + element % run};
}

std::optional<MatrixProduct> productOf(const Instruction& instruction) {
  const std::optional<MatrixShape> shape = shapeOf(instruction);
  const std::vector<Type>& types = instruction.types;
  if (!shape || (types.size() != 2 && types.size() != 4)) return std::nullopt;
  // With factors of halves, `wmma` names only the types of the sums.
  const Type a = types.size() == 4 ? types[1] : kF16, b = types.size() == 4 ? types[2] : kF16;
  const MatrixProduct product{{Fragment::Sum, *shape, types.front()},
                              {Fragment::A, *shape, a},
                              {Fragment::B, *shape, b},
                              {Fragment::Sum, *shape, types.back()}};
  const std::vector<Operand>& operands = instruction.operands;
  const bool fits = canMultiply(a, b) && canAccumulate(a, types.front()) && canAccumulate(a, types.back()) &&
                    holds(operands[0], product.d) && holds(operands[1], product.a) && holds(operands[2], product.b) &&
                    holds(operands[3], product.c);
  // 32 elements of any wider float do not fit into the registers of a fragment of `mma`.
  const bool isTooDeep = a.isFloat() && a.bits() > 8 && shape->k > 16;
  const bool mixesSums = a.bits() == 8 && types.front() != types.back();
  return fits && !isTooDeep && !mixesSums ? std::optional(product) : std::nullopt;
}

std::optional<WarpgroupProduct> warpgroupProductOf(const Instruction& instruction) {
  const std::vector<Type>& types = instruction.types;
  const std::vector<Operand>& operands = instruction.operands;
  if (types.size() != 3 || !canMultiply(types[1], types[2]) || !canAccumulate(types[1], types[0])) return std::nullopt;
  WarpgroupProduct product{.k = WarpgroupProduct::kDepthBytes * 8 / types[1].bits(),
                           .d = types[0],
                           .a = types[1],
                           .b = types[2],
                           .hasAInRegisters = operands[1].is(Operand::Vector),
                           .saturates = instruction.has("satfinite")};
  product.n = columnsOfWarpgroup(instruction, product.k);

  // Floats take a sign for each factor, and those of 16 bits say for each factor in memory whether it is transposed.
  constexpr size_t kFirstSign = 4;
  const size_t signs = product.a.isFloat() ? 2 : 0;
  const size_t transposes = product.a.bits() != 16 ? 0 : product.hasAInRegisters ? 1 : 2;
  const auto isConstant = [](const Operand& operand) { return operand.is(Operand::Integer); };
  if (product.n == 0 || product.n % 8 != 0 || product.n > WarpgroupProduct::kMostColumns ||
      operands[0].parts.size() != product.sumRegisters() || operands.size() != kFirstSign + signs + transposes ||
      (product.hasAInRegisters && operands[1].parts.size() != 4) ||
      !std::all_of(operands.begin() + kFirstSign, operands.end(), isConstant))
    return std::nullopt;
  product.negates = signs != 0 && (operands[kFirstSign].value < 0) != (operands[kFirstSign + 1].value < 0);
  product.transposesA = transposes == 2 && operands[kFirstSign + signs].value != 0;
  product.transposesB = transposes != 0 && operands.back().value != 0;
  return product;
}

TensorWork tensorWorkOf(const Instruction& instruction) {
  if (instruction.opcode == Opcode::Mma || instruction.opcode == Opcode::WmmaMma) {
    if (const auto product = productOf(instruction))
      return {product->a.shape.m * product->a.shape.n * product->a.shape.k, product->a.type.bits()};
  } else if (instruction.opcode == Opcode::WarpgroupMma) {
    if (const auto product = warpgroupProductOf(instruction)) {
      const unsigned bits = std::max(product->a.bits(), 8U);
      return {WarpgroupProduct::kRowsOfWarp * product->n * WarpgroupProduct::kDepthBytes * 8 / bits, bits};
    }
  }
  return {};
}

}  // namespace warpscope::ptx
