// The tensor cores. The lanes' fragments are put together to whole matrices, multiplied, and dealt out again.

#include "sim/exec/matrices.hpp"

#include <atomic>
#include <cfloat>
#include <string>

#include "sim/exec/fused_sums.hpp"
#include "sim/jit/instructions/double_nans.hpp"
#include "sim/jit/instructions/rounding.hpp"

namespace warpscope {
namespace {

using ptx::Fragment;

/// Where one operand's elements are: in the warp's words, and in its `DenseMatrix`.
struct FragmentMap {
  FragmentMap(const Fragment& fragment, unsigned operand)
      : type(fragment.type), firstWord(operand * jit::Operands::kFragmentWords), elements(fragment.elements()) {
    for (unsigned i = 0; i < elements; ++i) {
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        const auto [outer, inner] = fragment.placeOf(lane, i);
        places[i][lane] =
            fragment.matrix == Fragment::B ? inner * fragment.shape.n + outer : outer * fragment.extent().inner + inner;
      }
    }
  }

  ptx::Type type;
  unsigned firstWord, elements;
  std::array<jit::Row<uint16_t>, sizeof(DenseMatrix<char>) / kWarpSize> places;  ///< By element and lane.
};

/// All that an instruction's spelling says about its product.
struct ProductForm {
  ProductForm(const ptx::Instruction& instruction, const ptx::MatrixProduct& product)
      : spelling(instruction.spelling),
        shape(product.d.shape),
        d(product.d, 0),
        a(product.a, 1),
        b(product.b, 2),
        c(product.c, 3),
        rounding(jit::roundingOf(instruction)),
        saturates(instruction.has("satfinite")),
        steps(instruction.opcode == ptx::Opcode::WmmaMma && a.type.kind == ptx::Type::TensorFloat ? 2 : 1) {}

  std::string spelling;
  ptx::MatrixShape shape;
  FragmentMap d, a, b, c;
  jit::Rounding rounding;
  bool saturates;
  unsigned steps;  ///< `wmma` takes two for `.tf32`, and rounds after each.
  const ProductForm* next = nullptr;
};

/// A program has few forms. They are kept for good, in a list that any thread can read without a lock.
const ProductForm& formOf(const ptx::Instruction& instruction) {
  static std::atomic<const ProductForm*> first;
  for (const ProductForm* form = first; form != nullptr; form = form->next) {
    if (form->spelling == instruction.spelling) return *form;
  }
  auto* const form = new ProductForm(instruction, ptx::productOf(instruction).value());
  while (!first.compare_exchange_weak(form->next, form)) continue;
  return *form;
}

WARPSCOPE_INLINE float floatOfHalf(uint32_t bits) {
  const uint32_t size = bits & 0x7fff, bias = size >= 0x7c00 ? 255 - 31 : 127 - 15;
  const auto subnormal = std::bit_cast<uint32_t>(static_cast<float>(static_cast<int32_t>(size)) * 0x1p-24F);
  return std::bit_cast<float>((size < 0x400 ? subnormal : (size << 13) + (bias << 23)) | (bits & 0x8000) << 16);
}

WARPSCOPE_INLINE uint32_t nearestHalf(double value) {
  constexpr uint64_t kExponent = uint64_t{0x7ff} << 52;
  const double size = std::abs(value) < 0x1p16 ? std::abs(value) : 0x1p16;
  const uint64_t power = std::bit_cast<uint64_t>(size > 0x1p-14 ? size : 0x1p-14) & kExponent;
  // The last place of this sum is the half's, so its low bits count the half's units.
  const uint64_t units = std::bit_cast<uint64_t>(size + std::bit_cast<double>(power) * 0x1p42) & 0xfff;
  const uint64_t bits = (((power >> 52) - (1023 - 14)) << 10) + units + (std::bit_cast<uint64_t>(value) >> 63 << 15);
  return std::isnan(value) ? 0x7fff : static_cast<uint32_t>(bits);
}

/// Rounds toward zero, except that too large a value becomes infinite.
WARPSCOPE_INLINE uint32_t truncatedToSingle(double value) {
  const auto nearest = static_cast<float>(value);
  const double size = std::abs(value) < 0x1p128 ? std::abs(value) : HUGE_VAL;
  const uint32_t bits = std::bit_cast<uint32_t>(nearest) - (std::abs(static_cast<double>(nearest)) > size ? 1 : 0);
  return std::isnan(nearest) ? jit::kSingleNan : bits;
}

/// The fragments that some lanes have handed in.
class Fragments {
 public:
  Fragments(jit::Operands& operands, LaneMask lanes) : operands_(operands), lanes_(lanes) {}

