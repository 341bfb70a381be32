#pragma once

#include <optional>

#include "sim/ptx/program.hpp"

// Which lane of a warp holds which element of a matrix, for `mma`, `wmma` and `wgmma`. The manual gives the layouts of
// `mma`, and leaves those of `wmma` open; here they are the H100's.

namespace warpscope::ptx {

/// D = A * B + C, where A is m by k and B is k by n.
struct MatrixShape {
  unsigned m = 0, n = 0, k = 0;
};

/// The shape that the instruction's modifiers name.
std::optional<MatrixShape> shapeOf(const Instruction& instruction);

/// One of a product's matrices, spread over the registers of a warp.
struct Fragment {
  enum Matrix { A, B, Sum };

  /// A place in A is (row, k), in B (column, k), and in a sum (row, column).
  struct Place {
    unsigned outer = 0, inner = 0;
  };

  Matrix matrix;
  MatrixShape shape;
  Type type;

  Place extent() const;
  /// Of one lane. `wmma` repeats a factor of halves until it fills eight registers; this leaves out the repeats.
  unsigned elements() const { return extent().outer * extent().inner / 32; }
  unsigned registerBits() const { return type.bits() == 64 ? 64 : 32; }
  unsigned elementsPerRegister() const { return registerBits() / type.bits(); }
  unsigned registers() const { return elements() / elementsPerRegister(); }

  /// Whether the matrix is made of whole tiles, as in every form that PTX has.
  bool isValid() const;

  /// Lane `4 * g + t` holds the place of lane 0, plus `g` times that of lane 4, plus `t` times that of lane 1.
  Place placeOf(unsigned lane, unsigned element) const;
};

/// The fragments of an `mma` or a `wmma.mma`.
struct MatrixProduct {
  Fragment d, a, b, c;
};

/// Nothing if the instruction's types, shape and operands do not fit together.
std::optional<MatrixProduct> productOf(const Instruction& instruction);

/// A `wgmma`. Each of the four warps of a warpgroup has 16 rows of A and of the sums, in the fragments of `mma`.
struct WarpgroupProduct {
  static constexpr unsigned kWarps = 4, kRowsOfWarp = 16, kMostColumns = 256;
  /// Along k, a factor has this many bytes whatever its type.
  static constexpr unsigned kDepthBytes = 32;
  // Where among the words of `jit::Operands` a thread hands in its part. A is a descriptor or four registers.
  static constexpr unsigned kA = 0, kB = 4, kKeepsSums = 6, kSums = 7;

  unsigned n = 0, k = 0;
  Type d, a, b;
  bool hasAInRegisters = false;
  bool negates = false, saturates = false;
  bool transposesA = false, transposesB = false;

  unsigned sumRegisters() const { return n * d.bits() / 64; }
};

/// Nothing if the instruction's types, shape and operands do not fit together.
std::optional<WarpgroupProduct> warpgroupProductOf(const Instruction& instruction);

/// What the tensor cores do for one warp.
struct TensorWork {
  unsigned fmas = 0;
  unsigned bits = 0;  ///< Of a factor's elements. Single bits count as the bytes that hold them.
};

/// No work for an instruction that is no matrix product.
TensorWork tensorWorkOf(const Instruction& instruction);

}  // namespace warpscope::ptx
