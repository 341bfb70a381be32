// The tensor cores. Each thread hands in its fragments, and the warp multiplies the whole matrices.

#include "sim/jit/instructions/matrices.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "sim/jit/function_compiler.hpp"
#include "sim/jit/instructions/double_nans.hpp"
#include "sim/jit/instructions/elements.hpp"
#include "sim/jit/instructions/narrow_floats.hpp"
#include "sim/ptx/matrix_layout.hpp"

namespace warpscope::jit {
namespace {

using ptx::Fragment;

/// A lane hands in room for the fragments D, A, B and C, in the order of the operands.
constexpr size_t kFragmentBytes = 64;
constexpr size_t kLargestMatrix = 512;

using Lanes = std::array<std::byte*, kWarpSize>;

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
  Matrix(const Fragment& fragment, const Lanes& lanes, size_t operand) : length_(fragment.extent().inner) {
    const unsigned bytes = fragment.type.bytes();
    for (unsigned i = 0; i < fragment.elements(); ++i) {
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        uint64_t bits = 0;
        if (lanes[lane] != nullptr) std::memcpy(&bits, lanes[lane] + operand * kFragmentBytes + i * bytes, bytes);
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

void multiplyMatrices(const ptx::Instruction& instruction, const Lanes& lanes) {
  const ptx::MatrixProduct product = ptx::productOf(instruction).value();
  const Matrix a(product.a, lanes, 1), b(product.b, lanes, 2), c(product.c, lanes, 3);
  const unsigned bytes = product.d.type.bytes();
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    for (unsigned i = 0; lanes[lane] != nullptr && i < product.d.elements(); ++i) {
      const auto [row, column] = product.d.placeOf(lane, i);
      const uint64_t bits = dotProduct(instruction, a.line(row), b.line(column), c.line(row)[column]);
      std::memcpy(lanes[lane] + i * bytes, &bits, bytes);
    }
  }
}

void lowerMma(Emitter& e) {
  const std::optional<ptx::MatrixProduct> product = ptx::productOf(e.instruction);
  if (!product) throw UnsupportedForm{};
  const Fragment fragments[] = {product->d, product->a, product->b, product->c};
  const Value bytes = e.ir.allocateBytes(std::size(fragments) * kFragmentBytes);
  const ptx::Type word = product->d.registerBits() == 64 ? ptx::kB64 : ptx::kB32;
  const auto place = [&](size_t operand, size_t i) {
    return e.ir.offset(bytes, operand * kFragmentBytes + i * word.bytes());
  };

  for (size_t operand = 1; operand < std::size(fragments); ++operand) {
    for (size_t i = 0; i < fragments[operand].registers(); ++i) {
      e.ir.store(e.read(e.operand(operand).parts[i], word), place(operand, i));
    }
  }
  e.ir.store(bytes, e.function().request(offsetof(Operands, bytes)));
  e.ir.store(e.ir.i32(-1), e.function().request(offsetof(Operands, members)));
  e.function().stop();
  for (size_t i = 0; i < product->d.registers(); ++i) {
    e.write(e.operand(0).parts[i], e.ir.load(e.ir.typeOf(word), place(0, i)), word);
  }
}

void lowerWmmaMma(Emitter& e) { lowerMma(e); }

}  // namespace warpscope::jit
