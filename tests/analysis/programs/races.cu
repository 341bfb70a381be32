// Races that barriers prevent, or fail to. Each faulty kernel has a clean twin.
#include "harness.cuh"

__global__ void readAfterWrite(int* out) {
  __shared__ int tile[64];
  tile[threadIdx.x] = threadIdx.x;           // expect: data-race
  out[threadIdx.x] = tile[63 - threadIdx.x];  // expect: data-race
}
__global__ void writeAfterRead(int* out, int rounds) {
  __shared__ int tile[64];
  for (int round = 0; round < rounds; ++round) {
    tile[threadIdx.x] = 1;  // expect: data-race
    __syncthreads();
    out[threadIdx.x] += tile[63 - threadIdx.x];
  }
}
__global__ void throughTable(const int* const* table, int* out) {
  out[THREAD] = (*table)[(THREAD + 1) % 64];  // expect: data-race
}
__global__ void throughTableOfOthers(const int* const* table, int* out) { out[THREAD] = (*table)[(THREAD + 1) % 64]; }
__global__ void twoBarriers(int* out, int rounds) {
  __shared__ int tile[64];
  for (int round = 0; round < rounds; ++round) {
    tile[threadIdx.x] = round;
    __syncthreads();
    out[threadIdx.x] += tile[63 - threadIdx.x];
    __syncthreads();
  }
}

__device__ __noinline__ int exchange(int* cells, int value) {
  cells[threadIdx.x] = value;
  __syncthreads();
  return cells[63 - threadIdx.x];  // expect: data-race
}
__global__ void exchangeTwice(int* out) {
  __shared__ int cells[64];
  out[threadIdx.x] = exchange(cells, exchange(cells, threadIdx.x));
}

__global__ void betweenLanes(int* out) {
  __shared__ int cells[32];
  cells[threadIdx.x] = threadIdx.x;
  out[threadIdx.x] = cells[threadIdx.x ^ 1];  // expect: data-race
}
__global__ void syncedHalves(int* out) {
  __shared__ int cells[32];
  cells[threadIdx.x] = threadIdx.x;
  __syncwarp(threadIdx.x < 16 ? 0xffff : 0xffff0000);
  out[threadIdx.x] = cells[threadIdx.x ^ 1];
  out[threadIdx.x + 32] = cells[threadIdx.x ^ 16];  // expect: data-race
}
__global__ void syncedInAChain(int* cells) {
  if (threadIdx.x == 0) cells[0] = 1;
  if (threadIdx.x < 2) __syncwarp(0b011);
  if (threadIdx.x == 1 || threadIdx.x == 2) __syncwarp(0b110);
  if (threadIdx.x == 2) cells[0] += 1;
}
__global__ void syncwarpAcrossWarps(int* cells) {
  cells[threadIdx.x] = threadIdx.x;
  __syncwarp();
  cells[64 + threadIdx.x] = cells[threadIdx.x ^ 31];
  cells[128 + threadIdx.x] = cells[threadIdx.x ^ 32];  // expect: data-race
}
__global__ void countedBarrier(int* cells) {
  cells[threadIdx.x] = threadIdx.x;
  if (threadIdx.x < 32) asm volatile("bar.arrive 1, 64;" ::: "memory");
  if (threadIdx.x / 32 == 1) asm volatile("bar.sync 1, 64;" ::: "memory");
  if (threadIdx.x / 32 == 1) cells[128 + threadIdx.x] = cells[threadIdx.x - 32];
  if (threadIdx.x / 32 == 1) cells[256 + threadIdx.x] = cells[threadIdx.x + 32];  // expect: data-race
}

__global__ void betweenBlocks(int* cells) {
  cells[THREAD] = THREAD;
  __syncthreads();
  cells[1024 + THREAD] = cells[THREAD ^ 32];
  cells[2048 + THREAD] = cells[THREAD ^ 64];  // expect: data-race
}
__global__ void readByAllThenWritten(int* cells) {
  cells[1 + THREAD] = cells[0];
  __syncthreads();
  if (THREAD == gridDim.x * blockDim.x - 1) cells[0] = 7;  // expect: data-race
}
__global__ void shift(const int* in, int* out) { out[THREAD] = in[THREAD + 1]; }
__global__ void shiftInPlace(const int* in, int* out) { out[THREAD] = in[THREAD + 1]; }  // expect: data-race
__device__ int counter;
__global__ void throughAnAlias(int* alias, int* out) {
  if (THREAD == 0) *alias = 1;
  if (THREAD == 33) *out = counter;  // expect: data-race
}

__global__ void atomicsOnly(int* cells) { cells[64 + THREAD] = atomicAdd(&cells[threadIdx.x % 4], 1); }
__global__ void atomicAndPlain(int* cells) {
  atomicAdd(cells, 1);
  if (THREAD == 0) cells[1] = cells[0];  // expect: data-race
}
__global__ void compareAndSwapLoop(float* total) {
  int* word = reinterpret_cast<int*>(total);
  int old = *word, assumed;
  do {
    assumed = old;
    old = atomicCAS(word, assumed, __float_as_int(__int_as_float(assumed) + 1));
  } while (old != assumed);
}
__global__ void lostUpdate(int* total) { *total += 1; }  // expect: data-race
__global__ void oneValue(int* found) { *found = 1; }     // expect: same-value-race
__global__ void oneByteValue(bool* found) { found[threadIdx.x % 3] = true; }  // expect: same-value-race
__global__ void manyValues(int* last) { *last = THREAD; }                     // expect: data-race

__global__ void lockstep(int* out) {
  __shared__ volatile int sums[64];
  sums[threadIdx.x] = 1;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  sums[threadIdx.x] += sums[threadIdx.x + 32];
  sums[threadIdx.x] += sums[threadIdx.x + 16];  // expect: lockstep-reliance
  out[threadIdx.x] = sums[threadIdx.x];
}

