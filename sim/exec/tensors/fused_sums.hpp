#pragma once

// How a tensor core adds up products of floats. The H100 lines up the products and the addend at the largest exponent,
// cuts each off 25 bits below the point, and adds them exactly. For 8-bit floats, `wgmma` keeps only 13.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

#include "sim/base/host_vectors.hpp"
#include "sim/exec/tensors/elements.hpp"
#include "sim/ptx/matrix_layout.hpp"

namespace warpscope {

inline constexpr unsigned kUsualKeptBits = 25, kKeptBitsOfBytes = 13;

/// A matrix, row after row.
template <typename T>
struct alignas(64) DenseMatrix : std::array<T, 512> {};

/// A matrix of floats, and the least normal number of the type that they came from.
struct FloatMatrix {
  DenseMatrix<float> values;
  float leastNormal;
};

/// Computes in `Real`, in which every product and its scale must be exact. Any double will do.
template <typename Real>
class FusedSums {
 public:
  WARPSCOPE_INLINE FusedSums(ptx::MatrixShape shape, const FloatMatrix& a, const FloatMatrix& b, const FloatMatrix& c,
                             unsigned keptBits)
      : shape_(shape),
        unitsInOne_(static_cast<Real>(1U << keptBits)),
        a_(a, shape.m * shape.k),
        b_(b, shape.k * shape.n),
        c_(c, shape.m * shape.n) {}

  /// Sets `sums` to C plus the products for `firstK` up to `endK`. The sum of 16 products fits into 32 bits.
  WARPSCOPE_INLINE void compute(unsigned firstK, unsigned endK, DenseMatrix<double>& sums) const {
    for (unsigned row = 0; row < shape_.m; row += kRows) {
      for (unsigned column = 0; column < shape_.n; column += kColumns) computeTile(row, column, firstK, endK, sums);
    }
  }

 private:
  static constexpr bool kTakesAnyValue = std::is_same_v<Real, double>;
  static constexpr unsigned kRows = 4, kColumns = 32 / sizeof(Real);
  /// The card aligns at 2^-133 or above. Floats are only used where all terms are zero or far larger.
  static constexpr Real kLeastPower = kTakesAnyValue ? 0x1p-133 : 0x1p-100;

  // NOLINTBEGIN(modernize-use-using): GCC drops this attribute from an alias.
  typedef Real Reals __attribute__((vector_size(kColumns * sizeof(Real))));
  typedef int32_t Units __attribute__((vector_size(kColumns * sizeof(int32_t))));
  // NOLINTEND(modernize-use-using)

  /// Each value, and two to the exponent of its encoding. A subnormal number has that of the least normal one.
  struct Terms {
    WARPSCOPE_INLINE Terms(const FloatMatrix& matrix, size_t count) {
      for (size_t i = 0; i < count; ++i) {
        const float value = matrix.values[i];
        const auto power = std::bit_cast<float>(std::bit_cast<uint32_t>(value) & 0x7f800000);
        const float least = value == 0 ? 0 : matrix.leastNormal;
        values[i] = value;
        powers[i] = power > least ? power : least;
      }
    }
    DenseMatrix<Real> values, powers;
  };

