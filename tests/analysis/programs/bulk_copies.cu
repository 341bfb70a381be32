// Copies whose global side, whose end or whose mbarrier is mistreated, and a pipeline that does it all right.
#include <cuda_pipeline.h>

#include "hopper.cuh"

constexpr int kBytes = kThreads * sizeof(int), kRounds = 6;

__global__ void sourceOverwritten(int* data, int* out) {
  __shared__ int tile[kThreads];
  __pipeline_memcpy_async(tile + OWN, data + OWN, sizeof(int));
  __pipeline_commit();
  data[OWN] = 0;  // expect: missing-wait
  __pipeline_wait_prior(0);
  out[OWN] = tile[OWN];
}
__global__ void inPlace(int* data, int*) {
  __shared__ int tile[kThreads];
  __pipeline_memcpy_async(tile + OWN, data + OWN, sizeof(int));
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
  data[MIRROR] = tile[OWN] + 1;
}
__global__ void twoCopiesToOnePlace(int* in, int* out) {
  __shared__ int tile[kThreads];
  __pipeline_memcpy_async(tile + OWN, in + OWN, sizeof(int));
  __pipeline_memcpy_async(tile + OWN, in + MIRROR, sizeof(int));  // expect: missing-wait
  __pipeline_commit();
  __pipeline_wait_prior(0);
  out[OWN] = tile[OWN];
}
__global__ void sameCopyTwiceAndOneLeftOver(int* in, int* out) {
  __shared__ int tile[kThreads], unused[kThreads];
  for (int i = 0; i < 2; ++i) __pipeline_memcpy_async(tile + OWN, in + OWN, sizeof(int));
  __pipeline_commit();
  __pipeline_memcpy_async(unused + OWN, in + OWN, sizeof(int));
  __pipeline_commit();
  __pipeline_wait_prior(1);
  out[OWN] = tile[OWN];
}

