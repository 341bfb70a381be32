// The instructions behind mma.h. They are clang's builtins.
#pragma once

namespace __warpscope {
namespace wmma {

using namespace nvcuda::wmma;

template <class Layout>
struct Order;
template <>
struct Order<row_major> {
  enum { kByColumns = 0 };
};
template <>
struct Order<col_major> {
  enum { kByColumns = 1 };
};

// These are defined only for the shapes and types that the card has.
template <class Use, int M, int N, int K, class Element>
struct Matrix;
template <int M, int N, int K, class D, class Factor, class C>
struct Product;

#define __WARPSCOPE_MATRIX(Use, M, N, K, Element, StoredAs, Word, elements, loader, ...) \
  template <>                                                                            \
  struct Matrix<Use, M, N, K, Element> {                                                 \
    typedef StoredAs Stored;                                                             \
    enum { kElements = elements };                                                       \
    struct Registers {                                                                   \
      Word at[elements * sizeof(Stored) / sizeof(Word)];                                 \
    };                                                                                   \
    template <int ByColumns>                                                             \
    __WARPSCOPE_DEVICE void load(Word* to, const Stored* from, unsigned stride) {        \
      loader(to, (const Word*)from, stride, ByColumns);                                  \
    }                                                                                    \
    __VA_ARGS__                                                                          \
  };
#define __WARPSCOPE_SUM(M, N, K, Element, Word, loader, storer)                                                \
  __WARPSCOPE_MATRIX(                                                                                          \
      accumulator, M, N, K, Element, Element, Word, M* N / 32, loader,                                         \
      template <int ByColumns> __WARPSCOPE_DEVICE void store(Element* to, const Word* from, unsigned stride) { \
        storer((Word*)to, (Word*)from, stride, ByColumns);                                                     \
      })
#define __WARPSCOPE_FACTORS(M, N, K, Element, Stored, Word, stem, suffix)                        \
  __WARPSCOPE_MATRIX(matrix_a, M, N, K, Element, Stored, Word, M* K / 32, stem##_ld_a##suffix, ) \
  __WARPSCOPE_MATRIX(matrix_b, M, N, K, Element, Stored, Word, K* N / 32, stem##_ld_b##suffix, )
#define __WARPSCOPE_PRODUCT(M, N, K, D, Factor, C, builtin, canSaturate)                                    \
  template <>                                                                                               \
  struct Product<M, N, K, D, Factor, C> {                                                                   \
    template <int Layouts, class WordD, class Word, class WordC>                                            \
    __WARPSCOPE_DEVICE void run(WordD* d, const Word* a, const Word* b, const WordC* c, bool saturate) {    \
      canSaturate&& saturate ? builtin(d, a, b, c, Layouts, canSaturate) : builtin(d, a, b, c, Layouts, 0); \
    }                                                                                                       \
  };

// A factor of halves always fills eight registers, and repeats its elements to do so.
#define __WARPSCOPE_SINCE_TURING(M, N, shape)                                                   \
  __WARPSCOPE_MATRIX(matrix_a, M, N, 16, __half, __half, int, 16, __hmma_##shape##_ld_a, )      \
  __WARPSCOPE_MATRIX(matrix_b, M, N, 16, __half, __half, int, 16, __hmma_##shape##_ld_b, )      \
  __WARPSCOPE_FACTORS(M, N, 16, signed char, signed char, int, __imma_##shape, _s8)             \
  __WARPSCOPE_FACTORS(M, N, 16, unsigned char, unsigned char, int, __imma_##shape, _u8)         \
  __WARPSCOPE_SUM(M, N, 16, __half, int, __hmma_##shape##_ld_c_f16, __hmma_##shape##_st_c_f16)  \
  __WARPSCOPE_SUM(M, N, 16, float, float, __hmma_##shape##_ld_c_f32, __hmma_##shape##_st_c_f32) \
  __WARPSCOPE_SUM(M, N, 16, int, int, __imma_##shape##_ld_c, __imma_##shape##_st_c_i32)         \
  __WARPSCOPE_PRODUCT(M, N, 16, __half, __half, __half, __hmma_##shape##_mma_f16f16, 0)         \
  __WARPSCOPE_PRODUCT(M, N, 16, __half, __half, float, __hmma_##shape##_mma_f16f32, 0)          \
  __WARPSCOPE_PRODUCT(M, N, 16, float, __half, __half, __hmma_##shape##_mma_f32f16, 0)          \
  __WARPSCOPE_PRODUCT(M, N, 16, float, __half, float, __hmma_##shape##_mma_f32f32, 0)           \
  __WARPSCOPE_PRODUCT(M, N, 16, int, signed char, int, __imma_##shape##_mma_s8, 1)              \
  __WARPSCOPE_PRODUCT(M, N, 16, int, unsigned char, int, __imma_##shape##_mma_u8, 1)
#define __WARPSCOPE_SINCE_AMPERE(M, N, shape)                                            \
  __WARPSCOPE_FACTORS(M, N, 16, __nv_bfloat16, __nv_bfloat16, int, __mma_bf16_##shape, ) \
  __WARPSCOPE_PRODUCT(M, N, 16, float, __nv_bfloat16, float, __mma_bf16_##shape##_mma_f32, 0)

__WARPSCOPE_SINCE_TURING(16, 16, m16n16k16)
__WARPSCOPE_SINCE_TURING(32, 8, m32n8k16)
__WARPSCOPE_SINCE_TURING(8, 32, m8n32k16)

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
__WARPSCOPE_SINCE_AMPERE(16, 16, m16n16k16)
__WARPSCOPE_SINCE_AMPERE(32, 8, m32n8k16)
__WARPSCOPE_SINCE_AMPERE(8, 32, m8n32k16)
__WARPSCOPE_FACTORS(16, 16, 8, precision::tf32, float, int, __mma_tf32_m16n16k8, )
__WARPSCOPE_SUM(16, 16, 8, float, float, __mma_tf32_m16n16k8_ld_c, __mma_m16n16k8_st_c_f32)
__WARPSCOPE_PRODUCT(16, 16, 8, float, precision::tf32, float, __mma_tf32_m16n16k8_mma_f32, 0)
__WARPSCOPE_FACTORS(8, 8, 4, double, double, double, __dmma_m8n8k4, )
__WARPSCOPE_SUM(8, 8, 4, double, double, __dmma_m8n8k4_ld_c, __dmma_m8n8k4_st_c_f64)
__WARPSCOPE_PRODUCT(8, 8, 4, double, double, double, __dmma_m8n8k4_mma_f64, 0)
#endif

#undef __WARPSCOPE_SINCE_AMPERE
#undef __WARPSCOPE_SINCE_TURING
#undef __WARPSCOPE_PRODUCT
#undef __WARPSCOPE_FACTORS
#undef __WARPSCOPE_SUM
#undef __WARPSCOPE_MATRIX

template <class Fragment>
__WARPSCOPE_DEVICE typename Fragment::__Matrix::Registers registersOf(const Fragment& matrix) {
  typename Fragment::__Matrix::Registers registers;
  __builtin_memcpy(&registers, matrix.x, sizeof registers);
  return registers;
}

// Clang 19 does not know that the whole warp must execute these builtins, and might move one into the branch that uses
// its result. An empty statement that uses the result holds it in place.
__WARPSCOPE_DEVICE void pin(int word) { asm volatile("" ::"r"(word)); }
__WARPSCOPE_DEVICE void pin(float word) { asm volatile("" ::"f"(word)); }
__WARPSCOPE_DEVICE void pin(double word) { asm volatile("" ::"d"(word)); }

template <class Fragment>
__WARPSCOPE_DEVICE void setRegisters(Fragment& matrix, const typename Fragment::__Matrix::Registers& registers) {
  pin(registers.at[0]);
  __builtin_memcpy((void*)matrix.x, &registers, sizeof registers);
}

template <int ByColumns, class Fragment, class Stored>
__WARPSCOPE_DEVICE void load(Fragment& matrix, const Stored* memory, unsigned stride) {
  typename Fragment::__Matrix::Registers registers;
  Fragment::__Matrix::template load<ByColumns>(registers.at, memory, stride);
  setRegisters(matrix, registers);
}

}  // namespace wmma
}  // namespace __warpscope
