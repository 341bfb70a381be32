// Asynchronous copies, and uses of shared memory before and after their waits.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda_pipeline.h>

#include "harness.cuh"

constexpr int kThreads = 64, kTiles = 4;
#define OWN threadIdx.x
#define MIRROR (kThreads - 1 - threadIdx.x)

__device__ void fetch(int* to, const int* from) { __pipeline_memcpy_async(to, from, sizeof(int)); }
__device__ unsigned addressOf(const void* shared) { return __cvta_generic_to_shared(shared); }

__global__ void noWait(const int* in, int* out) {
  __shared__ int tile[kThreads];
  fetch(tile + OWN, in + OWN);
  __pipeline_commit();
  __syncthreads();
  out[OWN] = tile[MIRROR];  // expect: missing-wait
}
__global__ void noCommit(const int* in, int* out) {
  __shared__ int tile[kThreads];
  fetch(tile + OWN, in + OWN);
  __pipeline_wait_prior(0);
  out[OWN] = tile[OWN];  // expect: missing-wait
}
__global__ void barrierBeforeWait(const int* in, int* out) {
  __shared__ int tile[kThreads];
  fetch(tile + OWN, in + OWN);
  __pipeline_commit();
  __syncthreads();
  __pipeline_wait_prior(0);
  out[OWN] = tile[MIRROR];  // expect: missing-wait
}
__global__ void storeUnderCopy(const int* in, int* out) {
  __shared__ int tile[kThreads];
  fetch(tile + OWN, in + OWN);
  __pipeline_commit();
  tile[OWN] = 1;  // expect: missing-wait
  __pipeline_wait_prior(0);
  __syncthreads();
  out[OWN] = tile[MIRROR];
}
__global__ void skippedWait(const int* in, int* out, int waiters) {
  __shared__ int tile[kThreads];
  fetch(tile + OWN, in + OWN);
  asm volatile("{ .reg .pred p; setp.lt.u32 p, %0, %1; @p cp.async.wait_all; }" ::"r"(OWN), "r"(waiters) : "memory");
  out[OWN] = tile[OWN];  // expect: missing-wait
}

template <bool kCommitsEmptyGroups>
__device__ void startRound(int (*stages)[kThreads], const int* in, int round) {
  if (round < kTiles) fetch(&stages[round % 2][OWN], in + round * kThreads + OWN);
  if (round < kTiles || kCommitsEmptyGroups) __pipeline_commit();
}
__global__ void lastTilePending(const int* in, int* out) {
  __shared__ int stages[2][kThreads];
  startRound<false>(stages, in, 0);
  for (int k = 0; k < kTiles; ++k) {
    startRound<false>(stages, in, k + 1);
    __pipeline_wait_prior(1);
    __syncthreads();
    out[THREAD] += stages[k % 2][MIRROR];  // expect: missing-wait
    __syncthreads();
  }
}
__global__ void wholePipeline(const int* in, int* out) {
  __shared__ int stages[2][kThreads];
  startRound<true>(stages, in, 0);
  for (int k = 0; k < kTiles; ++k) {
    startRound<true>(stages, in, k + 1);
    __pipeline_wait_prior(1);
    __syncthreads();
    out[THREAD] += stages[k % 2][MIRROR];
    __syncthreads();
  }
}

__global__ void ownWordAfterWaitForAll(const int* in, int* out) {
  __shared__ int tile[kThreads];
  fetch(tile + OWN, in + OWN);
  asm volatile("cp.async.wait_all;" ::: "memory");
  out[OWN] = tile[OWN];
}

__global__ void groupWaitsForOlderCopy(const int* in, int* out) {
  __shared__ int older[kThreads], newer[kThreads];
  const auto block = cooperative_groups::this_thread_block();
  cooperative_groups::memcpy_async(block, older, in, sizeof older);
  cooperative_groups::memcpy_async(block, newer, in + 1, sizeof newer);
  cooperative_groups::wait_prior<1>(block);
  out[OWN] = older[MIRROR];
  out[OWN] += newer[MIRROR];  // expect: missing-wait
  cooperative_groups::wait(block);
  out[OWN] += newer[OWN];
}

