// What the host passes to the kernels that stand in for cuBLASLt.
#pragma once

#include "cublas_arguments.h"

namespace cublas_stand_in {

enum class Activation { None, Relu, Gelu, GeluGradient };

/// What is done to each element of a product. Both arrays have D's type, and are null if they are not used.
struct Epilogue {
  Activation activation = Activation::None;
  const void* bias = nullptr;  ///< One for each row.
  long long biasStride = 0;
  void* input = nullptr;  ///< The input of GELU, which it writes and its gradient reads.
  Layout inputLayout;
};

}  // namespace cublas_stand_in
