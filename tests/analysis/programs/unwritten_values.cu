// Where unwritten values go. A line marked "error" or "warning" must be the first place of such a finding, which has
// the words that follow the mark. There must be no other finding.
#include <cstdio>

#include "harness.cuh"

__global__ void droppedHalo(int* out) {
  __shared__ int tile[65], sums[64];
  tile[threadIdx.x] = 1;
  __syncthreads();
  sums[threadIdx.x] = tile[threadIdx.x] + tile[threadIdx.x + 1];  // warning: may be harmless
  __syncthreads();
  if (threadIdx.x > 0) out[THREAD] = sums[threadIdx.x - 1];
}
__global__ void keptHalo(int* out) {
  __shared__ int tile[65], sums[64];
  tile[threadIdx.x] = 1;
  __syncthreads();
  sums[threadIdx.x] = tile[threadIdx.x] + tile[threadIdx.x + 1];  // error: reaches the host
  __syncthreads();
  out[THREAD] = sums[63 - threadIdx.x];
}
__global__ void twicePadded(const int* in, int* out) { out[THREAD] = 2 * in[THREAD]; }      // warning: may be harmless
__global__ void twiceRelayed(const int* in, int* out) { out[THREAD] = 2 * in[THREAD]; }     // error: reaches the host
__global__ void twiceLate(const int* in, int* out) { out[THREAD] = 2 * in[THREAD]; }        // error: reaches the host
__global__ void twiceReplaced(const int* in, int* out) { out[THREAD] = 2 * in[THREAD]; }    // warning: may be harmless
__global__ void twiceManaged(const int* in, int* out) { out[THREAD] = 2 * in[THREAD]; }     // error: reads directly
__global__ void twiceAsIndex(const int* in, int* out) { out[THREAD] = 2 * in[THREAD]; }     // error: an address
__global__ void twiceAsTexture(const int* in, int* out) { out[THREAD] = 2 * in[THREAD]; }   // error: a texture
__global__ void increment(int* values) { values[THREAD] += 1; }
__global__ void fill(int* out) { out[THREAD] = 1; }
__global__ void scatter(const int* places, int* out) { out[places[THREAD] % 64 * 64 + THREAD] = 1; }

__global__ void branch(const int* in, int* out) {
  if (in[THREAD] > 0) atomicAdd(out, 1);  // error: a branch
}
__global__ void print(const int* in) { printf("%d\n", *in); }                  // error: is printed
__global__ void total(const int* in, int* out) { atomicAdd(out, in[THREAD]); }  // error: an atomic
__global__ void watch(volatile int* in, int* out) {
  const int value = in[THREAD];  // error: reaches the host
  __syncthreads();
  out[THREAD] = value;
}
__global__ void sumOfEight(const int* in, int* out) {
  int sum = in[THREAD];  // warning: may be harmless
  for (int step = 4; step > 0; step /= 2) sum += __shfl_down_sync(~0U, sum, step);
  if (THREAD == 0) *out = sum;
}
__global__ void sumOfSixteen(const int* in, int* out) {
  int sum = in[THREAD];  // error: reaches the host
  for (int step = 8; step > 0; step /= 2) sum += __shfl_down_sync(~0U, sum, step);
  if (THREAD == 0) *out = sum;
}

template <bool Clears>
__device__ int sumOfBins(const int* keys, int n) {
  int bins[8];
  for (int i = 0; i < 8 && Clears; ++i) bins[i] = 0;
  for (int i = 0; i < n; ++i) bins[keys[i]] += 1;  // error: reaches the host
  return bins[keys[0]];
}
__global__ void clearedBins(const int* keys, int* out, int n) { out[THREAD] = sumOfBins<true>(keys, n); }
__global__ void staleBins(const int* keys, int* out, int n) { out[THREAD] = sumOfBins<false>(keys, n); }
struct List {
  int size, items[7];
};
__global__ void partlyFilled(List* out, int n) {
  List list;
  for (list.size = 0; list.size < n; ++list.size) list.items[list.size * n % 7] = 1;
  out[THREAD] = list;
}
__global__ void staleSum(const float* in, float* out, int n) {
  float sum;
  for (int i = 0; i < n; ++i) sum += in[i];  // error: never given a value
  out[THREAD] = sum;
}
__global__ void setInFirstRound(const float* in, float* out, int n) {
  float sum;
  for (int i = 0; i < n; ++i) sum = i == 0 ? in[i] : sum + in[i];
  out[THREAD] = sum;
}