  /// `decode` gets an element of at most 32 bits in the low end of a word, with its neighbours above it.
  template <typename T, typename Decode>
  WARPSCOPE_INLINE void gather(const FragmentMap& map, DenseMatrix<T>& matrix, Decode decode) const {
    const unsigned bits = map.type.bits();
    for (unsigned i = 0; i < map.elements; ++i) {
      const jit::Row<>& words = operands_.word(map.firstWord + i * bits / 32);
      jit::Row<T> values;
      for (unsigned lane = 0; lane < kWarpSize; ++lane) values[lane] = decode(words[lane] >> i * bits % 32);
      for (const unsigned absent : LanesOf(~lanes_)) values[absent] = 0;
      for (unsigned lane = 0; lane < kWarpSize; ++lane) matrix[map.places[i][lane]] = values[lane];
    }
  }

  WARPSCOPE_INLINE void gather(const FragmentMap& map, FloatMatrix& matrix) const {
    matrix.leastNormal = map.type == ptx::kF16 ? 0x1p-14F : FLT_MIN;
    if (map.type == ptx::kF16) return gather(map, matrix.values, [](uint32_t bits) { return floatOfHalf(bits); });
    const uint32_t shift = 32 - map.type.bits(), kept = map.type.kind == ptx::Type::TensorFloat ? ~0x1fffU : ~0U;
    gather(map, matrix.values, [=](uint32_t bits) { return std::bit_cast<float>(bits << shift & kept); });
  }

  WARPSCOPE_INLINE void gather(const FragmentMap& map, DenseMatrix<int32_t>& matrix) const {
    const uint32_t shift = 32 - map.type.bits();
    const int32_t kept = map.type.isSigned() ? -1 : 0xff;
    gather(map, matrix, [=](uint32_t bits) { return static_cast<int32_t>(bits << shift) >> shift & kept; });
  }

  void gather(const FragmentMap& map, DenseMatrix<double>& matrix) const {
    for (unsigned i = 0; i < map.elements; ++i) {
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        const uint64_t bits = hasLane(lanes_, lane) ? operands_.pair(map.firstWord + 2 * i, lane) : 0;
        matrix[map.places[i][lane]] = std::bit_cast<double>(bits);
      }
    }
  }

  /// The words of an absent lane may belong to another instruction, at which it waits.
  template <typename Bits>
  WARPSCOPE_INLINE void dealOut(const FragmentMap& map, const DenseMatrix<Bits>& matrix) const {
    for (unsigned i = 0; i < map.elements; ++i) {
      const jit::Row<uint16_t>& places = map.places[i];
      if constexpr (sizeof(Bits) == sizeof(uint64_t)) {
        forEachLane(lanes_, [&](unsigned lane) { operands_.setPair(2 * i, lane, matrix[places[lane]]); });
      } else if (map.type.bits() == 32) {
        forEachLane(lanes_, [&](unsigned lane) { operands_.word(i)[lane] = matrix[places[lane]]; });
      } else if (i % 2 == 0) {
        // The two halves of a register need not be neighbours in a row.
        forEachLane(lanes_, [&](unsigned lane) {
          operands_.word(i / 2)[lane] = matrix[places[lane]] | matrix[map.places[i + 1][lane]] << 16;
        });
      }
    }
  }

 private:
  jit::Operands& operands_;
  LaneMask lanes_;
};

