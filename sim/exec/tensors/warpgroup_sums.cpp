#include "sim/exec/tensors/warpgroup_sums.hpp"

namespace warpscope {
namespace {

using ptx::WarpgroupProduct;

constexpr unsigned kWarpRows = WarpgroupProduct::kRowsOfWarp, kLanesInRow = 4;

/// Single bits are taken a word at a time.
unsigned unitBitsOf(const WarpgroupProduct& product) { return product.a.bits() == 1 ? 32 : product.a.bits(); }

/// Of the panel that starts at `column`. Neither it nor its sums may have more elements than a `DenseMatrix`.
ptx::MatrixShape panelAt(const WarpgroupProduct& product, unsigned column) {
  const unsigned depth = WarpgroupProduct::kDepthBytes * 8 / unitBitsOf(product);
  const unsigned width = sizeof(DenseMatrix<char>) / std::max(depth, kWarpRows);
  return {kWarpRows, std::min(width, product.n - column), depth};
}

/// A lane holds two neighbouring columns of each eight. A panel has the even ones of those eight first, so that the
/// four lanes of a row lie side by side in it, as they do in a row of `Operands`.
unsigned placeOfColumn(unsigned column) { return column / 8 * 8 + column % 2 * kLanesInRow + column % 8 / 2; }

WARPSCOPE_INLINE uint32_t elementOf(const FactorLine& line, unsigned k, unsigned bits) {
  return line[k * bits / 32] >> k * bits % 32;
}

WARPSCOPE_INLINE void decode(const DenseMatrix<uint32_t>& bits, size_t count, ptx::Type type, FloatMatrix& matrix) {
  matrix.leastNormal = leastNormalOf(type);
  withFloatDecoder(type, [&](auto decodeOne) WARPSCOPE_INLINE_LAMBDA {
    for (size_t i = 0; i < count; ++i) matrix.values[i] = decodeOne(bits[i]);
  });
}

WARPSCOPE_INLINE void decode(const DenseMatrix<uint32_t>& bits, size_t count, ptx::Type type,
                             DenseMatrix<int32_t>& matrix) {
  const uint32_t shift = type.bits() == 8 ? 24 : 0;
  const int32_t kept = type.kind == ptx::Type::Unsigned ? 0xff : -1;
  for (size_t i = 0; i < count; ++i) matrix[i] = static_cast<int32_t>(bits[i] << shift) >> shift & kept;
}

WARPSCOPE_INLINE void decodePanels(const WarpgroupProduct& product, const FactorLine* columns, SecondFactor& b) {
  const unsigned unitBits = unitBitsOf(product);
  for (unsigned first = 0, panel = 0; first < product.n; ++panel) {
    const ptx::MatrixShape shape = panelAt(product, first);
    DenseMatrix<uint32_t> bits;
    std::array<std::array<uint32_t, kWarpSize>, std::tuple_size_v<FactorLine>> words;
    for (unsigned column = 0; column < shape.n; ++column) {
      for (size_t i = 0; i < words.size(); ++i) words[i][placeOfColumn(column)] = columns[first + column][i];
    }
    for (size_t k = 0; k < shape.k; ++k) {
      for (size_t i = 0; i < shape.n; ++i) bits[k * shape.n + i] = words[k * unitBits / 32][i] >> k * unitBits % 32;
    }
    const size_t count = size_t{shape.k} * shape.n;
    product.b.isFloat() ? decode(bits, count, product.b, b.floats[panel])
                        : decode(bits, count, product.b, b.integers[panel]);
    first += shape.n;
  }
}

/// The sums of one panel, in the words that a warp has handed in.
class PanelOfSums {
 public:
  PanelOfSums(const WarpgroupProduct& product, jit::Operands& operands, unsigned firstColumn)
      : shape(panelAt(product, firstColumn)),
        operands_(operands),
        areHalves_(product.d == ptx::kF16),
        firstElement_(firstColumn / 2) {}

  WARPSCOPE_INLINE void gather(DenseMatrix<uint32_t>& bits) const {
    forEachQuad([&](uint32_t* words, size_t place, unsigned shift) WARPSCOPE_INLINE_LAMBDA {
      Quad quad;
      std::memcpy(&quad, words, sizeof quad);
      quad >>= shift;
      std::memcpy(&bits[place], &quad, sizeof quad);
    });
  }

  WARPSCOPE_INLINE void dealOut(const DenseMatrix<uint32_t>& bits) const {
    forEachQuad([&](uint32_t* words, size_t place, unsigned shift) WARPSCOPE_INLINE_LAMBDA {
      Quad quad, lowHalves{};
      std::memcpy(&quad, &bits[place], sizeof quad);
      if (shift != 0) std::memcpy(&lowHalves, words, sizeof quad);
      quad = quad << shift | lowHalves;
      std::memcpy(words, &quad, sizeof quad);
    });
  }

  ptx::MatrixShape shape;

 private:
  using Quad = uint32_t __attribute__((vector_size(kLanesInRow * sizeof(uint32_t))));