struct Padded {
  char tag;
  double value;
  short count;
};
__global__ void fillMembers(Padded* out) {
  out[THREAD].tag = 1;
  out[THREAD].value = 2;
  out[THREAD].count = 3;
}

void fetch(const void* from, size_t bytes) {
  std::vector<char> host(bytes);
  cudaMemcpy(host.data(), from, bytes, cudaMemcpyDeviceToHost);
}

/// Of 64 values, so many are written.
struct Partial : Ints {
  explicit Partial(int written) : Ints(64, false) { cudaMemset(*this, 0, written * sizeof(int)); }
};

void throughMemory() {
  const Ints halo, kept, padded, relayed, copy, replaced, places, texels;
  droppedHalo<<<8, 64>>>(halo);
  fetch(halo, 2048);
  keptHalo<<<8, 64>>>(kept);
  fetch(kept, 2048);
  twicePadded<<<2, 32>>>(Partial(50), padded);
  increment<<<2, 32>>>(padded);
  fetch(padded, 200);
  twiceRelayed<<<2, 32>>>(Partial(50), relayed);
  for (int i = 0; i < 20; ++i) increment<<<2, 32>>>(relayed);
  cudaMemcpy(copy + 13, relayed, 256, cudaMemcpyDeviceToDevice);
  fetch(copy + 63, 4);
  twiceReplaced<<<2, 32>>>(Partial(50), replaced);
  fill<<<2, 32>>>(replaced);
  fetch(replaced, 256);
  twiceAsIndex<<<2, 32>>>(Partial(50), places);
  scatter<<<2, 32>>>(places, Ints());

  // By the one unwritten value, every block has long been hearing nothing of `large`.
  constexpr int kCount = 1 << 16;
  const Ints almost(kCount, false), large(kCount);
  cudaMemset(almost, 0, 40'000 * sizeof(int));
  cudaMemset(almost + 40'001, 0, (kCount - 40'001) * sizeof(int));
  twiceLate<<<kCount / 128, 128>>>(almost, large);
  fetch(large + 40'000, 4);

  int* managed = nullptr;
  cudaMallocManaged(&managed, 256);
  twiceManaged<<<2, 32>>>(Partial(50), managed);
  cudaFree(managed);

  twiceAsTexture<<<2, 32>>>(Partial(50), texels);
  cudaResourceDesc resource{cudaResourceTypeLinear};
  resource.res.linear = {texels, cudaCreateChannelDesc<int>(), 256};
  const cudaTextureDesc sampling{};
  cudaTextureObject_t texture;
  cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  cudaDestroyTextureObject(texture);
}

void throughRegisters() {
  const Ints zeros, watched, eight, sixteen, cleared, stale;
  branch<<<2, 32>>>(Partial(50), Ints());
  print<<<1, 1>>>(Partial(0));
  total<<<2, 32>>>(Partial(50), Ints());
  watch<<<1, 64>>>(Partial(50), watched);
  fetch(watched, 256);
  sumOfEight<<<1, 32>>>(Partial(8), eight);
  fetch(eight, 4);
  sumOfSixteen<<<1, 32>>>(Partial(8), sixteen);
  fetch(sixteen, 4);

  clearedBins<<<4, 32>>>(zeros, cleared, 5);
  fetch(cleared, 512);
  staleBins<<<4, 32>>>(zeros, stale, 5);
  fetch(stale, 512);
  const Buffer<List> lists(32);
  partlyFilled<<<1, 32>>>(lists, 2);
  fetch(lists, 32 * sizeof(List));
  const Buffer<float> in, sums, rightSums;
  staleSum<<<4, 32>>>(in, sums, 37);
  fetch(sums, 512);
  setInFirstRound<<<4, 32>>>(in, rightSums, 37);
  fetch(rightSums, 512);
}

int main() {
  const Buffer<Padded> padded(32, false);
  fillMembers<<<1, 32>>>(padded);
  fetch(padded, 32 * sizeof(Padded));
  const Ints result(65, false);
  fill<<<65 / 32, 32>>>(result);
  int host[65];
  cudaMemcpy(host, result, sizeof host, cudaMemcpyDeviceToHost);  // warning: 4 bytes that nothing has written, from byte 256

  throughMemory();
  throughRegisters();
}
