// Plain kernels that stand in for cuBLASLt.

#include "cublasLt_arguments.h"
#include "cublas_matrices.h"

namespace cublasLt_stand_in {

using namespace cublas_stand_in;

template <typename Stored>
__device__ Stored& at(Stored* first, Layout layout, int batch, long long row, long long column) {
  return matrixOf(first, layout, batch)[layout.transposed ? column + row * layout.leading : row + column * layout.leading];
}

// GELU is x (1 + tanh(u)) / 2, where u = sqrt(2 / pi) (x + 0.044715 x^3).
constexpr double kGeluScale = 0.7978845608028654, kGeluCubic = 0.044715;

template <typename T>
__device__ T geluTanh(T x) {
  return tanh(T(kGeluScale) * (x + T(kGeluCubic) * x * x * x));
}

template <typename T>
__device__ T geluSlope(T x) {
  const T t = geluTanh(x);
  return (1 + t + x * (1 - t * t) * T(kGeluScale) * (1 + T(3 * kGeluCubic) * x * x)) / 2;
}

/// `T` is what it computes in, and `Factor` the type of alpha and beta.
template <typename In, typename Out, typename T, typename Factor>
__global__ void matmul(int m, int n, int k, Scalar<Factor> alpha, const In* A, Layout a, const In* B, Layout b,
                       Scalar<Factor> beta, const Out* C, Layout c, Out* D, Layout d, Epilogue epilogue) {
  multiplyPatch<T>(m, n, k, alpha, A, a, B, b, [&](int batch, long long row, long long column, T scale, T sum) {
    T x = scale * sum;
    if (const T factor = valueOf(beta); factor != 0) x += factor * T(at(C, c, batch, row, column));
    if (const Out* bias = (const Out*)epilogue.bias) x += T(bias[batch * epilogue.biasStride + row]);
    Out* const input = (Out*)epilogue.input;
    if (epilogue.activation == Activation::Relu) {
      x = x < 0 ? 0 : x;
    } else if (epilogue.activation == Activation::Gelu) {
      if (input != nullptr) at(input, epilogue.inputLayout, batch, row, column) = Out(x);
      x *= (1 + geluTanh(x)) / 2;
    } else if (epilogue.activation == Activation::GeluGradient) {
      x *= geluSlope(T(at(input, epilogue.inputLayout, batch, row, column)));
    }
    at(D, d, batch, row, column) = Out(x);
  });
}

/// The gradient of a bias.
template <typename In, typename Out>
__global__ void sumRows(int rows, int columns, int batches, const In* matrix, Layout layout, Out* bias, long long stride) {
  const long long row = threadNumber() % rows, batch = threadNumber() / rows;
  if (batch >= batches) return;
  double sum = 0;
  for (int column = 0; column < columns; ++column) sum += double(at(matrix, layout, batch, row, column));
  bias[batch * stride + row] = Out(sum);
}

// Taking a kernel's address is the shortest way to have it compiled.
template <typename In, typename Out, typename T = float, typename Factor = T>
void instantiate(const void** kernels) {
  kernels[0] = (void*)matmul<In, Out, T, Factor>;
  kernels[1] = (void*)sumRows<In, Out>;
}

void instantiateAll(const void** kernels) {
  instantiate<float, float>(kernels);
  instantiate<double, double, double>(kernels);
  instantiate<__half, __half>(kernels);
  instantiate<__half, __half, float, __half>(kernels);
  instantiate<__half, float>(kernels);
  instantiate<__nv_bfloat16, __nv_bfloat16>(kernels);
  instantiate<__nv_bfloat16, float>(kernels);
}

}  // namespace cublasLt_stand_in
