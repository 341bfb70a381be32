// The tensor cores. The lanes' fragments are put together to whole matrices, multiplied, and dealt out again.

#include "sim/exec/matrices.hpp"

#include <atomic>
#include <string>

#include "sim/exec/tensors/elements.hpp"
#include "sim/exec/tensors/fused_sums.hpp"
#include "sim/jit/instructions/double_nans.hpp"
#include "sim/jit/instructions/narrow_floats.hpp"
#include "sim/jit/instructions/rounding.hpp"

namespace warpscope {
namespace {

using ptx::Fragment;

/// The H100 has no `mma` on 8-bit floats. It converts them to halves, and multiplies first the low two of each
/// register and then the high two.
bool isMadeOfHalves(ptx::Type type) { return type.isFloat() && type.bits() == 8; }

/// Where one operand's elements are: in the warp's words, and in its `DenseMatrix`.
struct FragmentMap {
  FragmentMap(const Fragment& fragment, unsigned operand)
      : type(fragment.type), firstWord(operand * jit::Operands::kFragmentWords), elements(fragment.elements()) {
    for (unsigned i = 0; i < elements; ++i) {
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        const auto [outer, k] = fragment.placeOf(lane, i);
        const unsigned inner = isMadeOfHalves(type) ? k / 2 % 2 * fragment.shape.k / 2 + k / 4 * 2 + k % 2 : k;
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
        steps((instruction.opcode == ptx::Opcode::WmmaMma && a.type.kind == ptx::Type::TensorFloat) ||
                      isMadeOfHalves(a.type)
                  ? 2
                  : 1) {}

  std::string spelling;
  ptx::MatrixShape shape;
  FragmentMap d, a, b, c;
  jit::Rounding rounding;
  bool saturates;
  unsigned steps;  ///< 8-bit floats take two, as `.tf32` does in `wmma`, and are rounded after each.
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
    matrix.leastNormal = leastNormalOf(isMadeOfHalves(map.type) ? ptx::kF16 : map.type);
    withFloatDecoder(map.type, [&](auto decode) WARPSCOPE_INLINE_LAMBDA { gather(map, matrix.values, decode); });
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

/// The last step of a product of 8-bit floats is a plain addition.
void addToSums(const FloatMatrix& addends, size_t count, bool toHalves, DenseMatrix<uint32_t>& d) {
  for (size_t i = 0; i < count; ++i) {
    const float sum = std::bit_cast<float>(d[i]) + addends.values[i];
    d[i] = toHalves          ? jit::addHalves(d[i], nearestHalf(addends.values[i]))
           : std::isnan(sum) ? jit::kSingleNan
                             : std::bit_cast<uint32_t>(sum);
  }
}

WARPSCOPE_INLINE void multiplyFloats(const ProductForm& form, Fragments fragments) {
  const size_t count = size_t{form.shape.m} * form.shape.n;
  const bool toHalves = form.d.type == ptx::kF16, addsLast = isMadeOfHalves(form.a.type);
  FloatMatrix a, b, c, addends;
  fragments.gather(form.a, a);
  fragments.gather(form.b, b);
  fragments.gather(form.c, addsLast ? addends : c);
  if (addsLast) c = {.values = {}, .leastNormal = addends.leastNormal};
  if (!toHalves) c.leastNormal = FLT_MIN;

  // A zero is never negative, unless the sum was made as a single and then converted.
  const uint32_t negativeZero = form.c.type == ptx::kF16 ? 0 : 0x8000;
  DenseMatrix<double> sums;
  DenseMatrix<uint32_t> d;
  for (unsigned k = 0, length = form.shape.k / form.steps; k < form.shape.k; k += length) {
    for (size_t i = 0; k != 0 && i < count; ++i)
      c.values[i] = toHalves ? floatOfHalf(d[i]) : std::bit_cast<float>(d[i]);
    computeFusedSums(form.shape, a, b, c, k, k + length, sums);
    roundSums(sums, count, toHalves, negativeZero, d);
  }
  if (addsLast) addToSums(addends, count, toHalves, d);
  fragments.dealOut(form.d, d);
}

WARPSCOPE_INLINE void multiplyIntegers(const ProductForm& form, Fragments fragments) {
  DenseMatrix<int32_t> a, b, c;
  fragments.gather(form.a, a);
  fragments.gather(form.b, b);
  fragments.gather(form.c, c);
  DenseMatrix<uint32_t> d;
  computeIntegerSums(form.shape, a, b, c, form.saturates, d);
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

void exchangeRows(const ptx::Instruction& instruction, jit::Operands& operands, LaneMask lanes) {
  constexpr unsigned kTiles = 4, kSide = 8, kWordsInRow = 4;
  using Tile = std::array<uint16_t, kSide * kSide>;
  const bool loads = instruction.partOf == ptx::Opcode::Ldmatrix;
  std::array<jit::Row<>, kTiles> tiles;
  const auto inRows = [&](unsigned tile, unsigned lane) -> uint32_t& {
    return operands.word(lane % kWordsInRow)[tile * kSide + lane / kWordsInRow];
  };
  const bool transposes = instruction.has("trans");
  for (unsigned i = 0; i < kTiles; ++i) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) tiles[i][lane] = loads ? inRows(i, lane) : operands.word(i)[lane];
    if (!transposes) continue;
    const auto from = std::bit_cast<Tile>(tiles[i]);
    Tile to;
    for (unsigned at = 0; at < to.size(); ++at) to[at] = from[at % kSide * kSide + at / kSide];
    tiles[i] = std::bit_cast<jit::Row<>>(to);
  }
  // The words of an absent lane may belong to another instruction, at which it waits.
  for (unsigned i = 0; i < kTiles; ++i) {
    if (loads)
      forEachLane(lanes, [&](unsigned lane) { operands.word(i)[lane] = tiles[i][lane]; });
    else
      forEachLane(lanes,
                  [&](unsigned lane) { operands.word(i)[lane] = tiles[lane / kSide][lane % kSide * kWordsInRow + i]; });
  }
}

}  // namespace warpscope
