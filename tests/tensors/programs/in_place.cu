// Each block copies the other's tile to its own place. That is a race if the argument makes both tensors one.
#include <cuda.h>

#include <cstdint>
#include <string>

constexpr int kWords = 64;

__device__ uint32_t at(const void* pointer) { return __cvta_generic_to_shared(pointer); }

struct Maps {
  CUtensorMap from, to;
};

template <bool ByThread>
__global__ void swaps(const __grid_constant__ Maps maps, int* to) {
  __shared__ __align__(128) int tile[kWords];
  __shared__ uint64_t full;
  asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" ::"r"(at(&full)) : "memory");
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(at(&full)), "n"(4 * kWords) : "memory");
  asm volatile("cp.async.bulk.tensor.1d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2}], [%3];"
               ::"r"(at(tile)), "l"(&maps.from), "r"((1 - blockIdx.x) * kWords), "r"(at(&full)) : "memory");
  asm volatile("{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], 0; @!p bra again; }" ::"r"(at(&full)) : "memory");
  if constexpr (ByThread) {
    for (int i = 0; i < kWords; ++i) to[blockIdx.x * kWords + i] = tile[i];
  } else {
    asm volatile("cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [%0, {%1}], [%2];"
                 ::"l"(&maps.to), "r"(blockIdx.x * kWords), "r"(at(tile)) : "memory");
    asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::: "memory");
  }
}

CUtensorMap mapOf(int* words) {
  const cuuint64_t extent = 2 * kWords, noStride = 0;
  const cuuint32_t box = kWords, step = 1;
  CUtensorMap map;
  cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_INT32, 1, words, &extent, &noStride, &box, &step,
                         CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_NONE,
                         CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  return map;
}

int main(int, char** arguments) {
  int *from, *other;
  cudaMalloc(&from, 2 * kWords * sizeof(int));
  cudaMalloc(&other, 2 * kWords * sizeof(int));
  cudaMemset(from, 0, 2 * kWords * sizeof(int));
  int* const to = arguments[1] == std::string("same") ? from : other;
  swaps<false><<<2, 1>>>({mapOf(from), mapOf(to)}, to);
  swaps<true><<<2, 1>>>({mapOf(from), mapOf(to)}, to);
  cudaFree(from);
  cudaFree(other);
}
