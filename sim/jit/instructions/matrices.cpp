// The tensor cores. Each thread hands in its fragments, and the warp multiplies the whole matrices.

#include "sim/jit/instructions/matrices.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "sim/jit/instructions/double_nans.hpp"
#include "sim/jit/instructions/elements.hpp"
#include "sim/jit/instructions/narrow_floats.hpp"
#include "sim/jit/lowering.hpp"
#include "sim/ptx/matrix_layout.hpp"

namespace warpscope::jit {
namespace {

using ptx::Fragment;

constexpr size_t kLargestMatrix = 512;

/// Where a fragment's elements start, in bytes from the first word. The operands are D, A, B and C.
size_t startOfFragment(size_t operand) { return operand * Operands::kFragmentWords * sizeof(uint32_t); }

uint64_t elementAt(Operands& operands, unsigned lane, size_t offset, unsigned bytes) {
  const size_t word = offset / sizeof(uint32_t);
  if (bytes == sizeof(uint64_t)) return operands.pair(word, lane);
  return operands.word(word)[lane] >> offset % sizeof(uint32_t) * 8 & ((uint64_t{1} << 8 * bytes) - 1);
}

double valueOf(uint64_t bits, ptx::Type type) {
  switch (type.kind) {
    case ptx::Type::Unsigned: return static_cast<double>(bits);
    case ptx::Type::Signed: return type.bits() == 8 ? static_cast<int8_t>(bits) : static_cast<int32_t>(bits);
    case ptx::Type::TensorFloat: return std::bit_cast<float>(static_cast<uint32_t>(bits & ~0x1fffU));
    default: break;
  }
  if (type.bits() == 16) return fromNarrow(bits, narrowFormatOf(type));
  return type == ptx::kF32 ? std::bit_cast<float>(static_cast<uint32_t>(bits)) : std::bit_cast<double>(bits);
}

/// The exponent that a float's encoding has, so a subnormal number has that of the least normal one.
int encodedExponent(double value, ptx::Type type) {
  constexpr int kOfZero = -1000;
  const int exponent = static_cast<int>(std::bit_cast<uint64_t>(value) >> 52 & 0x7ff) - 1023;
  return value == 0 ? kOfZero : std::max(exponent, type == ptx::kF16 ? -14 : -126);
}

struct Element {
  double value;
  int exponent;
};

class Matrix {
 public:
  Matrix(const Fragment& fragment, Operands& operands, LaneMask lanes, size_t operand)
      : length_(fragment.extent().inner) {
    const unsigned bytes = fragment.type.bytes();
    for (unsigned i = 0; i < fragment.elements(); ++i) {
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        const uint64_t bits =
            hasLane(lanes, lane) ? elementAt(operands, lane, startOfFragment(operand) + i * bytes, bytes) : 0;
        const Fragment::Place place = fragment.placeOf(lane, i);
        const double value = valueOf(bits, fragment.type);
        elements_[place.outer * length_ + place.inner] = {value, encodedExponent(value, fragment.type)};
      }
    }
  }

  std::span<const Element> line(unsigned outer) const { return {&elements_[outer * length_], length_}; }

 private:
  unsigned length_;
  std::array<Element, kLargestMatrix> elements_;
};

/// The H100 lines up the products and the addend at the largest exponent, cuts each off 25 bits below the point, and
/// adds them exactly.
double fusedSum(std::span<const Element> a, std::span<const Element> b, Element c) {
  constexpr int kKeptBits = 25, kLeastExponent = -133;
  int exponent = std::max(c.exponent, kLeastExponent);
  double plainSum = c.value;
  for (size_t k = 0; k < a.size(); ++k) {
    exponent = std::max(exponent, a[k].exponent + b[k].exponent);
    plainSum += a[k].value * b[k].value;
  }
  if (!std::isfinite(plainSum)) return plainSum;

  const double scale = powerOfTwo(kKeptBits - exponent);
  auto units = static_cast<int64_t>(c.value * scale);
  for (size_t k = 0; k < a.size(); ++k) units += static_cast<int64_t>(a[k].value * b[k].value * scale);
  return static_cast<double>(units) / scale;
}

/// Rounds toward zero, except that too large a value becomes infinite.
uint32_t truncatedToSingle(double value) {
  if (std::isnan(value)) return kSingleNan;
  const auto nearest = static_cast<float>(value);
  const bool grew = std::abs(nearest) > std::abs(value) && std::abs(value) < 0x1p128;
  return std::bit_cast<uint32_t>(nearest) - (grew ? 1 : 0);
}

uint64_t dotProduct(const ptx::Instruction& instruction, std::span<const Element> a, std::span<const Element> b,
                    Element c) {
  const ptx::Type type = instruction.type();
  if (type == ptx::kF16) {
    const uint32_t half = toNarrow(fusedSum(a, b, c), NarrowFormat::Half);
    // A zero is never negative, unless the sum was made as a single and then converted.
    return half == 0x8000 && instruction.types.back() == ptx::kF16 ? 0 : half;
  }
  if (type == ptx::kF32) {
    // `wmma` takes two steps for `.tf32`.
    const bool inTwo =
        instruction.opcode == ptx::Opcode::WmmaMma && instruction.types[1].kind == ptx::Type::TensorFloat;
    const size_t step = a.size() / (inTwo ? 2 : 1);
    auto sum = static_cast<float>(c.value);
    for (size_t k = 0; k < a.size(); k += step) {
      const Element addend{sum, encodedExponent(sum, type)};
      sum = std::bit_cast<float>(truncatedToSingle(fusedSum(a.subspan(k, step), b.subspan(k, step), addend)));
    }
    return std::bit_cast<uint32_t>(sum);
  }

  double sum = c.value;
  if (type == ptx::kF64) {
    const RoundingScope scope(roundingOf(instruction));
    for (size_t k = 0; k < a.size(); ++k) {
      sum = withNanOf(pinned(std::fma(pinned(a[k].value), b[k].value, sum)), {b[k].value, sum, a[k].value});
    }
    return std::bit_cast<uint64_t>(sum);
  }
  for (size_t k = 0; k < a.size(); ++k) sum += a[k].value * b[k].value;
  return static_cast<int64_t>(instruction.has("satfinite") ? std::clamp<double>(sum, INT32_MIN, INT32_MAX) : sum);
}

}  // namespace

void multiplyMatrices(const ptx::Instruction& instruction, Operands& operands, LaneMask lanes) {
  const ptx::MatrixProduct product = ptx::productOf(instruction).value();
  const Matrix a(product.a, operands, lanes, 1), b(product.b, operands, lanes, 2), c(product.c, operands, lanes, 3);
  const unsigned bytes = product.d.type.bytes();
  for (const unsigned lane : LanesOf(lanes)) {
    std::array<std::byte, Operands::kFragmentWords * sizeof(uint32_t)> fragment;
    for (unsigned i = 0; i < product.d.elements(); ++i) {
      const auto [row, column] = product.d.placeOf(lane, i);
      const uint64_t bits = dotProduct(instruction, a.line(row), b.line(column), c.line(row)[column]);
      std::memcpy(&fragment[i * bytes], &bits, bytes);
    }
    operands.copyIn(0, lane, std::span(fragment).first(product.d.elements() * bytes));
  }
}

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

}  // namespace warpscope::jit
