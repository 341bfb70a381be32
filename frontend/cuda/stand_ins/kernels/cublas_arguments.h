// What the host passes to the kernels that stand in for cuBLAS.
#pragma once

namespace cublas_stand_in {

constexpr unsigned kThreads = 256, kMostPartials = 256;

/// An alpha or a beta, which the program may keep on the device.
template <typename T>
struct Scalar {
  T value;
  const T* onDevice;
};

/// Where the matrices of a batch are: `stride` elements apart, unless a list of pointers says where.
struct Layout {
  int leading = 0;
  bool transposed = false, conjugated = false;
  long long stride = 0;
};

enum class Reduction { Dot, ConjugatedDot, AbsoluteSum, Norm, Largest, Smallest };

/// Part of a reduction: a sum's real and imaginary parts, a norm's scale and sum of squares, or a size and its index.
struct Partial {
  double first, second;
};

/// How a reduction's result is stored.
enum class ResultType { Float, Double, Complex, DoubleComplex, Index };

/// Each thread of `gemm` computes a square of this many rows and columns.
constexpr int kPatch = 4, kGemmWarps = 4;

}  // namespace cublas_stand_in
