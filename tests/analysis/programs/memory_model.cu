// Scopes, acquiring fences, volatile data, the read-only cache and surfaces.
#include "harness.cuh"

__global__ void blockAtomicsOnOwnWord(int* counts) { atomicAdd_block(&counts[blockIdx.x], 1); }
__global__ void blockAtomicsOnOneWord(int* count) { atomicAdd_block(count, 1); }  // expect: data-race
__global__ void oneNarrowAtomic(int* count) {
  if (THREAD == 70) atomicMax_block(count, 5);  // expect: data-race
  if (THREAD < 64) atomicAdd_system(count, 1);
}
__global__ void blockAtomicsInTurn(int* flag, int* count) {
  while (atomicAdd(flag, 0) != blockIdx.x) {}
  __threadfence();
  atomicAdd_block(count, 1);
  __threadfence();
  atomicAdd(flag, 1);
}

__device__ void publish(int* flag, int* data) {
  *data = 1;
  __threadfence();
  atomicExch(flag, 1);
}
__global__ void readerWithoutFence(int* flag, int* data) {
  if (blockIdx.x == 0) return publish(flag, data);
  while (atomicAdd(flag, 0) == 0) {}
  data[1] = *data;  // expect: missing-fence
}
__global__ void readerWithBlockFence(int* flag, int* data) {
  if (blockIdx.x == 0) return publish(flag, data);
  while (atomicAdd(flag, 0) == 0) {}
  __threadfence_block();
  data[1] = *data;  // expect: missing-fence
}
__global__ void readerFencesTooEarly(int* flag, int* data) {
  if (blockIdx.x == 0) return publish(flag, data);
  __threadfence();
  while (atomicAdd(flag, 0) == 0) {}
  data[1] = *data;  // expect: missing-fence
}
// One thread acquires for the device, and hands that on within its block.
__global__ void relay(int* flag, int* data) {
  if (THREAD == 0) publish(flag, data);
  if (THREAD == 64) {
    while (atomicAdd(flag, 0) == 0) {}
    __threadfence();
    atomicExch_block(flag + 1, 1);
  }
  if (THREAD == 96) {
    while (atomicAdd_block(flag + 1, 0) == 0) {}
    __threadfence_block();
    data[1] = *data;
  }
}

// A failed compare-and-swap writes nothing, so the winner may read its word.
__global__ void winnerReads(int* word, int* out) {
  __shared__ int owner;
  if (threadIdx.x == 0) owner = 0;
  __syncthreads();
  int seen = 0;
  if (atomicCAS(&owner, 0, threadIdx.x + 1) == 0) seen = owner;
  if (atomicCAS(word, 0, THREAD + 1) == 0) seen += *word;
  out[THREAD] = seen;
}
__global__ void loserReads(int* word, int* out) {
  if (atomicCAS(word, 0, THREAD + 1) != 0) out[THREAD] = *word;  // expect: data-race
}

__global__ void volatileBetweenWarps(int* out) {
  __shared__ volatile int slots[64];
  slots[threadIdx.x] = 0;
  __syncthreads();
  slots[threadIdx.x] = threadIdx.x;  // expect: data-race
  out[threadIdx.x] = slots[threadIdx.x ^ 32];
}
__global__ void volatileBetweenBlocks(volatile int* cells) {
  cells[THREAD] = 1;  // expect: data-race
  __threadfence();
  cells[1024 + THREAD] = cells[THREAD ^ 64];
}
__global__ void volatileBesideAtomic(int* count) {
  if (THREAD == 0) *(volatile int*)count = 0;  // expect: data-race
  atomicAdd(count, 1);
}
__global__ void volatileMaximum(int* out) {
  __shared__ volatile int best[64];
  best[threadIdx.x] = threadIdx.x * 7 % 64;
  __syncthreads();
  for (int step = 16; threadIdx.x < 32 && step > 0; step /= 2) {
    if (best[threadIdx.x + step] > best[threadIdx.x]) best[threadIdx.x] = best[threadIdx.x + step];  // expect: lockstep-reliance
  }
  if (threadIdx.x == 0) *out = best[0];
}
// The word says both that the sum is ready and what it is, so it needs no fence.
__global__ void statusWords(volatile int* status) {
  int before = blockIdx.x == 0 ? 1 : status[blockIdx.x - 1];
  while (before == 0) before = status[blockIdx.x - 1];
  status[blockIdx.x] = before + 2;
}
__global__ void readsFlagAgain(volatile int* flag, int* out) {
  if (blockIdx.x == 0) *flag = 7;
  while (*flag == 0) {}
  out[blockIdx.x] = *flag;
}
__global__ void stopsEarly(volatile int* found, int* out) {
  if (*found) return;
  if (THREAD == 40) *found = 1;
  out[THREAD] = 1;
}

