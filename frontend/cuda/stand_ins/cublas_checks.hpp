#pragma once

// Checks the arguments that many BLAS routines have, and puts them in the form that the kernels take.

#include "frontend/cuda/stand_ins/cublas_context.hpp"

namespace warpscope::cuda::blas {

using cublas_stand_in::Layout;
using cublas_stand_in::Scalar;

/// A type as the name of a kernel spells it.
template <typename T>
constexpr const char* kNameOf = std::is_same_v<T, float>     ? "float"
                                : std::is_same_v<T, double>  ? "double"
                                : std::is_same_v<T, float2>  ? "float2"
                                : std::is_same_v<T, double2> ? "double2"
                                : std::is_same_v<T, int>     ? "int"
                                                             : "__half";

inline uint32_t blocksFor(uint64_t items, uint64_t perBlock) { return (items + perBlock - 1) / perBlock; }

template <typename T>
std::string named(const char* kernel) {
  return fmt::format("{}<{}>", kernel, kNameOf<T>);
}

/// Launches a thread for each item, if there are any.
template <typename... Arguments>
void launchEach(StandInLibrary& library, int64_t items, cudaStream_t stream, const std::string& kernel,
                Arguments... arguments) {
  using cublas_stand_in::kThreads;
  if (items > 0) library.launch(kernel, {blocksFor(items, kThreads)}, {kThreads}, stream, arguments...);
}

void requireSizes(std::initializer_list<int> sizes);

/// The real library would crash if it were not.
void requireOnHost(const void* pointer, const char* name, const char* library = "cuBLAS",
                   const char* deviceMode = "CUBLAS_POINTER_MODE_DEVICE with cublasSetPointerMode");

/// `wording` is that of `requireOnHost`.
template <typename T>
Scalar<T> scalarIn(bool onDevice, const T* pointer, const char* name, auto... wording) {
  if (onDevice && pointer != nullptr) return {{}, pointer};
  requireOnHost(pointer, name, wording...);
  return {*pointer, nullptr};
}

template <typename T>
Scalar<T> scalarAt(const BlasContext& context, const T* pointer, const char* name) {
  return scalarIn(context.pointerMode == CUBLAS_POINTER_MODE_DEVICE, pointer, name);
}

/// `rows` and `columns` are those after the operation.
Layout layoutOf(const char* name, int leading, cublasOperation_t operation, int rows, int columns);

}  // namespace warpscope::cuda::blas
