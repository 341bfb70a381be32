#pragma once

#include <cstdint>

#include "sim/base/host_vectors.hpp"

// Eight lanes' values as one of the compiler's vectors, for the few loops that compilers vectorise badly by themselves.

namespace warpscope {

template <typename T, unsigned Count>
struct VectorOf {
  using Type [[gnu::vector_size(sizeof(T) * Count)]] = T;
  using InMemory [[gnu::vector_size(sizeof(T) * Count), gnu::aligned(1), gnu::may_alias]] = T;
};

template <typename T, unsigned Count>
using Vector = typename VectorOf<T, Count>::Type;

template <typename T>
using Strip = Vector<T, 8>;

template <typename T>
WARPSCOPE_INLINE typename VectorOf<T, 8>::InMemory& stripAt(void* place) {
  return *static_cast<typename VectorOf<T, 8>::InMemory*>(place);
}

template <typename T>
WARPSCOPE_INLINE const typename VectorOf<T, 8>::InMemory& stripAt(const void* place) {
  return *static_cast<const typename VectorOf<T, 8>::InMemory*>(place);
}

WARPSCOPE_INLINE bool isZero(const Strip<uint32_t>& strip) {
  const auto words = reinterpret_cast<Vector<uint64_t, 4>>(strip);
  return (words[0] | words[1] | words[2] | words[3]) == 0;
}

}  // namespace warpscope