WARPSCOPE_INLINE void multiplyFloats(const ProductForm& form, Fragments fragments) {
  const size_t count = size_t{form.shape.m} * form.shape.n;
  const bool toHalves = form.d.type == ptx::kF16;
  FloatMatrix a, b, c;
  fragments.gather(form.a, a);
  fragments.gather(form.b, b);
  fragments.gather(form.c, c);
  if (!toHalves) c.leastNormal = FLT_MIN;

  DenseMatrix<double> sums;
  DenseMatrix<uint32_t> d;
  for (unsigned k = 0, length = form.shape.k / form.steps; k < form.shape.k; k += length) {
    if (k != 0) std::memcpy(c.values.data(), d.data(), count * sizeof(float));
    computeFusedSums(form.shape, a, b, c, k, k + length, sums);
    for (size_t i = 0; i < count && !toHalves; ++i) d[i] = truncatedToSingle(sums[i]);
  }
  // A zero is never negative, unless the sum was made as a single and then converted.
  const uint32_t negativeZero = form.c.type == ptx::kF16 ? 0 : 0x8000;
  for (size_t i = 0; i < count && toHalves; ++i) {
    const uint32_t half = nearestHalf(sums[i]);
    d[i] = half == 0x8000 ? negativeZero : half;
  }
  fragments.dealOut(form.d, d);
}

WARPSCOPE_INLINE void multiplyIntegers(const ProductForm& form, Fragments fragments) {
  using Columns = int32_t __attribute__((vector_size(32)));
  constexpr size_t kColumns = sizeof(Columns) / sizeof(int32_t);
  const ptx::MatrixShape shape = form.shape;
  DenseMatrix<int32_t> a, b, c, products;
  fragments.gather(form.a, a);
  fragments.gather(form.b, b);
  fragments.gather(form.c, c);
  for (size_t row = 0; row < shape.m; ++row) {
    for (size_t column = 0; column < shape.n; column += kColumns) {
      Columns sums{}, ofB;
      for (size_t k = 0; k < shape.k; ++k) {
        std::memcpy(&ofB, &b[k * shape.n + column], sizeof ofB);
        sums += a[row * shape.k + k] * ofB;
      }
      std::memcpy(&products[row * shape.n + column], &sums, sizeof sums);
    }
  }
  DenseMatrix<uint32_t> d;
  for (size_t i = 0; i < size_t{shape.m} * shape.n; ++i) {
    const int64_t sum = int64_t{products[i]} + c[i];
    d[i] = static_cast<uint32_t>(form.saturates ? std::clamp<int64_t>(sum, INT32_MIN, INT32_MAX) : sum);
  }
  fragments.dealOut(form.d, d);
}

void multiplyDoubles(const ProductForm& form, Fragments fragments) {
  const ptx::MatrixShape shape = form.shape;
  DenseMatrix<double> a, b, c;
  fragments.gather(form.a, a);
  fragments.gather(form.b, b);
  fragments.gather(form.c, c);
  DenseMatrix<uint64_t> d;
  const jit::RoundingScope scope(form.rounding);
  for (size_t row = 0; row < shape.m; ++row) {
    for (size_t column = 0; column < shape.n; ++column) {
      double sum = c[row * shape.n + column];
      for (size_t k = 0; k < shape.k; ++k) {
        const double x = a[row * shape.k + k], y = b[k * shape.n + column];
        sum = jit::withNanOf(jit::pinned(std::fma(jit::pinned(x), y, sum)), {y, sum, x});
      }
      d[row * shape.n + column] = std::bit_cast<uint64_t>(sum);
    }
  }
  fragments.dealOut(form.d, d);
}

}  // namespace

void multiplyMatrices(const ptx::Instruction& instruction, jit::Operands& operands, LaneMask lanes) {
  static const auto ofFloats = forHostVectors<multiplyFloats>();
  static const auto ofIntegers = forHostVectors<multiplyIntegers>();
  const ProductForm& form = formOf(instruction);
  const auto multiply = form.d.type == ptx::kF64 ? multiplyDoubles : form.d.type.isFloat() ? ofFloats : ofIntegers;
  multiply(form, {operands, lanes});
}

}  // namespace warpscope