  /// Several rows share each load from B, and keep the processor busy while one waits for its last step.
  WARPSCOPE_INLINE void computeTile(size_t row, size_t column, size_t firstK, size_t endK,
                                    DenseMatrix<double>& sums) const {
    const auto inA = [&](size_t r, size_t k) { return (row + r) * shape_.k + k; };
    const auto inC = [&](size_t r) { return (row + r) * shape_.n + column; };
    Reals largest[kRows], plainSums[kRows], scales[kRows], values, powers;
#pragma GCC unroll 4
    for (size_t r = 0; r < kRows; ++r) {
      std::memcpy(&plainSums[r], &c_.values[inC(r)], sizeof values);
      std::memcpy(&powers, &c_.powers[inC(r)], sizeof powers);
      largest[r] = powers > kLeastPower ? powers : Reals{} + kLeastPower;
    }
    for (size_t k = firstK; k < endK; ++k) {
      std::memcpy(&values, &b_.values[k * shape_.n + column], sizeof values);
      std::memcpy(&powers, &b_.powers[k * shape_.n + column], sizeof powers);
#pragma GCC unroll 4
      for (size_t r = 0; r < kRows; ++r) {
        const Reals ofProducts = a_.powers[inA(r, k)] * powers;
        largest[r] = largest[r] > ofProducts ? largest[r] : ofProducts;
        if constexpr (kTakesAnyValue) plainSums[r] += a_.values[inA(r, k)] * values;
      }
    }

    // Where a plain sum is not finite, it is the result, and its terms do not fit into integers.
    Units ofProducts[kRows] = {};
#pragma GCC unroll 4
    for (size_t r = 0; r < kRows; ++r) scales[r] = unitsInOne_ / largest[r];
    for (size_t k = firstK; k < endK; ++k) {
      std::memcpy(&values, &b_.values[k * shape_.n + column], sizeof values);
#pragma GCC unroll 4
      for (size_t r = 0; r < kRows; ++r) {
        Reals scaled = a_.values[inA(r, k)] * values * scales[r];
        if constexpr (kTakesAnyValue) scaled = plainSums[r] * 0 == 0 ? scaled : Reals{};
        ofProducts[r] += __builtin_convertvector(scaled, Units);
      }
    }
#pragma GCC unroll 4
    for (size_t r = 0; r < kRows; ++r) {
      std::memcpy(&values, &c_.values[inC(r)], sizeof values);
      const auto isFinite = plainSums[r] * 0 == 0;
      const Units ofAddends = __builtin_convertvector(isFinite ? values * scales[r] : Reals{}, Units);
      const Reals unit = largest[r] * (1 / unitsInOne_);
      for (unsigned i = 0; i < kColumns; ++i) {
        const double sum = (static_cast<double>(ofProducts[r][i]) + ofAddends[i]) * unit[i];
        sums[inC(r) + i] = kTakesAnyValue && !isFinite[i] ? plainSums[r][i] : sum;
      }
    }
  }

  ptx::MatrixShape shape_;
  Real unitsInOne_;
  Terms a_, b_, c_;
};

/// Whether each of the first `count` values is zero, or between `1 / bound` and `bound` in size.
WARPSCOPE_INLINE bool isWithin(const FloatMatrix& matrix, size_t count, float bound) {
  uint32_t largest = 0, belowLeast = UINT32_MAX;
  for (size_t i = 0; i < count; ++i) {
    const uint32_t size = std::bit_cast<uint32_t>(matrix.values[i]) & 0x7fffffff;
    largest = std::max(largest, size);
    belowLeast = std::min(belowLeast, size - 1);
  }
  return largest <= std::bit_cast<uint32_t>(bound) && belowLeast >= std::bit_cast<uint32_t>(1 / bound);
}

/// The factors have at most 11 significant bits, so floats hold their products, unless these are very large or small.
WARPSCOPE_INLINE void computeFusedSums(ptx::MatrixShape shape, const FloatMatrix& a, const FloatMatrix& b,
                                       const FloatMatrix& c, unsigned firstK, unsigned endK, DenseMatrix<double>& sums,
                                       unsigned keptBits = kUsualKeptBits) {
  if (isWithin(a, shape.m * shape.k, 0x1p45F) && isWithin(b, shape.k * shape.n, 0x1p45F) &&
      isWithin(c, shape.m * shape.n, 0x1p90F)) {
    return FusedSums<float>(shape, a, b, c, keptBits).compute(firstK, endK, sums);
  }
  FusedSums<double>(shape, a, b, c, keptBits).compute(firstK, endK, sums);
}

/// Gives the bits of halves or of singles.
WARPSCOPE_INLINE void roundSums(const DenseMatrix<double>& sums, size_t count, bool toHalves, uint32_t negativeZero,
                                DenseMatrix<uint32_t>& d) {
  for (size_t i = 0; i < count && !toHalves; ++i) d[i] = truncatedToSingle(sums[i]);
  for (size_t i = 0; i < count && toHalves; ++i) {
    const uint32_t half = nearestHalf(sums[i]);
    d[i] = half == 0x8000 ? negativeZero : half;
  }
}

WARPSCOPE_INLINE void computeIntegerSums(ptx::MatrixShape shape, const DenseMatrix<int32_t>& a,
                                         const DenseMatrix<int32_t>& b, const DenseMatrix<int32_t>& c, bool saturates,
                                         DenseMatrix<uint32_t>& d) {
  using Columns = int32_t __attribute__((vector_size(32)));
  constexpr size_t kColumns = sizeof(Columns) / sizeof(int32_t);
  DenseMatrix<int32_t> products;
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
  for (size_t i = 0; i < size_t{shape.m} * shape.n; ++i) {
    const int64_t sum = int64_t{products[i]} + c[i];
    d[i] = static_cast<uint32_t>(saturates ? std::clamp<int64_t>(sum, INT32_MIN, INT32_MAX) : sum);
  }
}

}  // namespace warpscope
