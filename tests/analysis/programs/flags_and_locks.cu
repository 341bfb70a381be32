// Order through a fence and an atomic, and the ways to get it wrong.
#include <cooperative_groups.h>

#include "harness.cuh"

__device__ void lock(int* mutex) {
  while (atomicCAS(mutex, 0, 1) != 0) {}
  __threadfence();
}
__device__ void unlock(int* mutex) {
  __threadfence();
  atomicExch(mutex, 0);
}

__global__ void oneLock(int* mutex, int* total) {
  lock(mutex);
  *total += 1;
  unlock(mutex);
}
__global__ void manyLocks(int* mutexes, int* totals, int rounds) {
  for (int round = 0; round < rounds; ++round) {
    const int bucket = (THREAD * 7 + round) % 50;
    lock(&mutexes[bucket]);
    totals[bucket] += 1;
    unlock(&mutexes[bucket]);
  }
}
__global__ void lockForTheBlock(int* mutex, int* totals) {
  if (threadIdx.x == 0) lock(mutex);
  __syncthreads();
  totals[threadIdx.x] += 1;
  __syncthreads();
  if (threadIdx.x == 0) unlock(mutex);
}
__global__ void lockInSharedMemory(int* out) {
  __shared__ int mutex, total;
  if (threadIdx.x == 0) mutex = total = 0;
  __syncthreads();
  while (atomicCAS(&mutex, 0, 1) != 0) {}
  __threadfence_block();
  total += 1;
  __threadfence_block();
  atomicExch(&mutex, 0);
  __syncthreads();
  out[THREAD] = total;
}
__global__ void lockWithoutFence(int* mutex, int* total) {
  while (atomicCAS(mutex, 0, 1) != 0) {}
  *total += 1;  // expect: data-race
  atomicExch(mutex, 0);
}
__global__ void lockWithBlockFence(int* mutex, int* total) {
  while (atomicCAS(mutex, 0, 1) != 0) {}
  *total += 1;  // expect: data-race
  __threadfence_block();
  atomicExch(mutex, 0);
}
__global__ void differentLocks(int* mutexes, int* total) {
  lock(&mutexes[blockIdx.x]);
  *total += 1;  // expect: data-race
  unlock(&mutexes[blockIdx.x]);
}

__device__ bool isLastBlock(unsigned* tickets) {
  __shared__ bool last;
  if (threadIdx.x == 0) last = atomicInc(tickets, gridDim.x) == gridDim.x - 1;
  __syncthreads();
  if (last) __threadfence();
  return last;
}
__global__ void lastBlock(unsigned* tickets, int* parts) {
  if (threadIdx.x == 0) parts[blockIdx.x] = 1;
  __threadfence();
  if (!isLastBlock(tickets)) return;
  if (threadIdx.x < gridDim.x) parts[threadIdx.x] *= 2;
  if (threadIdx.x == 0) *tickets = 0;
}
__global__ void lastBlockAfterAllFence(unsigned* tickets, int* parts) {
  parts[THREAD] = 1;
  __threadfence();
  __syncthreads();
  if (isLastBlock(tickets)) parts[threadIdx.x * gridDim.x] *= 2;
}
__global__ void lastBlockWithoutBarrier(unsigned* tickets, int* parts) {
  parts[THREAD] = 1;  // expect: data-race
  __threadfence();
  if (isLastBlock(tickets)) parts[1024 + threadIdx.x] = parts[threadIdx.x * gridDim.x];
}
__global__ void lastBlockFencesTooEarly(unsigned* tickets, int* parts) {
  __threadfence();
  if (threadIdx.x == 0) parts[blockIdx.x] = 1;  // expect: data-race
  if (isLastBlock(tickets) && threadIdx.x < gridDim.x) parts[1024 + threadIdx.x] = parts[threadIdx.x];
}

// Each block waits for the one before it, and then reads the sums of all earlier ones.
__global__ void lookBack(volatile int* ready, int* sums) {
  if (threadIdx.x == 0 && blockIdx.x > 0) {
    while (ready[blockIdx.x - 1] == 0) {}
    __threadfence();
  }
  __syncwarp();
  int sum = 1;
  for (unsigned earlier = threadIdx.x; earlier < blockIdx.x; earlier += 32) sum += sums[earlier];
  if (threadIdx.x == 31) sums[blockIdx.x] = sum % 100;
  __threadfence();
  __syncwarp();
  if (threadIdx.x == 0) ready[blockIdx.x] = 1;
}

__global__ void releaseAndAcquire(int* flag, int* data) {
  if (blockIdx.x == 0) {
    data[0] = 1;
    asm volatile("st.release.gpu.b32 [%0], 1;" ::"l"(flag) : "memory");
    data[1] = 1;  // expect: data-race
    return;
  }
  for (int seen = 0; seen == 0;) asm volatile("ld.acquire.gpu.b32 %0, [%1];" : "=r"(seen) : "l"(flag) : "memory");
  data[2] = data[0];
  data[3] = data[1];
}

__global__ void gridSteps(int* cells, int rounds) {
  const auto grid = cooperative_groups::this_grid();
  for (int round = 0; round < rounds; ++round) {
    const int neighbour = cells[(THREAD + 70) % grid.size()];
    grid.sync();
    cells[THREAD] = neighbour + 1;
    grid.sync();
  }
}
__global__ void gridStepsWithOneSync(int* cells, int rounds) {
  const auto grid = cooperative_groups::this_grid();
  for (int round = 0; round < rounds; ++round) {
    cells[THREAD] = round;  // expect: data-race
    grid.sync();
    cells[1024 + THREAD] = cells[(THREAD + 64) % grid.size()];
  }
}

void launchTogether(void (*kernel)(int*, int), int* cells, int rounds) {
  void* arguments[] = {&cells, &rounds};
  cudaLaunchCooperativeKernel(reinterpret_cast<void*>(kernel), 4, 64, arguments);
}

int main() {
  using Tickets = Buffer<unsigned>;
  oneLock<<<4, 64>>>(Ints(), Ints());
  manyLocks<<<2, 40>>>(Ints(), Ints(), 60);
  lockForTheBlock<<<8, 64>>>(Ints(), Ints());
  lockInSharedMemory<<<2, 64>>>(Ints());
  lockWithoutFence<<<2, 1>>>(Ints(), Ints());
  lockWithBlockFence<<<2, 1>>>(Ints(), Ints());
  differentLocks<<<2, 1>>>(Ints(), Ints());
  lastBlock<<<40, 64>>>(Tickets(), Ints());
  lastBlockAfterAllFence<<<8, 64>>>(Tickets(), Ints());
  lastBlockWithoutBarrier<<<8, 64>>>(Tickets(), Ints());
  lastBlockFencesTooEarly<<<8, 64>>>(Tickets(), Ints());
  lookBack<<<30, 32>>>(Ints(), Ints());
  releaseAndAcquire<<<2, 1>>>(Ints(), Ints());
  launchTogether(gridSteps, Ints(), 6);
  launchTogether(gridStepsWithOneSync, Ints(), 3);
}