template <typename T>
__global__ void narrowAndWide(T* cells) {
  __shared__ T tile[64];
  tile[threadIdx.x * 5 % 64] = cells[THREAD];
  __syncthreads();
  cells[THREAD ^ 3] = tile[threadIdx.x];
}
__global__ void byteInAWord(char* bytes, int* out) {
  if (threadIdx.x == 0) bytes[2] = 1;
  if (threadIdx.x == 1) out[0] = bytes[1];
  if (threadIdx.x == 2) out[1] = *reinterpret_cast<int*>(bytes);  // expect: data-race
}
__global__ void wordInADouble(double* wide, int* out) {
  if (threadIdx.x == 0) *wide = 1;
  if (threadIdx.x == 1) *out = reinterpret_cast<int*>(wide)[1];  // expect: data-race
}

// A compiler may load first and select afterwards.
__global__ void guardedLoads(float* out, int width) {
  __shared__ float cells[128];
  if (threadIdx.x < width) cells[threadIdx.x] = threadIdx.x;
  __syncthreads();
  float sum = 0;
  if (threadIdx.x < width) sum = cells[threadIdx.x];
  if (threadIdx.x >= width) cells[threadIdx.x ^ 1] = 1;
  if (threadIdx.x < 8) sum += cells[100 - width];
  out[threadIdx.x] = sum;
}
__global__ void guardedScalar(float* out, int owner) {
  __shared__ float total;
  if (threadIdx.x == owner) total = out[100];
  out[threadIdx.x] = threadIdx.x == owner ? total : 1.0F;
}
__global__ void guardedCondition(int* out, int owner) {
  __shared__ int cells[64];
  cells[threadIdx.x] = out[threadIdx.x];
  if (threadIdx.x == owner && cells[4] > 3) out[100] = 1;
}
__global__ void guardedForTheWrongThread(int* out, int owner) {
  __shared__ int cells[64];
  cells[threadIdx.x] = out[threadIdx.x];  // expect: data-race
  out[threadIdx.x] = threadIdx.x == owner ? cells[4] : 1;
}

// The counter shares its array with the plain stores, and one of those may reach it.
__global__ void compacts(int* kept) {
  if (THREAD % 5 == 0) kept[1 + atomicAdd(kept, 1)] = THREAD;
}
__global__ void resetsCounterInLastBlock(int* kept) {
  if (THREAD == gridDim.x * blockDim.x - 1) kept[0] = 7;  // expect: data-race
  if (THREAD == 0) atomicAdd(kept, 1);  // expect: data-race
}
__global__ void countsInOwnWord(int* words) {
  words[THREAD] = 1;  // expect: data-race
  if (THREAD % 32 == 9) atomicAdd(&words[THREAD / 32 * 32 + 3], 1);  // expect: data-race
}

int main() {
  compacts<<<64, 128>>>(Ints());
  resetsCounterInLastBlock<<<2000, 128>>>(Ints());
  countsInOwnWord<<<2, 64>>>(Ints());
  readAfterWrite<<<1, 64>>>(Ints());
  writeAfterRead<<<1, 64>>>(Ints(), 2);
  twoBarriers<<<1, 64>>>(Ints(), 5);
  exchangeTwice<<<1, 64>>>(Ints());
  betweenLanes<<<1, 32>>>(Ints());
  syncedHalves<<<1, 32>>>(Ints());
  syncedInAChain<<<1, 32>>>(Ints());
  syncwarpAcrossWarps<<<1, 64>>>(Ints());
  countedBarrier<<<1, 96>>>(Ints());
  betweenBlocks<<<2, 64>>>(Ints());
  readByAllThenWritten<<<4, 64>>>(Ints());

  const Ints first, second;
  shift<<<4, 64>>>(first, second);
  shift<<<4, 64>>>(second, first);
  shiftInPlace<<<4, 64>>>(first, first);
  const Buffer<const int*> table;
  const int* const entry = first;
  cudaMemcpy(table, &entry, sizeof entry, cudaMemcpyHostToDevice);
  throughTable<<<1, 64>>>(table, first);
  throughTableOfOthers<<<1, 64>>>(table, second);
  int* alias = nullptr;
  cudaGetSymbolAddress(reinterpret_cast<void**>(&alias), counter);
  throughAnAlias<<<1, 64>>>(alias, first);

  atomicsOnly<<<4, 64>>>(Ints());
  atomicAndPlain<<<1, 64>>>(Ints());
  compareAndSwapLoop<<<2, 64>>>(Buffer<float>());
  lostUpdate<<<1, 32>>>(Ints());
  oneValue<<<4, 64>>>(Ints());
  oneByteValue<<<4, 64>>>(Buffer<bool>());
  manyValues<<<2, 1>>>(Ints());
  lockstep<<<1, 64>>>(Ints());

  narrowAndWide<char><<<3, 64>>>(Buffer<char>());
  narrowAndWide<short><<<3, 64>>>(Buffer<short>());
  narrowAndWide<double><<<3, 64>>>(Buffer<double>());
  narrowAndWide<float4><<<3, 64>>>(Buffer<float4>());
  byteInAWord<<<1, 3>>>(Buffer<char>(), Ints());
  wordInADouble<<<1, 2>>>(Buffer<double>(), Ints());
  guardedLoads<<<1, 128>>>(Buffer<float>(), 64);
  guardedScalar<<<1, 64>>>(Buffer<float>(), 40);
  guardedCondition<<<1, 64>>>(Ints(), 4);
  guardedForTheWrongThread<<<1, 64>>>(Ints(), 5);
}
