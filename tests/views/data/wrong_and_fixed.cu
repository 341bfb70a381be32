// Faulty kernels, each with the fix that the report suggests for it. The comment above a kernel gives the kind of
// finding, and words that its fix must hold. `Fixed` applies that fix and changes nothing else.

#define KERNEL template <bool Fixed> __global__ void

__device__ int id() { return blockIdx.x * blockDim.x + threadIdx.x; }

// data-race: put `__syncwarp()` between
KERNEL swapInWarp(int* out, int) {
  __shared__ int tile[64];
  tile[threadIdx.x] = id();
  if (Fixed) __syncwarp();
  out[id()] = tile[threadIdx.x ^ 1];
}

// data-race: put `__syncthreads()` between
KERNEL nextLaneOrWarp(int* out, int) {
  __shared__ int tile[64];
  tile[threadIdx.x] = id();
  if (Fixed) __syncthreads();
  out[id()] = tile[(threadIdx.x + 1) % 64];
}

// data-race: put another `__syncthreads()` after line
KERNEL refillsTile(int* out, int n) {
  __shared__ int tile[64];
  int sum = 0;
  for (int round = 0; round < n; ++round) {
    tile[threadIdx.x] = round;
    __syncthreads();
    sum += tile[63 - threadIdx.x];
    if (Fixed) __syncthreads();
  }
  out[id()] = sum;
}

// data-race: read into a variable, call `__syncthreads()`, and then write
KERNEL shiftsInPlace(int* out, int) {
  __shared__ int tile[64];
  tile[threadIdx.x] = id();
  __syncthreads();
  if constexpr (Fixed) {
    const int next = tile[(threadIdx.x + 1) % 64];
    __syncthreads();
    tile[threadIdx.x] = next;
  } else {
    tile[threadIdx.x] = tile[(threadIdx.x + 1) % 64];
  }
  __syncthreads();
  out[id()] = tile[threadIdx.x];
}

// data-race: end each round of the loop with `__syncthreads()`, outside any `if`
KERNEL treeWithoutBarrier(int* out, int) {
  __shared__ int part[128];
  part[threadIdx.x] = part[threadIdx.x + 64] = 1;
  __syncthreads();
  for (unsigned step = 64; step > 0; step /= 2) {
    if (threadIdx.x < step) part[threadIdx.x] += part[threadIdx.x + step];
    if (Fixed) __syncthreads();
  }
  if (threadIdx.x == 0) out[blockIdx.x] = part[0];
}

// data-race: write to a separate array
KERNEL smoothsInPlace(int* out, int) { out[id() + (Fixed ? 512 : 0)] = out[id() + 1] + 1; }

// data-race: an atomic such as `atomicAdd`
KERNEL plainCounter(int* out, int) {
  if (Fixed) atomicAdd(out, id());
  if (!Fixed) *out += id();
}

// data-race: an atomic such as `atomicAdd`
KERNEL sharedBins(int* out, int) {
  __shared__ int bins[64];
  bins[threadIdx.x] = 0;
  __syncthreads();
  if (Fixed) atomicAdd(&bins[threadIdx.x / 4], 1);
  if (!Fixed) bins[threadIdx.x / 4] += 1;
  __syncthreads();
  out[id()] = bins[threadIdx.x];
}

// data-race: call `__threadfence()` after the accesses
KERNEL lastBlockAddsUp(int* out, int) {
  if (threadIdx.x != 0) return;
  out[blockIdx.x] = 1;
  if (Fixed) __threadfence();
  if (atomicAdd(out + 100, 1) != gridDim.x - 1) return;
  __threadfence();
  out[101] = out[0] + out[1] + out[2] + out[3];
}

// data-race: call `__threadfence()` after the accesses
KERNEL lockWithoutFence(int* out, int) {
  if (threadIdx.x != 0) return;
  while (atomicCAS(out + 100, 0, 1) != 0) {}
  __threadfence();
  out[0] += 1;
  if (Fixed) __threadfence();
  atomicExch(out + 100, 0);
}

// data-race: make the fence on line
KERNEL lockWithBlockFence(int* out, int) {
  if (threadIdx.x != 0) return;
  while (atomicCAS(out + 100, 0, 1) != 0) {}
  if (Fixed) __threadfence();
  out[0] += 1;
  Fixed ? __threadfence() : __threadfence_block();
  atomicExch(out + 100, 0);
}

// missing-fence: call `__threadfence()` between line
KERNEL lastBlockReadsAtOnce(int* out, int) {
  if (threadIdx.x != 0) return;
  out[blockIdx.x] = 1;
  __threadfence();
  if (atomicAdd(out + 100, 1) != gridDim.x - 1) return;
  if (Fixed) __threadfence();
  out[101] = out[0] + out[1] + out[2] + out[3];
}

// data-race: `atomicAdd` in place of `atomicAdd_block`
KERNEL countsInBlockScope(int* out, int) { Fixed ? atomicAdd(out, 1) : atomicAdd_block(out, 1); }

// missing-fence: without `__ldg`
KERNEL readsBackThroughCache(int* out, int) {
  out[id()] = 1;
  __syncthreads();
  out[256 + id()] = Fixed ? out[id() ^ 32] : __ldg(&out[id() ^ 32]);
}

// data-race: put `__syncthreads()` between
KERNEL volatileAcrossWarps(int* out, int) {
  __shared__ volatile int slots[64];
  slots[threadIdx.x] = id();
  if (Fixed) __syncthreads();
  out[id()] = slots[threadIdx.x ^ 32];
}

