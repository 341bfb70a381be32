// A pipeline of tensor copies and `wgmma`, in a cluster of two blocks that share B. The argument names a bug to make.
#include <cuda.h>
#include <cuda_fp16.h>

#include <cstdint>
#include <cstdio>
#include <cstring>
#include <vector>

enum Bug {
  kNone, kNoWaitForLoad, kTooFewBytes, kNoWaitForFree, kFreedTooSoon, kSumsTooSoon, kNoCommit, kNoWgmmaFence,
  kNoProxyFence, kNoBarrier, kNoWaitForStore, kTileReused, kThreeWarps, kPastTheTile, kMapInLocal, kTensorTooLarge
};
constexpr int kRounds = 4, kDepth = 16, kColumns = 8, kConsumers = 128;

__device__ uint32_t at(const void* pointer) { return __cvta_generic_to_shared(pointer); }
__device__ uint64_t describe(const half* tile) { return (at(tile) & 0x3ffff) >> 4 | 16ULL << 32 | 3ULL << 62; }
__device__ void wait(uint64_t* barrier, int phase) {
  asm volatile("{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra again; }"
               ::"r"(at(barrier)), "r"(phase % 2) : "memory");
}
__device__ void meetInCluster() { asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory"); }
__device__ void meetConsumers() { asm volatile("bar.sync 1, 128;" ::: "memory"); }

#define LOAD "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"

__global__ void __cluster_dims__(2) multiply(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b,
                                             const __grid_constant__ CUtensorMap c, Bug bug) {
  __shared__ __align__(256) half ofA[64 * kDepth], ofB[kColumns * kDepth];
  __shared__ __align__(128) float ofC[64 * kColumns];
  __shared__ uint64_t full, free;
  if (threadIdx.x == 0) {
    asm volatile("mbarrier.init.shared.b64 [%0], 1; mbarrier.init.shared.b64 [%1], 2;" ::"r"(at(&full)), "r"(at(&free)) : "memory");
    asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
  }
  meetInCluster();

  const int rounds = bug == kNoWaitForLoad || bug == kTooFewBytes ? 1 : kRounds;
  if (threadIdx.x == kConsumers) {
    CUtensorMap copy;
    if (bug == kMapInLocal) copy = a;
    for (int round = 0; round < rounds; ++round) {
      if (round > 0) wait(bug == kNoWaitForFree ? &full : &free, round - 1);
      const int bytes = sizeof ofA + (bug == kTooFewBytes ? 0 : sizeof ofB);
      asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(at(&full)), "r"(bytes) : "memory");
      asm volatile(LOAD " [%0], [%1, {%2, %3}], [%4];" ::"r"(at(ofA)), "l"(bug == kMapInLocal ? &copy : &a), "r"(round * kDepth), "r"(blockIdx.x * 64), "r"(at(&full)) : "memory");  // load
      if (blockIdx.x == 0)
        asm volatile(LOAD ".multicast::cluster [%0], [%1, {%2, 0}], [%3], %4;" ::"r"(at(ofB)), "l"(&b), "r"(round * kDepth), "r"(at(&full)), "h"(uint16_t{3}) : "memory");  // multicast
    }
  } else if (threadIdx.x < (bug == kThreeWarps ? 96 : kConsumers)) {
    // One thread speaks for the warpgroup, to each block.
    const auto release = [&] {
      if (threadIdx.x < 2)
        asm volatile("{ .reg .b32 to; mapa.shared::cluster.u32 to, %0, %1; mbarrier.arrive.release.cluster.shared::cluster.b64 _, [to]; }" ::"r"(at(&free)), "r"(threadIdx.x) : "memory");
    };
    float d[4] = {}, early = 0;
    for (int round = 0; round < rounds; ++round) {
      if (bug != kNoWaitForLoad) wait(&full, round);
      if (bug != kNoWgmmaFence) asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
      asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %5, 1, 1, 1, 0, 0;" : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "l"(describe(ofA + (bug == kPastTheTile ? 128 : 0))), "l"(describe(ofB)));  // product
      if (bug != kNoCommit) asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
      if (bug == kSumsTooSoon) asm volatile("add.f32 %0, %0, %1;" : "+f"(early) : "f"(d[0]));  // early
      if (bug == kFreedTooSoon) release();
      asm volatile("wgmma.wait_group.sync.aligned 0;" : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])::"memory");
      if (bug != kFreedTooSoon) release();
    }

    float* const own = &ofC[(threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4) * kColumns + threadIdx.x % 4 * 2];
    for (int i = 0; i < 4; ++i) own[i / 2 * 8 * kColumns + i % 2] = d[i] + early;  // sums
    if (bug != kNoProxyFence) asm volatile("fence.proxy.async;" ::: "memory");
    if (bug != kNoBarrier && bug != kThreeWarps) meetConsumers();
    if (threadIdx.x == 0) {
      asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {0, %1}], [%2];" ::"l"(&c), "r"(blockIdx.x * 64), "r"(at(ofC)) : "memory");  // store
      asm volatile("cp.async.bulk.commit_group;" ::: "memory");
      if (bug == kTileReused) *static_cast<volatile float*>(ofC) = 0;  // reuse
      if (bug != kNoWaitForStore) asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
    }
  }
  __syncwarp();
  if (bug != kThreeWarps) meetInCluster();
}

template <typename T>
CUtensorMap mapOf(T* matrix, cuuint64_t width, cuuint64_t height, cuuint32_t boxWidth, cuuint32_t boxHeight) {
  const cuuint64_t extents[] = {width, height}, rowBytes[] = {width * sizeof(T)};
  const cuuint32_t box[] = {boxWidth, boxHeight}, steps[] = {1, 1};
  CUtensorMap map;
  cuTensorMapEncodeTiled(&map, sizeof(T) == 2 ? CU_TENSOR_MAP_DATA_TYPE_FLOAT16 : CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, matrix,
                         extents, rowBytes, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
                         sizeof(T) == 2 ? CU_TENSOR_MAP_SWIZZLE_32B : CU_TENSOR_MAP_SWIZZLE_NONE,
                         CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  return map;
}

int main(int count, char** arguments) {
  const auto bug = static_cast<Bug>(count > 1 ? atoi(arguments[1]) : 0);
  constexpr int kRows = 128, kWidth = kRounds * kDepth;
  std::vector<half> values(kRows * kWidth);
  for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i * i % 7);
  half* a;
  float* c;
  cudaMalloc(&a, values.size() * sizeof(half));
  cudaMalloc(&c, (bug == kTensorTooLarge ? kRows - 1 : kRows) * kColumns * sizeof(float));
  cudaMemcpy(a, values.data(), values.size() * sizeof(half), cudaMemcpyHostToDevice);
  multiply<<<2, kConsumers + 32>>>(mapOf(a, kWidth, kRows, kDepth, 64), mapOf(a, kWidth, kColumns, kDepth, kColumns),
                                   mapOf(c, kColumns, kRows, kColumns, 64), bug);
  if (bug != kNone) return 0;

  std::vector<float> sums(kRows * kColumns);
  cudaMemcpy(sums.data(), c, sums.size() * sizeof(float), cudaMemcpyDeviceToHost);
  for (int i = 0; i < kRows * kColumns; ++i) {
    for (int k = 0; k < kWidth; ++k)
      sums[i] -= static_cast<float>(values[i / kColumns * kWidth + k]) * static_cast<float>(values[i % kColumns * kWidth + k]);
  }
  puts(sums == std::vector<float>(sums.size()) ? "correct" : "WRONG");
  cudaFree(a);
  cudaFree(c);
}