__device__ void fill(int* tile) {
  tile[OWN] = OWN;
  PTX("fence.proxy.async;" ::);
  __syncthreads();
}
__global__ void destinationReadTooSoon(int* data, int* out) {
  __shared__ __align__(16) int tile[kThreads];
  fill(tile);
  if (OWN == 0) BULK_OUT(data, tile, kBytes);
  PTX("cp.async.bulk.wait_group.read 0;" ::);
  __syncthreads();
  out[OWN] = data[OWN];  // expect: missing-wait
}
__global__ void destinationReadAfterWait(int* data, int* out) {
  __shared__ __align__(16) int tile[kThreads];
  fill(tile);
  if (OWN == 0) BULK_OUT(data, tile, kBytes);
  PTX("cp.async.bulk.wait_group 0; fence.proxy.async;" ::);
  __syncthreads();
  out[OWN] = data[OWN];
}
__global__ void endsUnderStore(int* data, int*) {
  __shared__ __align__(16) int tile[kThreads];
  fill(tile);
  if (OWN == 0) BULK_OUT(data, tile, kBytes);  // expect: missing-wait
}
__global__ void reductionsInAnyOrder(int* data, int*) {
  __shared__ __align__(16) int tile[kThreads];
  fill(tile);
  if (OWN < 2) PTX("cp.reduce.async.bulk.global.shared::cta.bulk_group.add.s32 [%0], [%1], 256;" ::"l"(data), AT(tile));
  PTX("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::);
  __syncthreads();
  assert(data[OWN] == 2 * OWN);
}

__global__ void tooFewBytesExpected(int* in, int* out) {
  __shared__ __align__(16) int tiles[2][kThreads];
  __shared__ Mbarrier filled;
  prepare(&filled, 1);
  if (OWN == 0) {
    EXPECT(&filled, kBytes);
    BULK_IN(tiles[0], in, kBytes, &filled);
    BULK_IN(tiles[1], in, kBytes, &filled);  // expect: missing-wait
  }
  WAIT(&filled, 0);
  out[OWN] = tiles[0][OWN];
  out[OWN] += tiles[1][OWN];  // expect: missing-wait
}
__global__ void oneWarpDoesNotWait(int* in, int* out) {
  __shared__ __align__(16) int tile[kThreads];
  __shared__ Mbarrier filled;
  prepare(&filled, 1);
  if (OWN == 0) {
    EXPECT(&filled, kBytes);
    BULK_IN(tile, in, kBytes, &filled);
  }
  if (OWN < 32) WAIT(&filled, 0);
  out[OWN] = tile[OWN];  // expect: missing-wait
}

/// One warp fetches tiles into two stages, and two others use them.
__global__ void producerAndConsumers(int* in, int* out) {
  __shared__ __align__(16) int stages[2][kThreads];
  __shared__ Mbarrier full[2], empty[2];
  for (int stage = 0; stage < 2; ++stage) prepare(full + stage, 1), prepare(empty + stage, kThreads);
  for (int round = 0; round < kRounds; ++round) {
    const int stage = round % 2, parity = round / 2 % 2;
    if (OWN == kThreads) {
      WAIT(empty + stage, parity ^ 1);
      EXPECT(full + stage, kBytes);
      BULK_IN(stages[stage], in + round * kThreads, kBytes, full + stage);
    } else if (OWN < kThreads) {
      WAIT(full + stage, parity);
      out[blockIdx.x * kThreads + OWN] += stages[stage][MIRROR];
      ARRIVE(empty + stage);
    }
  }
}

__global__ void noBarrierAfterInit(int*, int*) {
  __shared__ Mbarrier barrier;
  if (OWN == 0) INIT(&barrier, kThreads);
  ARRIVE(&barrier);  // expect: mbarrier-misuse
}
__global__ void wordIsRead(int*, int* out) {
  __shared__ Mbarrier barrier;
  prepare(&barrier, 1);
  out[OWN] = barrier;  // expect: mbarrier-misuse
}
__global__ void wordIsOverwritten(int*, int*) {
  __shared__ Mbarrier barrier;
  prepare(&barrier, 1);
  if (OWN == 0) barrier = 7;
  if (OWN == 0) ARRIVE(&barrier);  // expect: mbarrier-misuse
}
__global__ void usedAfterInvalidation(int*, int*) {
  __shared__ Mbarrier barrier;
  prepare(&barrier, 1);
  if (OWN == 0) PTX("mbarrier.inval.shared.b64 [%0];" ::AT(&barrier));
  if (OWN == 0) ARRIVE(&barrier);  // expect: mbarrier-misuse
}
__global__ void lastToLeaveInvalidates(int*, int*) {
  __shared__ Mbarrier barrier;
  __shared__ int gone;
  if (OWN == 0) gone = 0;
  prepare(&barrier, kThreads);
  ARRIVE(&barrier);
  if (atomicAdd(&gone, 1) == kThreads - 1) PTX("mbarrier.inval.shared.b64 [%0];" ::AT(&barrier));
}
__global__ void eachWarpArrivesForOne(int*, int*) {
  __shared__ Mbarrier barrier;
  prepare(&barrier, 1);
  if (OWN % 32 == 0) ARRIVE(&barrier);  // expect: mbarrier-misuse
  __syncthreads();
  WAIT(&barrier, 0);
}

int main() {
  for (const auto kernel :
       {sourceOverwritten, inPlace, twoCopiesToOnePlace, sameCopyTwiceAndOneLeftOver, destinationReadTooSoon,
        destinationReadAfterWait, endsUnderStore, reductionsInAnyOrder, tooFewBytesExpected, oneWarpDoesNotWait,
        noBarrierAfterInit, wordIsRead, wordIsOverwritten, usedAfterInvalidation, lastToLeaveInvalidates,
        eachWarpArrivesForOne})
    kernel<<<1, kThreads>>>(Ints(), Ints());
  producerAndConsumers<<<3, kThreads + 32>>>(Ints(), Ints());
}
