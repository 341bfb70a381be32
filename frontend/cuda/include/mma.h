// WMMA: a warp multiplies small matrices on the tensor cores. Each lane holds a fragment of each matrix.
#ifndef __CUDA_MMA_H__
#define __CUDA_MMA_H__

#include "cuda_bf16.h"
#include "cuda_fp16.h"

#ifdef __CUDA__

namespace nvcuda {
namespace wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

namespace precision {
struct tf32;
}

}  // namespace wmma
}  // namespace nvcuda

#include "warpscope/matrix_instructions.h"

namespace nvcuda {
namespace wmma {

template <class Use, int M, int N, int K, class Element, class Layout = void>
class fragment {
 public:
  typedef __warpscope::wmma::Matrix<Use, M, N, K, Element> __Matrix;
  typedef Element element_type;
  typedef typename __Matrix::Stored storage_element_type;
  enum { num_elements = __Matrix::kElements, num_storage_elements = num_elements };

  __align__(sizeof(storage_element_type) < 4 ? 4 : sizeof(storage_element_type)) storage_element_type x[num_elements];
};

template <class Use, int M, int N, int K, class Element, class Layout>
__WARPSCOPE_DEVICE void fill_fragment(fragment<Use, M, N, K, Element, Layout>& matrix,
                                      typename __warpscope::wmma::Matrix<Use, M, N, K, Element>::Stored value) {
#pragma unroll
  for (int i = 0; i < matrix.num_elements; ++i) matrix.x[i] = value;
}

template <class Use, int M, int N, int K, class Element, class Layout>
__WARPSCOPE_DEVICE void load_matrix_sync(
    fragment<Use, M, N, K, Element, Layout>& factor,
    const typename __warpscope::wmma::Matrix<Use, M, N, K, Element>::Stored* memory, unsigned stride) {
  __warpscope::wmma::load<__warpscope::wmma::Order<Layout>::kByColumns>(factor, memory, stride);
}

template <int M, int N, int K, class Element>
__WARPSCOPE_DEVICE void load_matrix_sync(fragment<accumulator, M, N, K, Element>& sum, const Element* memory,
                                         unsigned stride, layout_t layout) {
  layout == mem_row_major ? __warpscope::wmma::load<0>(sum, memory, stride)
                          : __warpscope::wmma::load<1>(sum, memory, stride);
}

template <int M, int N, int K, class Element>
__WARPSCOPE_DEVICE void store_matrix_sync(Element* memory, const fragment<accumulator, M, N, K, Element>& sum,
                                          unsigned stride, layout_t layout) {
  typedef __warpscope::wmma::Matrix<accumulator, M, N, K, Element> Matrix;
  const auto registers = __warpscope::wmma::registersOf(sum);
  layout == mem_row_major ? Matrix::template store<0>(memory, registers.at, stride)
                          : Matrix::template store<1>(memory, registers.at, stride);
}

/// d = a b + c. Only integers can saturate.
template <int M, int N, int K, class D, class Factor, class LayoutA, class LayoutB, class C>
__WARPSCOPE_DEVICE void mma_sync(fragment<accumulator, M, N, K, D>& d,
                                 const fragment<matrix_a, M, N, K, Factor, LayoutA>& a,
                                 const fragment<matrix_b, M, N, K, Factor, LayoutB>& b,
                                 const fragment<accumulator, M, N, K, C>& c, bool saturate = false) {
  using namespace __warpscope::wmma;
  constexpr int kLayouts = 2 * Order<LayoutA>::kByColumns + Order<LayoutB>::kByColumns;
  decltype(registersOf(d)) result;
  Product<M, N, K, D, Factor, C>::template run<kLayouts>(result.at, registersOf(a).at, registersOf(b).at,
                                                         registersOf(c).at, saturate);
  setRegisters(d, result);
}

__WARPSCOPE_DEVICE float __float_to_tf32(float value) {
  unsigned bits;
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(value));
  return __uint_as_float(bits);
}

}  // namespace wmma
}  // namespace nvcuda

#endif
#endif