  /// Visits what each four lanes hold of each element: their words, their place in the panel, and the element's shift.
  template <typename Visit>
  WARPSCOPE_INLINE void forEachQuad(Visit visit) const {
    for (size_t element = 0; element < shape.n / 2; ++element) {
      const size_t word = (firstElement_ + element) / (areHalves_ ? 2 : 1);
      uint32_t* const words = operands_.word(WarpgroupProduct::kSums + word).data();
      const size_t first = element / 2 % 2 * 8 * shape.n + element / 4 * 8 + element % 2 * kLanesInRow;
      for (size_t row = 0; row < 8; ++row)
        visit(words + row * kLanesInRow, first + row * shape.n, areHalves_ ? element % 2 * 16 : 0);
    }
  }

  jit::Operands& operands_;
  bool areHalves_;
  unsigned firstElement_;
};

/// `multiply(panel, shape, sums)` updates the bits of one panel's sums.
template <typename Multiply>
WARPSCOPE_INLINE void forEachPanel(const WarpgroupProduct& product, jit::Operands& operands, Multiply multiply) {
  const bool keepsSums = operands.word(WarpgroupProduct::kKeepsSums)[0] != 0;
  for (unsigned first = 0, number = 0; first < product.n; ++number) {
    const PanelOfSums panel(product, operands, first);
    DenseMatrix<uint32_t> sums;
    keepsSums ? panel.gather(sums) : sums.fill(0);
    multiply(number, panel.shape, sums);
    panel.dealOut(sums);
    first += panel.shape.n;
  }
}

WARPSCOPE_INLINE void addFloatProducts(const WarpgroupProduct& product, const FloatMatrix& a, const SecondFactor& b,
                                       jit::Operands& operands) {
  const bool toHalves = product.d == ptx::kF16;
  const unsigned keptBits = product.a.bits() == 8 ? kKeptBitsOfBytes : kUsualKeptBits;
  forEachPanel(product, operands,
               [&](unsigned panel, ptx::MatrixShape shape, DenseMatrix<uint32_t>& bits) WARPSCOPE_INLINE_LAMBDA {
                 const size_t count = size_t{shape.m} * shape.n;
                 FloatMatrix c;
                 decode(bits, count, product.d, c);
                 DenseMatrix<double> sums;
                 computeFusedSums(shape, a, b.floats[panel], c, 0, shape.k, sums, keptBits);
                 roundSums(sums, count, toHalves, 0, bits);
                 // A single keeps no more bits than the terms did.
                 constexpr uint32_t kKept = ~0U << (FLT_MANT_DIG - 1 - kKeptBitsOfBytes);
                 for (size_t i = 0; i < count && !toHalves && keptBits == kKeptBitsOfBytes; ++i)
                   bits[i] &= bits[i] == jit::kSingleNan ? ~0U : kKept;
               });
}

void addCommonBits(ptx::MatrixShape shape, const DenseMatrix<int32_t>& a, const DenseMatrix<int32_t>& b,
                   DenseMatrix<uint32_t>& sums) {
  for (size_t row = 0; row < shape.m; ++row) {
    for (size_t k = 0; k < shape.k; ++k) {
      for (size_t column = 0; column < shape.n; ++column)
        sums[row * shape.n + column] += std::popcount<uint32_t>(a[row * shape.k + k] & b[k * shape.n + column]);
    }
  }
}

WARPSCOPE_INLINE void addProducts(const WarpgroupProduct& product, const FactorLine* rows, const SecondFactor& b,
                                  jit::Operands& operands) {
  const unsigned depth = panelAt(product, 0).k, unitBits = unitBitsOf(product), count = kWarpRows * depth;
  const uint32_t sign = product.negates ? 1U << (unitBits - 1) : 0;
  DenseMatrix<uint32_t> bits;
  for (unsigned row = 0; row < kWarpRows; ++row) {
    for (unsigned k = 0; k < depth; ++k) bits[row * depth + k] = elementOf(rows[row], k, unitBits) ^ sign;
  }
  if (product.a.isFloat()) {
    FloatMatrix a;
    decode(bits, count, product.a, a);
    return addFloatProducts(product, a, b, operands);
  }
  DenseMatrix<int32_t> a;
  decode(bits, count, product.a, a);
  forEachPanel(product, operands,
               [&](unsigned panel, ptx::MatrixShape shape, DenseMatrix<uint32_t>& sums) WARPSCOPE_INLINE_LAMBDA {
                 if (product.a.bits() == 1) return addCommonBits(shape, a, b.integers[panel], sums);
                 DenseMatrix<int32_t> c;
                 decode(sums, size_t{shape.m} * shape.n, product.d, c);
                 computeIntegerSums(shape, a, b.integers[panel], c, product.saturates, sums);
               });
}

}  // namespace

void decodeSecondFactor(const WarpgroupProduct& product, const FactorLine* columns, SecondFactor& b) {
  static const auto onHost = forHostVectors<decodePanels>();
  onHost(product, columns, b);
}

void addWarpsProducts(const WarpgroupProduct& product, const FactorLine* rows, const SecondFactor& b,
                      jit::Operands& operands) {
  static const auto onHost = forHostVectors<addProducts>();
  onHost(product, rows, b, operands);
}

}  // namespace warpscope