__device__ void waitAt(unsigned barrier) {
  for (unsigned done = 0; !done;) {
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0; selp.b32 %0, 1, 0, p; }"
                 : "=r"(done)
                 : "r"(barrier)
                 : "memory");
  }
}
__device__ void initialize(unsigned barrier, unsigned arrivals) {
  if (OWN == 0) asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals) : "memory");
  __syncthreads();
}

__global__ void handedOverByMbarrier(const int* in, int* out, bool waitsItself) {
  __shared__ int tile[kThreads];
  __shared__ unsigned long long filled;
  initialize(addressOf(&filled), kThreads);
  fetch(tile + OWN, in + OWN);
  if (waitsItself) {
    asm volatile("cp.async.wait_all; mbarrier.arrive.shared.b64 _, [%0];" ::"r"(addressOf(&filled)) : "memory");
  } else {
    asm volatile("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" ::"r"(addressOf(&filled)) : "memory");
  }
  waitAt(addressOf(&filled));
  out[OWN] = tile[MIRROR];
}

__device__ void fetchInBulk(int* tile, const int* in, unsigned barrier) {
  initialize(barrier, 1);
  if (OWN == 0) {
    asm volatile(
        "mbarrier.arrive.expect_tx.shared.b64 _, [%2], 256;"
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], 256, [%2];" ::"r"(
            addressOf(tile)),
        "l"(in), "r"(barrier)
        : "memory");
  }
  __syncthreads();
}
__global__ void bulkNotAwaited(const int* in, int* out) {
  __shared__ __align__(16) int tile[kThreads];
  __shared__ unsigned long long filled;
  fetchInBulk(tile, in, addressOf(&filled));
  out[OWN] = tile[MIRROR];  // expect: missing-wait
  waitAt(addressOf(&filled));
}
__global__ void bulkAwaited(const int* in, int* out) {
  __shared__ __align__(16) int tile[kThreads];
  __shared__ unsigned long long filled;
  fetchInBulk(tile, in, addressOf(&filled));
  waitAt(addressOf(&filled));
  out[OWN] = tile[MIRROR];
}

__device__ void storeInBulk(int* out, int* tile, bool waits) {
  tile[OWN] = OWN;
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
  if (OWN == 0) {
    asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 256; cp.async.bulk.commit_group;" ::"l"(out),
                 "r"(addressOf(tile))
                 : "memory");
    if (waits) asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
  }
  __syncthreads();
}
__global__ void sourceRefilledTooSoon(int* out) {
  __shared__ __align__(16) int tile[kThreads];
  storeInBulk(out, tile, false);
  tile[OWN] = 0;  // expect: missing-wait
  asm volatile("cp.async.bulk.wait_group 0;" ::: "memory");
}
__global__ void sourceRefilledAfterWait(int* out) {
  __shared__ __align__(16) int tile[kThreads];
  storeInBulk(out, tile, true);
  tile[OWN] = 0;
}

int main() {
  for (const auto kernel :
       {noWait, noCommit, barrierBeforeWait, storeUnderCopy, ownWordAfterWaitForAll, bulkNotAwaited, bulkAwaited})
    kernel<<<1, kThreads>>>(Ints(), Ints());
  groupWaitsForOlderCopy<<<1, kThreads>>>(Ints(), Ints());
  skippedWait<<<1, kThreads>>>(Ints(), Ints(), kThreads / 2);
  lastTilePending<<<1, kThreads>>>(Ints(), Ints());
  wholePipeline<<<20, kThreads>>>(Ints(), Ints());
  for (const bool waitsItself : {false, true}) handedOverByMbarrier<<<1, kThreads>>>(Ints(), Ints(), waitsItself);
  sourceRefilledTooSoon<<<1, kThreads>>>(Ints());
  sourceRefilledAfterWait<<<1, kThreads>>>(Ints());
}
