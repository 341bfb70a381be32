// Shared memory across a cluster, and programmatic dependent launch.
#include "hopper.cuh"

#define PAIRS __global__ void __cluster_dims__(2)
#define SYNC cg::this_cluster().sync()
#define OTHER(pointer) cg::this_cluster().map_shared_rank(pointer, cg::this_cluster().block_rank() ^ 1)

PAIRS exchangeInRounds(int* out) {
  __shared__ int words[kThreads];
  words[OWN] = THREAD;
  for (int round = 0; round < 5; ++round) {
    SYNC;
    const int value = OTHER(words)[MIRROR];
    SYNC;
    words[OWN] = value + 1;
  }
  assert(words[OWN] == (blockIdx.x ^ 1) * kThreads + MIRROR + 5);
}
PAIRS throughGlobalMemory(int* out) {
  out[THREAD] = 1;
  SYNC;
  out[2048 + THREAD] = out[THREAD ^ kThreads];
}
PAIRS onlyWithinItsCluster(int* out) {
  out[THREAD] = 1;
  SYNC;
  out[2048 + THREAD] = out[THREAD ^ 2 * kThreads];  // expect: data-race
}
PAIRS histogram(int* out) {
  __shared__ int bins[kThreads];
  bins[OWN] = 0;
  SYNC;
  atomicAdd(cg::this_cluster().map_shared_rank(bins, OWN % 2) + OWN / 2, 1);
  SYNC;
  out[THREAD] = atomicAdd(out + 2048, bins[OWN]);
}
PAIRS blockBarrierIsNotEnough(int* out) {
  __shared__ int words[kThreads];
  words[OWN] = 0;
  SYNC;
  words[OWN] = 1;
  __syncthreads();
  out[THREAD] = OTHER(words)[OWN];  // expect: data-race
  SYNC;
}
PAIRS mayNotHaveStarted(int* out) {
  __shared__ int words[kThreads];
  OTHER(words)[OWN] = 1;  // expect: missing-wait
  SYNC;
  out[THREAD] = words[OWN];
}
PAIRS mayHaveExited(int* out) {
  __shared__ int words[kThreads];
  words[OWN] = 1;
  SYNC;
  out[THREAD] = OTHER(words)[OWN];  // expect: missing-wait
}
PAIRS neverWritten(int* out) {
  __shared__ int words[2 * kThreads];
  words[OWN] = 1;
  SYNC;
  out[THREAD] = OTHER(words)[kThreads + OWN];  // expect: uninitialized-read
  SYNC;
}
PAIRS pastTheEnd(int* out) {
  __shared__ int words[kThreads], more[kThreads];
  words[OWN] = more[OWN] = 1;
  SYNC;
  out[THREAD] = OTHER(words)[OWN + 1] + more[MIRROR];  // expect: out-of-bounds
  SYNC;
}
PAIRS arrivesTwice(int*) {
  cg::this_cluster().barrier_arrive();
  SYNC;  // expect: barrier-divergence
}
PAIRS storeNotAwaited(int* out) {
  __shared__ int words[kThreads];
  __shared__ Mbarrier filled;
  prepare(&filled, 1);
  SYNC;
  if (OWN == 0) EXPECT(&filled, int(sizeof words));
  PTX("st.async.shared::cluster.mbarrier::complete_tx::bytes.u32 [%0], %1, [%2];" ::AT(OTHER(words + OWN)), "r"(OWN),
      AT(OTHER(&filled)));
  SYNC;
  out[THREAD] = words[OWN];  // expect: missing-wait
  WAIT(&filled, 0);
  out[THREAD] += words[MIRROR];
}

__global__ void primary(int* data) {
  const int first = data[2048 + THREAD];
  cudaTriggerProgrammaticLaunchCompletion();
  data[THREAD] = first + data[1024 + THREAD];
}
__global__ void waitsFirst(int* data) {
  data[2048 + THREAD] = data[1024 + THREAD];
  if (OWN == 0) cudaGridDependencySynchronize();
  __syncthreads();
  data[THREAD] += 1;
}
__global__ void readsBeforeWait(int* data) {
  const int early = *(volatile int*)(data + THREAD);  // expect: missing-wait
  cudaGridDependencySynchronize();
  data[3072 + THREAD] = early;
}
__global__ void overwritesInput(int* data) {
  data[1024 + THREAD] = 1;  // expect: missing-wait
}

int main() {
  for (const auto kernel :
       {exchangeInRounds, throughGlobalMemory, onlyWithinItsCluster, histogram, blockBarrierIsNotEnough,
        mayNotHaveStarted, mayHaveExited, neverWritten, pastTheEnd, arrivesTwice, storeNotAwaited})
    kernel<<<8, kThreads>>>(Ints());

  cudaLaunchAttribute early = {cudaLaunchAttributeProgrammaticStreamSerialization};
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t configuration{dim3(2), dim3(kThreads), 0, nullptr, &early, 1};
  for (const auto secondary : {waitsFirst, readsBeforeWait, overwritesInput}) {
    const Ints data;
    primary<<<2, kThreads>>>(data);
    cudaLaunchKernelEx(&configuration, secondary, (int*)data);
  }
}