__global__ void cachedReadThenWrite(int* cells) { cells[THREAD] = __ldg(&cells[THREAD]) + 1; }
__global__ void cachedReadOfOtherHalf(int* cells) { cells[THREAD] = __ldg(&cells[1024 + THREAD]); }
__global__ void cachedReadOfOwnWrite(int* cells, int zero) {
  cells[THREAD] = 1;
  cells[1024 + THREAD] = __ldg(&cells[THREAD + zero]);  // expect: missing-fence
}
__global__ void cachedReadAfterBarrier(int* cells) {
  cells[THREAD] = 1;
  __syncthreads();
  cells[1024 + THREAD] = __ldg(&cells[THREAD ^ 32]);  // expect: missing-fence
}

__global__ void updateOwnTexel(cudaSurfaceObject_t surface) {
  surf2Dwrite(surf2Dread<int>(surface, 4 * threadIdx.x, blockIdx.x) + 1, surface, 4 * threadIdx.x, blockIdx.x);
}
__global__ void paintOneRow(cudaSurfaceObject_t surface) {
  surf2Dwrite(blockIdx.x, surface, 4 * threadIdx.x, 0);  // expect: data-race
}
__global__ void clearOneRow(cudaSurfaceObject_t surface) {
  surf2Dwrite(0, surface, 4 * threadIdx.x, 0);  // expect: same-value-race
}
__global__ void clampsOntoTheEdge(cudaSurfaceObject_t surface) {
  surf2Dwrite(threadIdx.x, surface, 4 * threadIdx.x + 4, blockIdx.x, cudaBoundaryModeClamp);  // expect: data-race
}
__global__ void smoothInPlace(cudaSurfaceObject_t surface) {
  const int below = surf2Dread<int>(surface, 4 * threadIdx.x, blockIdx.x + 1, cudaBoundaryModeZero);
  surf2Dwrite(below, surface, 4 * threadIdx.x, blockIdx.x);  // expect: data-race
}
__global__ void readsWrittenTexel(cudaSurfaceObject_t surface, int* out) {
  surf2Dwrite(1, surface, 4 * threadIdx.x, blockIdx.x);
  __syncthreads();
  out[THREAD] = surf2Dread<int>(surface, 4 * (threadIdx.x ^ 1), blockIdx.x);  // expect: missing-fence
}

void useSurface() {
  static const int kZeros[2][64] = {};
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeArray;
  cudaMallocArray(&resource.res.array.array, &format, 64, 2, cudaArraySurfaceLoadStore);
  cudaMemcpy2DToArray(resource.res.array.array, 0, 0, kZeros, 256, 256, 2, cudaMemcpyHostToDevice);
  cudaSurfaceObject_t surface;
  cudaCreateSurfaceObject(&surface, &resource);
  updateOwnTexel<<<2, 64>>>(surface);
  paintOneRow<<<2, 64>>>(surface);
  clearOneRow<<<2, 64>>>(surface);
  clampsOntoTheEdge<<<2, 64>>>(surface);
  smoothInPlace<<<2, 64>>>(surface);
  readsWrittenTexel<<<2, 64>>>(surface, Ints());
  cudaDestroySurfaceObject(surface);
  cudaFreeArray(resource.res.array.array);
}

int main() {
  blockAtomicsOnOwnWord<<<4, 64>>>(Ints());
  blockAtomicsOnOneWord<<<4, 64>>>(Ints());
  oneNarrowAtomic<<<2, 64>>>(Ints());
  blockAtomicsInTurn<<<4, 1>>>(Ints(), Ints());
  readerWithoutFence<<<2, 1>>>(Ints(), Ints());
  readerWithBlockFence<<<2, 1>>>(Ints(), Ints());
  readerFencesTooEarly<<<2, 1>>>(Ints(), Ints());
  relay<<<2, 64>>>(Ints(), Ints());
  winnerReads<<<2, 64>>>(Ints(), Ints());
  loserReads<<<2, 64>>>(Ints(), Ints());
  volatileBetweenWarps<<<1, 64>>>(Ints());
  volatileBetweenBlocks<<<2, 64>>>(Ints());
  volatileBesideAtomic<<<2, 64>>>(Ints());
  volatileMaximum<<<1, 64>>>(Ints());
  statusWords<<<50, 1>>>(Ints());
  readsFlagAgain<<<3, 1>>>(Ints(), Ints());
  stopsEarly<<<2, 64>>>(Ints(), Ints());
  cachedReadThenWrite<<<2, 64>>>(Ints());
  cachedReadOfOtherHalf<<<2, 64>>>(Ints());
  cachedReadOfOwnWrite<<<2, 64>>>(Ints(), 0);
  cachedReadAfterBarrier<<<2, 64>>>(Ints());
  useSurface();
}