// same-value-race: let one thread store it
KERNEL allSetTheFlag(int* out, int n) {
  if (!Fixed || id() == 0) *out = n;
}

// lockstep-reliance: put `__syncwarp()` between each read and each write
KERNEL volatileTail(int* out, int) {
  __shared__ volatile int part[96];
  part[threadIdx.x] = 1;
  __syncthreads();
  for (int step = 16; threadIdx.x < 32 && step > 0; step /= 2) {
    const int sum = part[threadIdx.x] + part[threadIdx.x + step];
    if (Fixed) __syncwarp();
    part[threadIdx.x] = sum;
    if (Fixed) __syncwarp();
  }
  if (threadIdx.x == 0) out[blockIdx.x] = part[0];
}

// exit-before-barrier: move it out of any `if`
KERNEL barrierInGuard(int* out, int n) {
  if (threadIdx.x < n) {
    out[id()] = 1;
    if (!Fixed) __syncthreads();
  }
  if (Fixed) __syncthreads();
}

// warp-mask: compute it with `__ballot_sync` before the branch
KERNEL shufflesWhileOthersWait(int* out, int) {
  const bool takesPart = threadIdx.x % 32 < 16;
  const unsigned mask = Fixed ? __ballot_sync(~0U, takesPart) : ~0U;
  if (takesPart) out[id()] = __shfl_xor_sync(mask, id(), 1);
  __syncthreads();
}

// out-of-bounds: Guard the access, as in `if (i < n)`
KERNEL spareThreads(int* out, int n) {
  if (!Fixed || id() < n) out[id()] = 1;
}

// out-of-bounds: multiply it by the size of an element
KERNEL sizeInElements(int* out, int) { out[id()] = 1; }

// out-of-bounds: find the row with `(char*)array + row * pitch`
KERNEL pitchAsElements(int* out, int pitch) {
  int* row = Fixed ? reinterpret_cast<int*>(reinterpret_cast<char*>(out) + blockIdx.x * pitch) : out + blockIdx.x * pitch;
  row[threadIdx.x] = 1;
}

// out-of-bounds: the order of the dimensions
KERNEL swappedDimensions(int* out, int width) {
  const int row = threadIdx.x, column = blockIdx.x;
  out[Fixed ? row * width + column : column * 256 + row] = 1;
}

// out-of-bounds: Compute it as an `int`, and guard
KERNEL unsignedNeighbour(int* out, int) {
  if (Fixed && static_cast<int>(threadIdx.x) - 1 >= 0) out[static_cast<int>(threadIdx.x) - 1] = 1;
  if (!Fixed) out[threadIdx.x - 1] = 1;
}

// out-of-bounds: overflowed a 32-bit `int`: it should be 2147483648
KERNEL offsetOverflows(char* out, int stride) {
  const int row = blockIdx.x;
  out[(Fixed ? static_cast<size_t>(row) * stride : row * stride) + threadIdx.x] = 1;
}

// A fault sticks until the device is reset.
template <typename T>
void launch(void (*kernel)(T*, int), int blocks, size_t bytes, int argument) {
  T* out;
  cudaMalloc(&out, bytes);
  cudaMemset(out, 0, bytes < 4096 ? bytes : 4096);
  kernel<<<blocks, 64>>>(out, argument);
  cudaFree(out);
  cudaDeviceReset();
}

#define BOTH(kernel, ...) (launch(kernel<false>, __VA_ARGS__), launch(kernel<true>, __VA_ARGS__))

int main() {
  BOTH(swapInWarp, 4, 4096, 0);
  BOTH(nextLaneOrWarp, 4, 4096, 0);
  BOTH(refillsTile, 4, 4096, 3);
  BOTH(shiftsInPlace, 4, 4096, 0);
  BOTH(treeWithoutBarrier, 4, 4096, 0);
  BOTH(smoothsInPlace, 4, 4096, 0);
  BOTH(plainCounter, 4, 4096, 0);
  BOTH(sharedBins, 4, 4096, 0);
  BOTH(lastBlockAddsUp, 4, 4096, 0);
  BOTH(lockWithoutFence, 4, 4096, 0);
  BOTH(lockWithBlockFence, 4, 4096, 0);
  BOTH(lastBlockReadsAtOnce, 4, 4096, 0);
  BOTH(countsInBlockScope, 4, 4096, 0);
  BOTH(readsBackThroughCache, 4, 4096, 0);
  BOTH(volatileAcrossWarps, 4, 4096, 0);
  BOTH(allSetTheFlag, 4, 4096, 1);
  BOTH(volatileTail, 4, 4096, 0);
  BOTH(barrierInGuard, 4, 4096, 40);
  BOTH(shufflesWhileOthersWait, 4, 4096, 0);
  BOTH(spareThreads, 4, 800, 200);
  launch(sizeInElements<false>, 4, 256, 0);
  launch(sizeInElements<true>, 4, 256 * sizeof(int), 0);
  BOTH(pitchAsElements, 8, 8 * 512, 512);
  BOTH(swappedDimensions, 16, 16 * 64 * sizeof(int), 16);
  BOTH(unsignedNeighbour, 1, 4096, 0);
  BOTH(offsetOverflows, 3, size_t{2} << 30 | 64, 1 << 30);
}
